"""Written formulas, got by running the op table's own rules on symbols in place of numbers."""

from __future__ import annotations

from collections.abc import Sequence
from math import nan
from typing import Any

from autograd_core import NumericError, Value, ops
from autograd_core.custom import FloatOnlyError
from autograd_core.derivatives import edges_over
from autograd_core.naming import RAISED, subscript
from autograd_core.op import BUILT_IN, Op

from . import notation, tex
from .notation import Math, bracketed, joined, maths

SUM, SIGNED, PRODUCT, POWER, ATOM = range(5)  # how tightly a formula binds
_RAISED = set(RAISED)
_EXPONENTS = {"2": "²", "3": "³"}


class Symbol(Value):
    """A Value that writes down what is done to it. It has a number too, so that a rule can branch,
    and `tested` then says which way it went."""

    __slots__ = ("binding", "math", "quotient", "tested")

    def __init__(self, math: Math, number: float, binding: int = ATOM) -> None:
        self.data, self.math, self.binding, self._op = number, math, binding, None
        self.quotient: Sequence[Symbol] = ()
        self.tested: Math | None = None

    def _apply(self, op: Op, operands: Sequence[Any]) -> Symbol:
        parts = [_symbol(operand) for operand in operands]
        try:
            number = op(*(part.data for part in parts))
        except NumericError:
            number = nan
        # Tidy what a person would: x¹, x · x and a / b / b.
        if op is ops.power and type(operands[1]) is float and operands[1] == 1:
            return parts[0]
        if op is ops.mul and parts[0] is parts[1]:
            op, parts = ops.power, [parts[0], _symbol(2.0)]
        if op is ops.div and parts[0].quotient and parts[0].quotient[1] is parts[1]:
            parts = [parts[0].quotient[0], _symbol(parts[1] ** 2)]
        result = Symbol(*_written(op, parts, number))
        result.quotient = parts if op is ops.div else ()
        return result

    def _order(self, other: Any) -> float:
        rival = _symbol(other)
        order = (self.data > rival.data) - (self.data < rival.data)
        self.tested = maths(f"@ {'=><'[order]} @", self.math, rival.math)
        return order

    # fmt: off
    def __lt__(self, other: Any) -> bool: return self._order(other) < 0
    def __le__(self, other: Any) -> bool: return self._order(other) <= 0
    def __gt__(self, other: Any) -> bool: return self._order(other) > 0
    def __ge__(self, other: Any) -> bool: return self._order(other) >= 0
    # fmt: on


def constant(number: float, digits: int = 6) -> Symbol:
    math = notation.number(number, digits)
    return Symbol(math, number, SIGNED if number < 0 else PRODUCT if "^" in math.tex else ATOM)


def _symbol(operand: Any) -> Symbol:
    if isinstance(operand, Symbol):
        return operand
    return constant(operand.data if isinstance(operand, Value) else float(operand))


def formula(op: Op, operands: Sequence[Symbol | float]) -> Math:
    """`op` applied to the operands, as it is written."""
    return _written(op, [_symbol(operand) for operand in operands], nan)[0]


def slopes(node: Value, out: Symbol, operands: Sequence[Symbol | float]) -> list[Math | None]:
    """The formula for each input's local derivative. It is None where that is just a number."""
    if node._op is ops.power:  # ln(2) says more than 0.6931
        operands = [_symbol(operands[0]), operands[1]]
    try:
        found = [slope for _, slope in edges_over(node, out, operands)]
    except (FloatOnlyError, AttributeError):
        return [None] * len(node.inputs)
    return [slope.math if isinstance(slope, Symbol) else None for slope in found]


def _within(part: Symbol, binding: int) -> Math:
    return part.math if part.binding >= binding else bracketed(part.math)


def _leading(part: Symbol) -> Math:
    """The first factor of a product, where a sign needs no brackets."""
    return _within(part, SIGNED)


def _written(op: Op, parts: Sequence[Symbol], number: float) -> tuple[Math, float, int]:
    math, binding = _notation(op, parts)
    return math, number, binding


def _notation(op: Op, parts: Sequence[Symbol]) -> tuple[Math, int]:
    if not parts:
        return maths("0"), ATOM
    a, b = parts[0], parts[-1]
    match op.name if BUILT_IN.get(op.name) is op else "":
        case "add" | "sub":
            return maths(f"@ {op.symbol} @", a.math, _within(b, PRODUCT)), SUM
        case "mul":
            binding = SIGNED if a.binding == SIGNED else PRODUCT
            return maths(f"@ {op.symbol} @", _leading(a), _within(b, PRODUCT)), binding
        case "div":
            text = f"{_leading(a).text}{op.symbol}{_within(b, POWER).text}"
            binding = SIGNED if a.binding == SIGNED else PRODUCT
            return Math(text, f"\\frac{{{a.math.tex}}}{{{b.math.tex}}}"), binding
        case "pow":
            indexed = a.binding == ATOM and not _RAISED.isdisjoint(a.math.text)
            base = bracketed(a.math) if indexed else _within(a, ATOM)  # (a¹)², not a¹²
            raised = _EXPONENTS.get(b.math.text) or op.symbol + _within(b, ATOM).text
            return Math(base.text + raised, f"{{{base.tex}}}^{{{b.math.tex}}}"), POWER
        case "neg":
            return maths(op.symbol + "@", _within(a, PRODUCT)), SIGNED
        case "identity":
            return a.math, a.binding
        case "abs":
            return Math(f"|{a.math.text}|", f"\\left\\vert {a.math.tex}\\right\\vert "), ATOM
        case "sqrt":
            return Math(op.symbol + _within(a, ATOM).text, f"\\sqrt{{{a.math.tex}}}"), PRODUCT
        case "total":
            return joined(" + ", [a.math, *(_within(p, PRODUCT) for p in parts[1:])], 6), SUM
        case "affine":
            count = len(parts) // 2
            pairs = zip(parts[:count], parts[count:], strict=False)
            products = [maths("@·@", _within(w, PRODUCT), _within(x, PRODUCT)) for w, x in pairs]
            return joined(" + ", [*products, _within(b, PRODUCT)], 4), SUM
        case "surprise":
            logarithm = _call("ln", [a.math])
            if b.math.text == "1":
                return maths("−@", logarithm), SIGNED
            return maths("−@ · @", _within(b, PRODUCT), logarithm), SIGNED
        case "softmax":
            return _call(op.symbol + subscript(int(a.data) + 1), _all(parts[1:])), ATOM
        case "bce":
            return _call(op.symbol, [_call(ops.sigmoid.symbol, [a.math]), b.math]), ATOM
        case "cross_entropy":
            count = len(parts) // 2
            target = bracketed(joined(", ", _all(parts[count:]), 4))
            return _call(op.symbol, [_call("softmax", _all(parts[:count])), target]), ATOM
    return _call(notation.clean(op.symbol), _all(parts)), ATOM


def _all(parts: Sequence[Symbol]) -> list[Math]:
    return [part.math for part in parts]


def _call(function: str, arguments: Sequence[Math]) -> Math:
    inside = joined(", ", arguments, 4)
    return Math(f"{function}({inside.text})", f"{tex.name(function)}\\left({inside.tex}\\right)")
