"""`Math`: a piece of mathematics, written once for both plain text and LaTeX."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from math import isinf, isnan
from typing import Any, NamedTuple, TypeAlias, TypeVar

from autograd_core import naming

from . import tex

MAX_LABEL = 40
_ONE_WORD = re.compile(
    r"(?:[^\s\x21-\x2f\x3a-\x40\x5b-\x5e\x7b-\x7e−–×·÷√]|(?<=.)[.,'#]|\([^()]*\)|\[[^][]*\]|_\{\w*\})+"
)
Item = TypeVar("Item")


class Fraction(NamedTuple):
    top: Tree
    bottom: Tree


class Power(NamedTuple):
    exponent: str


Tree: TypeAlias = tuple[str | Fraction | Power, ...]


class Math(NamedTuple):
    text: str
    tex: str
    colour: str = ""
    stacked: Tree = ()  # only where it is more than its text on one line

    @lru_cache(maxsize=8192)  # noqa: B019
    def coloured(self, colour: str) -> Math:
        return Math(self.text, self.tex, colour, self.stacked)

    @property
    def tree(self) -> Tree:
        return self.stacked or (self.text,)


def stacked(*pieces: Math | str | Fraction | Power) -> Tree:
    """The tree of these side by side, with neighbouring texts as one. It is () if all are plain."""
    tree: list[str | Fraction | Power] = []
    text = ""
    for piece in pieces:
        for part in (piece.stacked or (piece.text,)) if isinstance(piece, Math) else (piece,):
            if isinstance(part, str):
                text += part
            else:
                tree += (text, part) if text else (part,)
                text = ""
    return (*tree, text) if tree and text else tuple(tree)


@lru_cache(maxsize=256)
def _forms(template: str) -> tuple[str, str]:
    text = template.replace("%", "%%").replace("@", "%s")
    return text, tex.math(text)


def maths(template: str, *parts: Math) -> Math:
    """Fill each @ of a template that is written with plain signs, such as "@ × @"."""
    text, markup = _forms(template)
    texts, texs, _, trees = zip(*parts) if parts else [()] * 4  # noqa: B905
    if not any(trees):
        return Math(text % texts, markup % texs)
    pieces: list[Any] = [""] * (2 * len(parts) + 1)
    pieces[::2], pieces[1::2] = template.split("@"), parts
    return Math(text % texts, markup % texs, "", stacked(*pieces))


def joined(sign: str, parts: Sequence[Math], most: int = 8) -> Math:
    """The parts with `sign` between them, and … for the middle of a long list."""
    shown = elided(parts, most, DOTS)
    return maths(sign.join("@" * len(shown)), *shown)


def elided(items: Sequence[Item], most: int, dots: Item) -> list[Item]:
    return list(items) if len(items) <= most else [*items[: most - 2], dots, items[-1]]


def clean(label: object, longest: int = MAX_LABEL) -> str:
    """A user's text on one line, shortened, with its control characters replaced."""
    text = str(label)
    text = text if len(text) <= longest else text[: longest - 1] + "…"
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


@lru_cache(maxsize=4096)
def name(label: str) -> Math:
    return Math(label, tex.name(label))


@lru_cache(maxsize=4096)
def is_one_word(label: str) -> bool:
    """Whether a label needs no brackets in a formula: x₁, w[0] and f(x) do not, but a+b does."""
    return bool(_ONE_WORD.fullmatch(label))


def is_a_number(text: str) -> bool:
    return not text.strip("()0123456789.e−-")


def words(text: str) -> Math:
    """Our own plain words inside a formula."""
    return Math(text, f"\\text{{{text}}}")


@lru_cache(maxsize=4096)  # a graph shows each of its numbers in several places
def number(value: float, digits: int = 4) -> Math:
    """`value` to so many significant digits. Whole numbers below ten million are exact."""
    if isnan(value):
        return words("undefined")
    if isinf(value):
        return maths("∞" if value > 0 else "−∞")
    mantissa, _, exponent = _printed(value, digits).partition("e")
    shown = mantissa.replace("-", "−")
    if not exponent:
        return Math(shown, mantissa)
    return Math(f"{shown}e{int(exponent)}", f"{mantissa}{{\\times}}10^{{{int(exponent)}}}")


def _printed(value: float, digits: int) -> str:
    if 10**digits <= abs(value) + 0.5 < 1e7:
        return f"{value:.0f}"
    shortest = f"{value + 0.0:.{min(digits, 15)}g}"  # 0.1, and not 0.10000000000000001
    return shortest if digits <= 15 or float(shortest) == value else f"{value:.{digits}g}"


@lru_cache(maxsize=4096)
def rounded(value: float, digits: int) -> float:
    """The number that a reader sees."""
    return float(_printed(value, digits))


def bracketed(part: Math) -> Math:
    tree = part.stacked and stacked("(", part, ")")
    return Math(f"({part.text})", f"\\left({part.tex}\\right)", part.colour, tree)


@lru_cache(maxsize=4096)
def factor(value: float, digits: int = 4) -> Math:
    """A number that can follow an operator: a negative one gets brackets."""
    return bracketed(number(value, digits)) if value < 0 else number(value, digits)


def sum_of(values: Sequence[float], digits: int = 4, most: int = 8) -> Math:
    """2 + (−3) + 5, written out."""
    return joined(" + ", [(factor if i else number)(v, digits) for i, v in enumerate(values)], most)


@lru_cache(maxsize=4096)
def derivative(top: Math, bottom: Math) -> Math:
    top = top if is_one_word(top.text) else bracketed(top)
    bottom = bottom if is_one_word(bottom.text) else bracketed(bottom)
    above, below = "∂" + top.text, "∂" + bottom.text
    markup = f"\\frac{{\\partial {top.tex}}}{{\\partial {bottom.tex}}}"
    return Math(f"{above}/{below}", markup, "", (Fraction((above,), (below,)),))


def along_edge(slope: Math, operand: int) -> Math:
    """(∂y/∂x)₂: the slope for the second operand alone."""
    whole = bracketed(slope)
    index = naming.subscript(operand)
    return Math(whole.text + index, f"{whole.tex}_{{{operand}}}", "", stacked(whole, index))


DOTS = maths("…")
