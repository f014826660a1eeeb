"""The `gradwalk` command, and its lessons."""
