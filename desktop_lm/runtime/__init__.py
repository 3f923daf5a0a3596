"""What a model can do, and the models that do it."""
