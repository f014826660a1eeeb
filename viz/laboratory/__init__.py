"""The lab. `answers.Lab` does its maths and draws its pictures, with `formula` and `network`.

The page reaches that one object through `server`, through Pyodide in `site`, or through `widget`.
"""
