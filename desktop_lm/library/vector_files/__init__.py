"""Word vectors in other programs' formats."""
