"""Cuts of a board into congruent pieces."""
