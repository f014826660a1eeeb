"""Reads typed numbers: an answer such as 1/4, or values such as a=2 b=1."""

from __future__ import annotations

import re

from ..errors import NumericError
from ..value import Value
from .parser import parse
from .tokens import NAME, FormulaError


def parse_number(text: str) -> float:
    """One number, which may be written as a formula."""
    if found := re.search(r"[;#\n\r]|,[^,]*=", text := text.strip()):
        raise FormulaError("expected just one number", text, found.start())
    return parse(text).data


def parse_values(text: str) -> dict[str, Value]:
    """`a=2 b=1`, however a shell split it: also `a = 2, b = 1/3`."""
    before, *pieces = re.split(rf"(?:^|(?<=[\s,;]))({NAME})\s*=", text)
    if before.strip():
        raise ValueError(
            f"expected a value such as x=2, not {before.strip()!r}; put the formula in quotes"
        )
    leaves = {}
    for name, typed in zip(pieces[::2], pieces[1::2], strict=True):
        if name in leaves:
            raise ValueError(f"{name} is given twice")
        if not (typed := typed.strip().strip(" ,;")):
            raise ValueError(f"{name} has no value: give it one, as in {name}=1")
        try:
            leaves[name] = Value(parse_number(typed))
        except (FormulaError, NumericError) as error:
            raise ValueError(f"the value of {name} is not a number: {error}") from None
    return leaves
