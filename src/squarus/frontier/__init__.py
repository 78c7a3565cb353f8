"""The transfer-matrix engine and its boundary codes."""
