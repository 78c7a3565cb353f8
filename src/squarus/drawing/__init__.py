"""Grids to text art, SVG and PNG."""
