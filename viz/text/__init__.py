"""Notation, and the parts of a written page. Nothing here has a position yet."""
