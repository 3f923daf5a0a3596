"""The model folder format, the user's library, and foreign formats."""
