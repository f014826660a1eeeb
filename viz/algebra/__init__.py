"""Formulas with shapes and no numbers, which walkthroughs and `derive` both build and write."""
