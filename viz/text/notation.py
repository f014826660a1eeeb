"""How we write names, numbers, derivatives and formulas. Each is a `Math`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import isinf, isnan
from typing import NamedTuple, TypeAlias, TypeVar

from .labels import ONE_WORD, name
from .tree import (
    ATOM,
    EMPTY,
    NUMBER,
    PRODUCT,
    ROW,
    SIGNED,
    SUM,
    TEXT,
    Line,
    Math,
    big_sum,
    bold,
    bracketed,
    call,
    fraction,
    power,
    row,
    scripted,
    scripts_of,
    sentence,
    signs,
    text_of,
    together,
    within,
    words,
)

__all__ = ["Line", "Math", "big_sum", "bold", "bracketed", "call", "fraction", "name", "power"]
__all__ += ["row", "sentence", "text_of", "words"]

MAX_LABEL = 40
DOTS = Math("…")
Item = TypeVar("Item")


class Decimals(NamedTuple):
    """So many places after the point. It can stand wherever a number of digits is asked for."""

    places: int


Digits: TypeAlias = int | Decimals


@lru_cache(maxsize=256)
def _read(template: str) -> tuple[list[Math], int]:
    """The signs around its places, and how tightly it binds."""
    return list(map(Math, template.split("@"))), ATOM if ONE_WORD.fullmatch(template) else SUM


def maths(template: str, *parts: Math) -> Math:
    """Fill each @ of a template that is written with plain signs, such as "@ × @"."""
    between, binding = _read(template)
    if not parts:
        return Math(template, binding=binding)
    nodes = [EMPTY] * (2 * len(parts) + 1)
    nodes[::2], nodes[1::2] = between, parts
    return together(ROW, filter(TEXT, nodes), binding)


def joined(sign: str, parts: Sequence[Math], most: int = 8) -> Math:
    """The parts with `sign` between them, and … for the middle of a long list."""
    shown = elided(parts, most, DOTS)
    if len(shown) == 1:
        return shown[0]
    nodes = [signs(sign)] * (2 * len(shown) - 1)
    nodes[::2] = shown
    return together(ROW, nodes, SUM)


def elided(items: Sequence[Item], most: int, dots: Item) -> list[Item]:
    return list(items) if len(items) <= most else [*items[: most - 2], dots, items[-1]]


def clean(label: object, longest: int = MAX_LABEL) -> str:
    """A user's text on one line, shortened, with its control characters replaced."""
    text = str(label)
    text = text if len(text) <= longest else text[: longest - 1] + "…"
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


@lru_cache(maxsize=4096)  # each sample of a batch has entries of the same names
def indexed(whole: Math, *indices: int | str) -> Math:
    """The name of an entry: W₁₂ from W, and W₃,₁₂ from W₃. Long indices get commas."""
    base, upper, lower, copy = scripts_of(whole)
    texts = list(map(str, indices))
    own = Math(("," if any(len(text) > 1 for text in texts) else "").join(texts))
    if lower.text:
        own = row(lower, ",", own) if texts else lower
    return scripted(base, upper, own, copy)


@lru_cache(maxsize=256)
def in_layer(whole: Math, layer: int | str) -> Math:
    """W⁽²⁾: the layer's number has brackets, so that it is no power."""
    base, upper, lower, copy = scripts_of(whole)
    return scripted(base, row(upper, f"({layer})"), lower, copy)


@lru_cache(maxsize=4096)
def copy_of(whole: Math, copy: int) -> Math:
    """The name of one of several things that have the same label."""
    base, upper, lower, earlier = scripts_of(whole)
    text = f"{earlier.text},{copy}" if earlier.text else str(copy)
    return scripted(base, upper, lower, Math(text))._replace(text=f"{whole.text}#{copy}")


def transposed(whole: Math) -> Math:
    return power(whole, Math("T"))


def norm(part: Math) -> Math:
    return bracketed(part, "‖‖")


ONES = bold(Math("1"))  # a vector of them


def indicator(test: Math) -> Math:
    """1[z > 0]: 1 where the test holds, and 0 elsewhere."""
    return row(ONES, bracketed(test, "[]"), binding=ATOM)


@lru_cache(maxsize=4096)  # a graph shows each of its numbers in several places
def number(value: float, digits: Digits = 4) -> Math:
    """`value` to so many significant digits. Whole numbers below ten million are exact."""
    if isnan(value):
        return words("undefined")
    if isinf(value):
        return Math("∞") if value > 0 else Math("−∞", binding=SIGNED)
    mantissa, _, exponent = _printed(value, digits).partition("e")
    text = mantissa.replace("-", "−") + (f"e{int(exponent)}" if exponent else "")
    return Math(text, NUMBER, "", (), SIGNED if text[0] == "−" else PRODUCT if exponent else ATOM)


def _printed(value: float, digits: Digits) -> str:
    if isinstance(digits, Decimals):
        return f"{value:z.{digits.places}{'f' if abs(value) < 1e7 else 'e'}}"
    if 10**digits <= abs(value) + 0.5 < 1e7:
        return f"{value:.0f}"
    shortest = f"{value + 0.0:.{min(digits, 15)}g}"  # 0.1, and not 0.10000000000000001
    return shortest if digits <= 15 or float(shortest) == value else f"{value:.{digits}g}"


@lru_cache(maxsize=4096)
def rounded(value: float, digits: Digits) -> float:
    """The number that a reader sees."""
    return float(_printed(value, digits))


def significant(digits: Digits) -> int:
    """The digits for a formula's own constants, which fixed places would turn to 1.00 or 0.00."""
    return 4 if isinstance(digits, Decimals) else digits


@lru_cache(maxsize=4096)
def factor(value: float, digits: Digits = 4) -> Math:
    """A number that can follow an operator: a negative one gets brackets."""
    return within(number(value, digits), PRODUCT)


def sum_of(values: Sequence[float], digits: Digits = 4, most: int = 8) -> Math:
    """2 + (−3) + 5, written out."""
    return joined(" + ", [(factor if i else number)(v, digits) for i, v in enumerate(values)], most)


@lru_cache(maxsize=4096)
def derivative(top: Math, bottom: Math) -> Math:
    """∂top/∂bottom. `Style.gradient` writes a gradient in the teacher's own notation."""
    return fraction(_partial(top), _partial(bottom))


@lru_cache(maxsize=4096)
def _partial(of: Math) -> Math:
    return row("∂", within(of.coloured(""), ATOM), binding=ATOM)


def along_edge(slope: Math, operand: int) -> Math:
    """(∂y/∂x)₂: the slope for the second operand alone."""
    return scripted(bracketed(slope), EMPTY, Math(str(operand)))
