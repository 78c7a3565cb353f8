"""Recognizing shapes: keys, matches, sets, and groups of the same shape."""
