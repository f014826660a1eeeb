"""Writes array ops, and the rules for their gradients, as the textbook does.

An Array records the op that made it. So a rule's formula is found by running the rule, and then
reading back what it did.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from math import gcd, nan
from typing import Any, TypeAlias

from autograd_core import Array, ArrayCall, Op, Value, ops

from ..text import symbols
from ..text.notation import (
    ONES,
    Line,
    Math,
    big_sum,
    bracketed,
    call,
    clean,
    fraction,
    indicator,
    joined,
    maths,
    name,
    norm,
    number,
    power,
    row,
    transposed,
    words,
)
from ..text.symbols import Symbol
from ..text.tree import ATOM, BIG_SUM, FRACTION, PRODUCT, ROW, SIGNED, scripted, within
from .arrays import behind, is_view, nodes_of, shape_of
from .record import Record

Shape: TypeAlias = tuple[int, ...]
Known: TypeAlias = Callable[[Any], "Formula | None"]
LONGEST_FORMULA = 32  # characters, in a gate or in a sentence
_DIGITS = 4  # of a formula's own constants
_BETWEEN_ARRAYS = Math(" "), Math(" ⊙ "), Math(" ∗ ")
_USUAL = {"stride": 1, "padding": 0}
_ALONG = "rows", "columns"
ALL_ONES = ONES._replace(text="𝟏")  # plain text has no bold, and there 1 would be the number


class Formula(Symbol):
    """A Formula is `times` × `body` / `over`, so that its constants gather in one place.

    With no body it is just that number. If it `is_copied`, broadcasting fills its shape.
    """

    stands_first = False  # as the upstream gradient does, before its factor's constants
    squared: Math | None = None  # what it is the square of, entry by entry

    def __init__(
        self,
        body: Math | None,
        shape: Shape = (),
        times: float = 1.0,
        over: float = 1.0,
        is_copied: bool = False,
    ) -> None:
        times, over = in_lowest_terms(times, over)
        self.body, self.shape, self.is_copied = body, shape, is_copied
        self.times, self.over = times, over
        if is_copied:
            body = beside(body, "·", ALL_ONES) if body else ALL_ONES
        if over != 1 and body and body.form == FRACTION:
            body, over = fraction(body.parts[0], _scaled(over, body.parts[1])), 1.0
        math = number(abs(times), _DIGITS) if body is None else _scaled(abs(times), body)
        if over != 1 and body and _has_a_fraction(body):
            math = beside(fraction(number(abs(times), _DIGITS), number(over, _DIGITS)), "·", body)
        elif over != 1:
            math = fraction(math, number(over, _DIGITS))
        if times < 0:
            math = number(times, _DIGITS) if math.is_number else _negative(math)
        super().__init__(math, nan if body else times / over)

    def take_over(self, op: Op, operands: Sequence[Any]) -> Formula:
        parts = [o if isinstance(o, Formula) else Formula(None, (), float(o)) for o in operands]
        a, b = parts[0], parts[-1]
        shape = max((part.shape for part in parts), key=lambda own: (len(own), sum(own)))
        if op is ops.mul and a is not b:
            return _product(a, b, shape)
        if op is ops.mul or (op is ops.power and a.body and b.body is None and b.number != 1):
            return _power(a, 2.0 if op is ops.mul else b.number)
        if op is ops.neg:
            return Formula(a.body, a.shape, -a.times, a.over, a.is_copied)
        if op is ops.div and b.body is None and not b.is_copied and b.times:
            return Formula(a.body, a.shape, a.times * b.over, a.over * b.times, a.is_copied)
        if op is ops.div and a.body and a.body.form == FRACTION and a.body.parts[1] == b.math:
            return Formula(fraction(a.body.parts[0], _power(b, 2.0).math), shape, a.times, a.over)
        if op is ops.div and a.times < 0:
            return self.take_over(ops.neg, [self.take_over(op, [-a, b])])
        written = super().take_over(op, operands)
        if isinstance(written, Formula):
            return written
        result = Formula(written.math, shape)
        result.quotient, result.number = written.quotient, written.number
        return result

    def factor(self) -> Math:
        """Write it without its constants."""
        return Formula(self.body, self.shape, is_copied=self.is_copied).math


def in_lowest_terms(times: float, over: float) -> tuple[float, float]:
    if (times / over).is_integer():
        return times / over, 1.0
    divisor = gcd(int(times), int(over)) if times % 1 == over % 1 == 0 else 1
    return times / divisor, over / divisor


def entrywise_power(base: Math, exponent: Math, shape: Shape) -> Math:
    """X² would be X X, so the power of a matrix has a ⊙."""
    is_a_matrix = len(shape) == 2
    return power(base, row("⊙", within(exponent, ATOM), binding=ATOM) if is_a_matrix else exponent)


def _power(base: Formula, exponent: float) -> Formula:
    whole = Formula(entrywise_power(base.math, number(exponent, _DIGITS), base.shape), base.shape)
    whole.squared = base.math if exponent == 2 else None
    return whole


def squared_norm(inside: Math) -> Math:
    return power(norm(inside), number(2))


def spread(part: Math, axis: int, is_a_vector: bool) -> Math:
    """Write a matrix whose rows (axis 0) or columns (axis 1) are all copies of `part`."""
    if axis == 1:
        return beside(part, "", transposed(ALL_ONES))
    return beside(ALL_ONES, "", transposed(part) if is_a_vector else part)


def _has_a_fraction(product: Math) -> bool:
    return product.form == FRACTION or (
        product.form == ROW and any(map(_has_a_fraction, product.parts))
    )


def _scaled(times: float, body: Math) -> Math:
    if times == 1:
        return body
    body = within(body, PRODUCT)
    sign = " · " if body.text[0].isdigit() else "" if times % 1 == 0 else " "
    return row(number(times, _DIGITS), sign, body, binding=PRODUCT)


def _negative(part: Math) -> Math:
    return row("−", within(part, PRODUCT), binding=SIGNED)


def beside(a: Math, sign: str, b: Math) -> Math:
    """Write a product. A factor that is a sum over entries, or another product, gets brackets."""
    between = Math(f" {sign} " if sign else " ")

    def operand(part: Math) -> Math:
        top = part.parts[0] if part.form == FRACTION else part
        signs = {inner for inner in top.parts if inner in _BETWEEN_ARRAYS}
        is_a_sum = any(inner.form == BIG_SUM for inner in part.parts)
        is_mixed = between in _BETWEEN_ARRAYS and signs - {between}
        return bracketed(part) if is_a_sum or is_mixed else within(part, PRODUCT)

    return row(operand(a), between, operand(b), binding=PRODUCT)


def _product(a: Formula, b: Formula, shape: Shape) -> Formula:
    """Multiply entry by entry. Ones drop out, and so do copies that broadcasting makes anyway."""
    body = a.body or b.body
    if a.stands_first and a.body and b.body:
        return Formula(beside(a.body, "⊙" if a.shape and b.shape else "·", b.math), shape)
    if a.body and b.body:
        first, second = (b, a) if a.shape and not b.shape else (a, b)
        assert first.body and second.body
        body = beside(first.body, "⊙" if first.shape else "·", second.body)
    is_filled = any(part.shape == shape and part.body and not part.is_copied for part in (a, b))
    is_copied = (a.is_copied or b.is_copied) and not is_filled
    return Formula(body, shape, a.times * b.times, a.over * b.over, is_copied)


def call_of(thing: Any) -> ArrayCall | None:
    """Find the array op that made an Array or a Value, if any did."""
    if isinstance(thing, Array):
        return thing.source
    calls = thing.group.array_calls() if isinstance(thing, Value) and thing.group else ()
    return next((made for made in calls if made.result is thing), None)


def written(thing: Any, known: Known) -> Formula:
    """Write how `thing` was computed, back to the things that are `known`."""
    if not isinstance(thing, Array | Value):
        return Formula(None, (), float(thing))
    if (found := known(thing)) is not None:
        return found
    if made := call_of(thing):
        return written_call(made, known)
    if isinstance(thing, Value) and thing.operation:
        return applied(thing.operation, [written(operand, known) for operand in thing.operands])
    return Formula(None, (), thing.data) if isinstance(thing, Value) else Formula(words("…"))


def applied(op: Op, parts: Sequence[Formula]) -> Formula:
    if op in (ops.mul, ops.div, ops.neg) or (op is ops.power and parts[-1].body is None):
        return parts[0].take_over(op, parts)
    shape = max((part.shape for part in parts), key=lambda own: (len(own), sum(own)))
    operands = [part if part.body or part.is_copied else part.number for part in parts]
    return Formula(symbols.formula(op, operands, _DIGITS), shape)


def written_call(made: ArrayCall, known: Known) -> Formula:
    op, settings, shape = made.op, made.settings, shape_of(made.result)
    parts = [written(operand, known) for operand in made.operands]
    first = parts[0]
    if op.form == "entrywise":
        whole = applied(settings["op"], parts)
        result = Formula(whole.body, shape, whole.times, whole.over, whole.is_copied)
        result.squared = whole.squared
        return result
    if op.form == "slope":
        return _slope(made, parts)
    if op.form == "copies" and first.body and not first.is_copied and _along(made):
        body = spread(first.body, settings["axis"], len(first.shape) == 1)
        return Formula(body, shape, first.times, first.over)
    if op.form == "sum" and first.squared and not shape:
        return Formula(squared_norm(first.squared))
    if op.form == "copies":
        return Formula(first.body, shape, first.times, first.over, is_copied=True)
    if op.form in ("transpose", "sum", "product", "infix"):  # these let constants pass
        times, over = first.times, first.over
        for part in parts[1:]:
            times, over = times * part.times, over * part.over
        return Formula(linear_form(made, [part.factor() for part in parts]), shape, times, over)
    return Formula(other_form(made, [part.math for part in parts]), shape)


def linear_form(made: ArrayCall, parts: Sequence[Math]) -> Math:
    if made.op.form == "transpose":
        return transposed(parts[0])
    if made.op.form == "sum":
        has_factors = any(inner in _BETWEEN_ARRAYS for inner in parts[0].parts)
        terms = bracketed(parts[0]) if has_factors else within(parts[0], PRODUCT)
        return row(sum_sign(made), " ", terms, binding=PRODUCT)
    if made.op.form == "infix":
        return beside(parts[0], made.op.symbol, parts[1])
    if made.op.name == "vecmat":  # a vector stands as a column
        return beside(transposed(parts[1]), "", parts[0])
    a, b = (transposed(p) if is_row else p for p, is_row in zip(parts, as_rows(made), strict=True))
    return beside(a, "", b)


def as_rows(made: ArrayCall) -> list[bool]:
    """Say of each operand of a product whether it is written transposed."""
    is_outer = made.op.name == "outer"
    return [made.operands[0].ndim == 1 and not is_outer, is_outer]


def sum_sign(made: ArrayCall) -> Math:
    return big_sum(words(along)) if (along := _along(made)) else big_sum()


def _along(made: ArrayCall) -> str:
    axis = made.settings.get("axis")
    matrix = made.result if made.op.form == "copies" else made.operands[0]
    return "" if axis is None or len(shape_of(matrix)) < 2 else _ALONG[axis]


def function_name(made: ArrayCall) -> Math:
    own = name(clean(made.settings.get("name", made.op.symbol)))
    return scripted(own, lower=words(f"axis {made.settings['axis']}")) if _along(made) else own


def other_form(made: ArrayCall, parts: Sequence[Math]) -> Math:
    form, settings = made.op.form, made.settings
    if form == "weighted sum":
        W, x, b = parts
        product = beside(W, "", x) if made.operands[1].ndim == 1 else beside(x, "", transposed(W))
        return product if b.text == "0" else maths("@ + @", product, b)
    if form == "indicator":
        return indicator(maths("@ = @", *parts))
    if form == "index":
        key = words(", ".join(map(_index, settings["key"])))
        return row(within(parts[0], ATOM), bracketed(key, "[]"), binding=ATOM)
    if form == "join":
        return bracketed(joined(", " if settings["axis"] else "; ", parts, 5), "[]")
    arguments = joined(", ", [*parts, *notable_settings(made)], 5)
    return parts[0] if form == "bare" else call(function_name(made), arguments)


def notable_settings(made: ArrayCall) -> list[Math]:
    """Write the settings of a window that differ from the usual ones, such as "stride 2"."""
    given = ((key, made.settings.get(key, usual), usual) for key, usual in _USUAL.items())
    return [words(f"{key} {own}") for key, own, usual in given if own != usual]


def _index(part: Any) -> str:
    if not isinstance(part, slice):
        return clean(part, 16)
    ends = (part.start, part.stop) if part.step is None else (part.start, part.stop, part.step)
    return ":".join("" if end is None else str(end) for end in ends)


def _slope(made: ArrayCall, parts: list[Formula]) -> Formula:
    """Run the scalar op's own rule on formulas, on each side of any kink."""
    shape, op, position = made.result.shape, made.settings.get("op"), made.settings.get("position")
    if op is None or position is None:
        return _primed(made.settings["name"], parts[1:], shape)
    pieces: list[Formula] = []
    for side in (1.0, -1.0):
        out, *operands = [_at(part, side) for part in parts]
        operands[position] = _at(parts[1 + position], 1e9 * side)
        try:
            found = op.all_partials(out, operands) if op.is_wide else None
            slope = found[position] if found else op.partials[position](out, *operands)
        except (TypeError, AttributeError):  # a rule that takes only floats, as math.cosh does
            return _primed(op.symbol, parts[1:], shape)
        slope = slope if isinstance(slope, Formula) else Formula(None, (), slope)
        tests = [part.tested for part in operands if isinstance(part, Formula) and part.tested]
        if not tests:
            return slope
        if slope.times:
            pieces.append(_product(slope, Formula(indicator(tests[0]), shape), shape))
    if len(pieces) == 2 and pieces[1].times < 0:
        return applied(ops.sub, [pieces[0], -pieces[1]])  # type: ignore[list-item]
    return applied(ops.add, pieces) if len(pieces) == 2 else [*pieces, Formula(None, (), 0.0)][0]


def _at(part: Formula, side: float) -> Any:
    """Give the formula a number, for a rule to branch on. A constant is just its number."""
    if part.body is None:
        return part.times / part.over
    copy = Formula(part.body, part.shape, part.times, part.over)
    copy.number = side
    return copy


def _primed(function: str, parts: Sequence[Formula], shape: Shape) -> Formula:
    primed = row(name(clean(function)), "′", binding=ATOM)
    return Formula(call(primed, joined(", ", [part.math for part in parts], 4)), shape)


def by_name(record: Record) -> Known:
    """Know everything that has a name in the pass. An unnamed view is written out."""

    def known(thing: Any) -> Formula | None:
        return Formula(record.names[thing], shape_of(thing)) if thing in record.names else None

    return known


def name_of(record: Record, thing: Any) -> Math:
    return written(thing, by_name(record)).math


def meanings(record: Record, operands: Sequence[Any]) -> list[Line]:
    """Say what the unnamed results among these stand for, since a formula's gate may hide them."""
    names, told = by_name(record), list[Math]()

    def is_unnamed(thing: Any) -> bool:
        return thing in record.unnamed and record.kind(thing) == "result"

    def spelled_out(thing: Any, depth: int) -> Formula:
        def known(part: Any) -> Formula | None:
            return spelled_out(part, depth - 1) if depth > 1 and is_unnamed(part) else names(part)

        if made := record.arrays.made_by.get(thing):
            return written_call(made.call, known)
        if isinstance(thing, Value) and thing.operation:
            return applied(thing.operation, [written(operand, known) for operand in thing.operands])
        return written(thing, names)

    bases = dict.fromkeys(base for operand in operands for base in behind(operand))
    for thing in [*filter(is_unnamed, bases)][:2] if record.arrays.has_array_ops else ():
        for depth in (3, 2, 1):
            if len((formula := spelled_out(thing, depth).math).text) <= LONGEST_FORMULA:
                break
        if formula != record.names[thing]:
            told.append(maths("@ = @", record.names[thing], formula))
    return [part for pair in zip((", where ", " and "), told, strict=False) for part in pair]


def formula_through(record: Record, result: Any, inside: Collection[Value]) -> Math:
    """Write all the ops whose nodes are `inside` as one formula."""
    names = by_name(record)

    def known(thing: Any) -> Formula | None:
        if is_view(thing):  # no picture says what its name stands for
            return None
        if not any(node in inside for node in nodes_of(thing)[:1]):
            return names(thing)
        node = record.arrays.made_by.get(thing)
        return written_call(node.call, known) if node else None

    node = record.arrays.made_by.get(result)
    return (written_call(node.call, known) if node else written(result, known)).math
