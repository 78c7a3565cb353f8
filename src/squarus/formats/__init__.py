"""Files to grids and back."""
