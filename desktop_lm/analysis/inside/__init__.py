"""Questions about what goes on inside a network."""
