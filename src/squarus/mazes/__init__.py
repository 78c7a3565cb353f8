"""Where the arrows of a grid lead."""
