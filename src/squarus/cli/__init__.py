"""The command: one small module a subcommand."""
