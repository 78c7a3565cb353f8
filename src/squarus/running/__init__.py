"""Independent jobs on any executor, with progress and checkpoints."""
