"""Checks a student's own engine.

`spellings` lists the ways to write an op, and `survey` finds those that an engine has. `graphs`
makes random graphs of them, and `trials` runs one. `shrinking` makes a failing graph small, and
`causes` says why it fails. `examination` puts all that together into a `report`.

`loading` finds the engine in a file, `process` checks it in a child process, and `folder` does so
for a whole class.
"""
