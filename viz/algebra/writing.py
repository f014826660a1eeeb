"""This file writes a term as the textbook does. A vector stands as a column."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import reduce
from math import e, nan, pi
from typing import Any

from autograd_core import ArrayCall, Op, array_ops, ops

from ..text import notation, symbols
from ..text.notation import Math, clean, indicator, joined, maths, name, norm, transposed
from ..text.tree import (
    ATOM,
    BIG_SUM,
    FRACTION,
    PRODUCT,
    SIGNED,
    SUM,
    big_sum,
    bracketed,
    call,
    fraction,
    is_stacked,
    power,
    row,
    scripted,
    within,
    words,
)
from .terms import COPIES, COUNT, GATHER, ONES, PRIMED, Term, signed

ALL_ONES = notation.ONES._replace(text="𝟏")  # plain text has no bold, and there 1 is the number
_KNOWN_NUMBERS = {pi: "π", e: "e"}
_COMPARISONS = {ops.greater: "><", ops.at_least: "≥≤", ops.equals: "=="}
_COUNTS = {None: "size", 0: "rows", 1: "columns"}
_USUAL = {"stride": 1, "padding": 0}
_BETWEEN_ARRAYS = Math(" "), Math(" ⊙ ")


def written(term: Term, primed: bool = False) -> Math:
    """Write a term by its name, if it has one. If `primed`, an activation's slope stays g′(z)."""
    return term.name or _definition(term, primed)


def in_pieces(term: Term, primed: bool = False) -> list[Math]:
    """Write what a term stands for. A sum is in pieces, so that lines break between them."""
    if term.op is ops.identity and not term.operands[0].name:
        term = term.operands[0]
    if term.op is not ops.total or not term.operands:
        return [_definition(term, primed)]
    later = [
        row("− " if sign == "-" else "+ ", within(written(part, primed), PRODUCT))
        for sign, part in signed(term.operands[1:])
    ]
    return [written(term.operands[0], primed), *later]


def _definition(term: Term, primed: bool) -> Math:
    op, operands = term.op, term.operands
    if op is ops.mul:
        return _product(term, primed)
    if op is ops.total and operands:
        return _listed(in_pieces(term, primed), " ")
    if op == ONES:
        return ALL_ONES
    if op == PRIMED and term.meaning is not None and term.settings["is_open"] and not primed:
        return written(term.meaning)
    if op is array_ops.sum_of and not term.shape and is_a_square(operands[0]):
        return power(norm(written(operands[0].operands[0], primed)), _number(2))
    parts = [_operand(operand, term, primed) for operand in operands]
    if op is ops.power and operands[0].ndim == 2:  # X² would be X X
        return power(parts[0], row("⊙", within(parts[1], ATOM), binding=ATOM))
    if op in _COMPARISONS:
        is_turned = operands[0].is_number
        sign = _COMPARISONS[op][is_turned]
        return indicator(maths(f"@ {sign} @", *(parts[::-1] if is_turned else parts)))
    if isinstance(op, Op):
        given = [
            o.number if o.is_number and op.written_as else symbols.Symbol(part, nan, 4)
            for o, part in zip(operands, parts, strict=True)
        ]
        return symbols.formula(op, given, 4)
    if isinstance(op, str):
        return _own_op(term, parts)
    return _matrix_product(term, parts) if op.form == "product" else _array_op(term, parts)


def _operand(part: Term, whole: Term, primed: bool) -> Math:
    own = written(part, primed)
    return _beside(own, "", transposed(ALL_ONES)) if is_spread(part, whole) else own


def is_spread(part: Term, whole: Term) -> bool:
    """Say whether `part` is a column that broadcasting copies, and that does not yet show it."""

    def shows_it(term: Term) -> bool:
        return term.is_a(COPIES, ONES) or (
            not term.name and isinstance(term.op, Op) and any(map(shows_it, term.operands))
        )

    is_copied = isinstance(whole.op, Op) and part.shape[1:] == (1,) != whole.shape[1:]
    return is_copied and not shows_it(part)


def _own_op(term: Term, parts: Sequence[Math]) -> Math:
    """Write one of the ops that only terms have."""
    op, settings = term.op, term.settings
    if op == PRIMED:
        function = row(name(clean(settings["name"])), "′", binding=ATOM)
        if len(parts) > 1:
            function = scripted(function, lower=_number(settings["position"] + 1))
        return call(function, _listed(parts))
    if op == GATHER:
        width = term.shape[-1]
        rows = [_listed(parts[start : start + width]) for start in range(0, len(parts), width)]
        return bracketed(_listed(rows, "; "), "[]")
    if op == COUNT:
        return call(name(_COUNTS[settings["axis"]]), parts[0])
    if settings["axis"] == 1:  # what is left is copies
        return _beside(parts[0], "", transposed(ALL_ONES))
    return _beside(ALL_ONES, "", transposed(parts[0]) if term.operands[0].ndim == 1 else parts[0])


def _matrix_product(term: Term, parts: Sequence[Math]) -> Math:
    (left, right), (a, b) = term.operands, parts
    if term.op is array_ops.vecmat:
        matrix = written(right.operands[0]) if right.is_a(array_ops.transpose) else transposed(b)
        return _beside(matrix, "", a)
    if term.op is array_ops.outer:
        return _beside(a, "", transposed(b))
    if term.op is array_ops.dot and left.is_a(array_ops.vecmat):
        x, W = map(written, left.operands)
        return _beside(_beside(transposed(x), "", W), "", b)
    return _beside(transposed(a) if term.op is array_ops.dot else a, "", b)


def _array_op(term: Term, parts: Sequence[Math]) -> Math:
    form, settings, first = term.op.form, term.settings, parts[0]
    if form == "transpose":
        return transposed(first)
    if form == "sum":
        has_factors = any(inner in _BETWEEN_ARRAYS for inner in first.parts)
        terms = bracketed(first) if has_factors else within(first, PRODUCT)
        return row(sum_sign(term), " ", terms, binding=PRODUCT)
    if form == "weighted sum":
        W, x, b = parts
        product = _beside(W, "", x) if term.ndim == 1 else _beside(x, "", transposed(W))
        return product if b.text == "0" else maths("@ + @", product, b)
    if form == "indicator":
        return indicator(maths("@ = @", *parts))
    if form == "index":
        key = bracketed(words(clean(key_text(settings["key"]))), "[]")
        if term.op is array_ops.scatter:
            return call(name("scatter"), _listed([first, key]))
        return row(within(first, ATOM), key, binding=ATOM)
    if form == "join":
        return bracketed(joined(", " if settings["axis"] else "; ", parts, 5), "[]")
    return call(function_name(term), joined(", ", [*parts, *notable_settings(term)], 5))


def sum_sign(made: ArrayCall | Term) -> Math:
    if not _is_along_an_axis(made):
        return big_sum()
    return big_sum(words(("rows", "columns")[made.settings["axis"]]))


def function_name(made: ArrayCall | Term) -> Math:
    own = name(clean(made.settings.get("name", made.op.symbol)))
    axis = words(f"axis {made.settings.get('axis')}")
    return scripted(own, lower=axis) if _is_along_an_axis(made) else own


def _is_along_an_axis(made: ArrayCall | Term) -> bool:
    return made.settings.get("axis") is not None and made.operands[0].ndim == 2


def notable_settings(made: ArrayCall | Term) -> list[Math]:
    """Write the settings of a window that differ from the usual ones, such as "stride 2"."""
    given = ((key, made.settings.get(key, usual), usual) for key, usual in _USUAL.items())
    return [words(f"{key} {own}") for key, own, usual in given if own != usual]


def key_text(key: Sequence[Any]) -> str:
    """Write an index as Python does, without its square brackets."""

    def text(part: Any) -> str:
        if not isinstance(part, slice):
            return str(part)
        ends = (part.start, part.stop) if part.step is None else (part.start, part.stop, part.step)
        return ":".join("" if end is None else str(end) for end in ends)

    return ", ".join(map(text, key))


def _listed(parts: Sequence[Math], between: str = ", ") -> Math:
    return joined(between, parts, len(parts))


def is_a_square(term: Term) -> bool:
    return term.is_a(ops.power) and term.operands[1].is_number and term.operands[1].number == 2


def _number(number: float) -> Math:
    """A constant is printed whole if it is short or a whole number, and otherwise to 4 digits."""
    if number in _KNOWN_NUMBERS:
        return Math(_KNOWN_NUMBERS[number])
    is_exact = number % 1 == 0 or notation.rounded(number, 7) == number
    return notation.number(number, 15 if is_exact else 4)


def _product(term: Term, primed: bool) -> Math:
    times, over = term.times, term.over
    factors = sorted(term.operands, key=lambda factor: bool(factor.shape))
    if not times:
        return _number(0)
    if factors and factors[0].is_number:  # as its user typed it
        times, over = times * factors[0].times, over * factors.pop(0).over
    if any(factor.is_a(COPIES) for factor in factors):  # w 𝟏ᵀ already has its full shape
        factors = [factor for factor in factors if not factor.is_a(ONES)]
    size, over = (1.0, 2 * over) if abs(times) == 0.5 and factors else (abs(times), over)
    parts = [_operand(factor, term, primed) for factor in factors]
    is_plain = len(parts) == 1 and (factors[0].name or parts[0].binding == SUM)
    if factors and not factors[0].name and parts[0].form == FRACTION:  # the constants join it
        top, bottom = parts[0].parts
        parts[0] = fraction(_times(_number(size), top), _times(_number(over), bottom))
        size = over = 1.0
    elif over != 1 and is_plain and not is_stacked(parts[0]):  # as in x/2 and (P − y)/3
        parts[0] = fraction(_times(_number(size), parts[0]), _number(over))
        size = over = 1.0
    front = _number(size) if over == 1 else fraction(_number(size), _number(over))
    whole = _times(front, _factors(factors, parts)) if factors else front
    return row("−", within(whole, PRODUCT), binding=SIGNED) if times < 0 else whole


def _times(front: Math, rest: Math) -> Math:
    if front.text == "1" or (rest.text == "1" and rest.is_number):
        return rest if front.text == "1" else front
    first = rest
    while first.form != FRACTION and first.parts:
        first = first.parts[0]
    rest = within(rest, PRODUCT)
    needs_a_sign = FRACTION in (front.form, first.form) or rest.text[0].isdigit()
    needs_a_space = re.match("[A-Za-z]{2}|[eΣ]", rest.text) or "e" in front.text
    sign = " · " if needs_a_sign else " " if needs_a_space else ""
    return row(front, sign, rest, binding=PRODUCT)


def _factors(factors: Sequence[Term], parts: Sequence[Math]) -> Math:
    """Single numbers have · between them, and arrays ⊙. But a(1 − a) reads as one factor."""
    numbers: list[Math] = []
    for index, (factor, part) in enumerate(zip(factors, parts, strict=True)):
        before = factors[index - 1]
        if factor.shape:
            break
        if numbers and before.name and factor.is_a(ops.sub) and before in factor.operands:
            numbers[-1] = row(numbers[-1], bracketed(part), binding=PRODUCT)
        else:
            numbers.append(part)
    arrays = [part for factor, part in zip(factors, parts, strict=True) if factor.shape]
    if arrays:
        whole = reduce(lambda a, b: _beside(a, "⊙", b), arrays)
        is_plain = len(numbers) == len(arrays) == 1 and numbers[0].binding == whole.binding == ATOM
        numbers = [_beside(numbers[0], "", whole)] if is_plain else [*numbers, whole]
    return reduce(lambda a, b: _beside(a, "·", b), numbers)


def _beside(a: Math, sign: str, b: Math) -> Math:
    """Write a product. A factor that is a sum over entries, or another product, gets brackets."""
    between = Math(f" {sign} " if sign else " ")

    def operand(part: Math) -> Math:
        top = part.parts[0] if part.form == FRACTION else part
        signs = {inner for inner in top.parts if inner in _BETWEEN_ARRAYS}
        is_a_sum = any(inner.form == BIG_SUM for inner in part.parts)
        is_mixed = between in _BETWEEN_ARRAYS and signs - {between}
        return bracketed(part) if is_a_sum or is_mixed else within(part, PRODUCT)

    return row(operand(a), between, operand(b), binding=PRODUCT)
