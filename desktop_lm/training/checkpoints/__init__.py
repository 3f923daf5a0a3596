"""Importing Hugging Face checkpoints."""
