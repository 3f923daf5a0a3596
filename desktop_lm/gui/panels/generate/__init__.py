"""Generate: a model writes."""
