"""Every polyomino once."""
