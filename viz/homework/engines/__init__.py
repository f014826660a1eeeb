"""Checks a student's own engine.

`trials` runs one expression on it and on ours, `examination` chooses the expressions and names the
cause of a failure, `report` tells it, and `process` does all that to a file in a child process.
"""
