"""Splits a typed formula into numbers, names and signs, whichever way they were spelt."""

from __future__ import annotations

import re
from typing import NamedTuple
from unicodedata import normalize

from .naming import RAISED

NAME = rf"π|[^\W\d{RAISED}¼½¾][^\W{RAISED}π]*'*"
_TOKEN = re.compile(
    rf"""(?P<skip>[^\S\n]+|[\u200b\ufeff]|\#[^\n]*)
       | (?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-−+]?\d+)?)
       | (?P<raised>⁻?[{RAISED}]+)
       | (?P<name>{NAME})
       | (?P<sign>\*\*|.|\n)""",
    re.VERBOSE,
)
_SPELLINGS = {
    "**": "^",
    "\n": ";",
    **dict.fromkeys("×·⋅∙∗•", "*"),
    **dict.fromkeys("−–‐‑", "-"),
    **dict.fromkeys("÷∕⁄", "/"),
}
_SIGNS = set("+-*/^()[]{}|,;=√")


class FormulaError(ValueError):
    """A formula that cannot be read. The message points at the place."""

    def __init__(self, message: str, formula: str = "", position: int = 0) -> None:
        if formula:
            start = max(0, position - 40)
            excerpt = "".join(c if c.isprintable() else " " for c in formula[start : position + 30])
            message += f"\n    {excerpt}\n    {' ' * (position - start)}^"
        super().__init__(message)


class Token(NamedTuple):
    kind: str  # "number", "name", "end", or the sign itself
    text: str
    position: int


def tokenize(formula: str) -> list[Token]:
    """The tokens of `formula`, closed by one of kind "end"."""
    tokens = []
    for match in _TOKEN.finditer(formula):
        kind, text, position = match.lastgroup, match.group(), match.start()
        plain = normalize("NFKC", text).replace("−", "-")
        if kind == "name":
            tokens.append(Token("name", text, position))
        elif kind == "number":
            tokens.append(Token("number", plain, position))
        elif kind == "raised":
            tokens += [Token("^", text, position), Token("number", plain, position)]
        elif kind == "sign":
            sign = _SPELLINGS.get(plain, plain)
            if sign not in _SIGNS:
                message = (
                    f"unexpected {text!r}: use numbers, names, + - * / ^ and functions like exp(x)"
                )
                raise FormulaError(message, formula, position)
            tokens.append(Token(sign, text, position))
    return [*tokens, Token("end", "", len(formula))]
