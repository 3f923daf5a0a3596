"""Questions put to word vectors."""
