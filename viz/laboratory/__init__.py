"""The lab. `answers` does its maths and draws its pictures, with `formula` and `network`.

The page reaches that one function through `server`, through Pyodide in `site`, or through `widget`.
"""
