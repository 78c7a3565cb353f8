"""Shapes, the eight motions and the kinds."""
