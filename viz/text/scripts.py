"""Splits text such as w¹₂₁#2 into letters on the line, and true super- and subscripts."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from autograd_core.naming import LOWERED, RAISED

SCALE = 0.76  # of a script, beside the line's own letters
_SCRIPTS = re.compile(
    rf"([{RAISED}⁽⁾⁻ᵀ]*)([{LOWERED}]+(?:,[{LOWERED}]+)*)?((?<=\S)#\d+\b)?(?<=[{RAISED}{LOWERED}⁾ᵀ\d])"
)
_START = re.compile(rf"[{RAISED}{LOWERED}⁽⁻ᵀ#](?:(?<!#)|(?<=\S#)\d+\b)")
_OF_A_NET = re.compile(r"(?<![^\W\d])[wbza]$")
LEFT_TO_RIGHT_MARK = "\u200e"
_RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_RIGHT_TO_LEFT}]+(?: +[{_RIGHT_TO_LEFT}]+)*(?: [0-9]+)?")


class Piece(NamedTuple):
    base: str
    raised: str = ""
    lowered: str = ""


def has_none(text: str) -> bool:
    return not _START.search(text)


@lru_cache(maxsize=8192)
def pieces(text: str) -> tuple[Piece, ...]:
    """A layer's number gets round brackets, so that it is no power, and a copy's square ones."""
    found, position = [], 0
    while start := _START.search(text, position):
        match = _SCRIPTS.match(text, start.start())
        if not match or match.end() == start.start():
            found.append(Piece(text[position : start.end()]))
            position = start.end()
            continue
        base = text[position : match.start()]
        raised, lowered, copy = (normalize("NFKC", part or "") for part in match.groups())
        if raised.isdigit() and lowered and _OF_A_NET.search(base):
            raised = f"({raised})"
        found.append(Piece(base, raised + f"[{copy[1:]}]" * bool(copy), lowered))
        position = match.end()
    return (*found, Piece(text[position:])) if position < len(text) else tuple(found)


def is_tall(text: str) -> bool:
    """Whether it has a superscript over a subscript."""
    return any(piece.raised and piece.lowered for piece in pieces(text))


def in_order(text: str) -> str:
    """With marks that keep a right-to-left word from taking the formula around it along."""
    if text.isascii() or not RIGHT_TO_LEFT.search(text):
        return text
    return RIGHT_TO_LEFT.sub(rf"{LEFT_TO_RIGHT_MARK}\g<0>{LEFT_TO_RIGHT_MARK}", text)
