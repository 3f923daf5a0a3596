"""Read: what a model makes of each word of a text."""
