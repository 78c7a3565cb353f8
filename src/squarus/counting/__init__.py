"""How many polyominoes there are."""
