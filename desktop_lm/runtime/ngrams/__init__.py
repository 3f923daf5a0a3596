"""N-gram models: counting, smoothing, and the backoff table that answers questions."""
