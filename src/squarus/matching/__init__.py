"""Which shapes are the same."""
