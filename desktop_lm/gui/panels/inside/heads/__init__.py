"""The views of attention."""
