"""Word vectors, and the character n-grams that give unseen words one."""
