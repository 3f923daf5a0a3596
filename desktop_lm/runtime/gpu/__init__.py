"""Running transformers on a graphics card."""
