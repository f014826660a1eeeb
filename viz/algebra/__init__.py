"""Walkthroughs and `derive` both build and write these formulas, with shapes and no numbers."""
