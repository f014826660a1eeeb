"""Written formulas, got by running the op table's own rules on symbols in place of numbers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import nan
from typing import Any

from autograd_core import NumericError, Op, StandIn, Value, edges_over, number_of, ops

from . import notation, tree
from .notation import Digits, Math, bracketed, joined, maths
from .tree import PRODUCT, SIGNED, SUM, row, within


class Symbol(StandIn):
    """A Value that writes down what is done to it. It has a number too, so that a rule can branch,
    and `tested` then says which way it went."""

    def __init__(self, math: Math, number: float, digits: Digits = 6) -> None:
        self.math, self.number, self.operation = math, number, None
        self.digits = notation.significant(digits)  # for the constants that it meets
        self.quotient: Sequence[Symbol] = ()
        self.tested: Math | None = None

    def take_over(self, op: Op, operands: Sequence[Any]) -> Symbol:
        parts = [_symbol(operand, self.digits) for operand in operands]
        try:
            number = op(*(part.number for part in parts))
        except NumericError:
            number = nan
        # Tidy what a person would: x¹, x · x and a / b / b.
        if op is ops.power and type(operands[1]) is float and operands[1] == 1:
            return parts[0]
        if op is ops.mul and parts[0] is parts[1]:
            op, parts = ops.power, [parts[0], constant(2.0)]
        if op is ops.div and parts[0].quotient and parts[0].quotient[1] is parts[1]:
            parts = [parts[0].quotient[0], _symbol(parts[1] ** 2)]
        result = Symbol(_written(op, parts), number, self.digits)
        result.quotient = parts if op is ops.div else ()
        return result

    def _order(self, other: Any) -> float:
        rival = _symbol(other, self.digits)
        order = (self.number > rival.number) - (self.number < rival.number)
        self.tested = maths(f"@ {'=><'[order]} @", self.math, rival.math)
        return order

    # fmt: off
    def __lt__(self, other: Any) -> bool: return self._order(other) < 0
    def __le__(self, other: Any) -> bool: return self._order(other) <= 0
    def __gt__(self, other: Any) -> bool: return self._order(other) > 0
    def __ge__(self, other: Any) -> bool: return self._order(other) >= 0
    def __bool__(self) -> bool: return bool(self.number)
    def __int__(self) -> int: return int(self.number)
    # fmt: on


class _Constant(Symbol):
    __hash__ = Symbol.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other or self.number == other


def constant(number: float, digits: Digits = 6) -> Symbol:
    """A number as it is printed. What is computed from it is what a reader would compute."""
    return _Constant(notation.number(number, digits), notation.rounded(number, digits), digits)


def _symbol(operand: Any, digits: Digits = 6) -> Symbol:
    return operand if isinstance(operand, Symbol) else constant(number_of(operand), digits)


def formula(op: Op, operands: Sequence[Symbol | float], digits: Digits) -> Math:
    """`op` applied to the operands, as it is written."""
    return _written(op, [_symbol(operand, digits) for operand in operands])


def slopes(node: Value, out: Symbol, operands: Sequence[Symbol | float]) -> list[Symbol | None]:
    """The formula for each input's local derivative. It is None where that is just a number."""
    if node.operation is ops.power:  # ln(2) says more than 0.6931
        operands = [_symbol(operands[0], out.digits), operands[1]]
    try:
        found = [slope for _, slope in edges_over(node, out, operands)]
    except (TypeError, AttributeError):  # a rule that takes only floats, as math.cosh does
        return [None] * len(node.inputs)
    return [slope if isinstance(slope, Symbol) else None for slope in found]


def _written(op: Op, parts: Sequence[Symbol]) -> Math:
    if not parts:
        return notation.number(0)
    if op.written_as:
        whole: Symbol = op.written_as(_call, *parts)
        return whole.math
    return _FORMS[op.form](op.symbol, *[part.math for part in parts])


def _call(function: str, *arguments: Symbol) -> Symbol:
    return Symbol(_function(function, *[argument.math for argument in arguments]), nan)


def _function(name: str, *arguments: Math) -> Math:
    return tree.call(notation.name(notation.clean(name)), joined(", ", arguments, 4))


def _sum(sign: str, *terms: Math) -> Math:
    later = (within(term, PRODUCT) for term in terms[1:])
    return joined(f" {sign} ", [within(terms[0], SUM), *later], 6)


def _product(sign: str, a: Math, b: Math) -> Math:
    binding = SIGNED if a.binding == SIGNED else PRODUCT  # a leading sign needs no brackets
    return row(within(a, SIGNED), f" {sign} ", within(b, PRODUCT), binding=binding)


def _power(sign: str, a: Math, b: Math) -> Math:
    """Even among numbers with fixed places, a square is not written as a power of 2.00."""
    whole, _, places = b.text.partition(".")
    is_whole = b.form == tree.NUMBER and not places.strip("0")
    return tree.power(a, b._replace(text=whole) if is_whole else b)


def _weighted_sum(sign: str, *terms: Math) -> Math:
    count = len(terms) // 2
    pairs = zip(terms[:count], terms[count:], strict=False)
    products = [row(within(w, PRODUCT), "·", within(x, PRODUCT)) for w, x in pairs]
    bias = [] if terms[-1].text == "0" and products else [within(terms[-1], PRODUCT)]
    return joined(" + ", products + bias, 4)


_FORMS: dict[str, Callable[..., Math]] = {
    "function": _function,
    "sum": _sum,
    "weighted sum": _weighted_sum,
    "product": _product,
    "fraction": lambda sign, a, b: tree.fraction(a, b),
    "power": _power,
    "sign": lambda sign, a: row(sign, within(a, PRODUCT), binding=SIGNED),
    "root": lambda sign, a: tree.root(a),
    "bars": lambda sign, a: bracketed(a, "||"),
    "bare": lambda sign, a: a,
}
