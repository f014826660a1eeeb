"""Reads formulas as people type them: `tokens` splits the text, and `parser` builds the graph."""
