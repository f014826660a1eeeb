"""Worksheets, random problems, and marking."""
