"""Written formulas, got by running the op table's own rules on symbols in place of numbers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import nan
from typing import Any

from autograd_core import NumericError, Op, StandIn, Value, edges_over, naming, number_of, ops

from . import notation, scripts, tex
from .notation import Fraction, Math, Power, bracketed, joined, maths, stacked

LABEL, SUM, SIGNED, PRODUCT, POWER, ATOM = range(6)  # how tightly a formula binds
_RAISED = set(naming.RAISED)
_EXPONENTS = {"2": "²", "3": "³"}
Written = tuple[Math, int]


class Symbol(StandIn):
    """A Value that writes down what is done to it. It has a number too, so that a rule can branch,
    and `tested` then says which way it went."""

    def __init__(self, math: Math, number: float, binding: int = ATOM, digits: int = 6) -> None:
        self.math, self.number, self.binding, self.operation = math, number, binding, None
        self.digits = digits  # for the constants that it meets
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
        math, binding = _written(op, parts)
        result = Symbol(math, number, binding, self.digits)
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


def constant(number: float, digits: int = 6) -> Symbol:
    """A number as it is printed. What is computed from it is what a reader would compute."""
    math = notation.number(number, digits)
    binding = SIGNED if number < 0 else PRODUCT if "^" in math.tex else ATOM
    return _Constant(math, notation.rounded(number, digits), binding, digits)


def variable(name: Math, number: float, digits: int) -> Symbol:
    return Symbol(name, number, ATOM if notation.is_one_word(name.text) else LABEL, digits)


def _symbol(operand: Any, digits: int = 6) -> Symbol:
    return operand if isinstance(operand, Symbol) else constant(number_of(operand), digits)


def formula(op: Op, operands: Sequence[Symbol | float], digits: int) -> Math:
    """`op` applied to the operands, as it is written."""
    return _written(op, [_symbol(operand, digits) for operand in operands])[0]


def slopes(node: Value, out: Symbol, operands: Sequence[Symbol | float]) -> list[Symbol | None]:
    """The formula for each input's local derivative. It is None where that is just a number."""
    if node.operation is ops.power:  # ln(2) says more than 0.6931
        operands = [_symbol(operands[0], out.digits), operands[1]]
    try:
        found = [slope for _, slope in edges_over(node, out, operands)]
    except (TypeError, AttributeError):  # a rule that takes only floats, as math.cosh does
        return [None] * len(node.inputs)
    return [slope if isinstance(slope, Symbol) else None for slope in found]


def _written(op: Op, parts: Sequence[Symbol]) -> Written:
    if not parts:
        return maths("0"), ATOM
    if op.written_as:
        whole = op.written_as(_call, *parts)
        return whole.math, whole.binding
    return _FORMS[op.form](op.symbol, *parts)


def _call(function: str, *arguments: Symbol) -> Symbol:
    inside = joined(", ", [argument.math for argument in arguments], 4)
    name = tex.name(function) if function else ""
    return Symbol(Math(f"{function}({inside.text})", f"{name}\\left({inside.tex}\\right)"), nan)


def _within(part: Symbol, binding: int) -> Math:
    return part.math if part.binding >= binding else bracketed(part.math)


def _sum(sign: str, *terms: Symbol) -> Written:
    later = (_within(term, PRODUCT) for term in terms[1:])
    return joined(f" {sign} ", [_within(terms[0], SUM), *later], 6), SUM


def _product(sign: str, a: Symbol, b: Symbol) -> Written:
    binding = SIGNED if a.binding == SIGNED else PRODUCT  # a leading sign needs no brackets
    return maths(f"@ {sign} @", _within(a, SIGNED), _within(b, PRODUCT)), binding


def _fraction(sign: str, a: Symbol, b: Symbol) -> Written:
    text = f"{_within(a, SIGNED).text}{sign}{_within(b, POWER).text}"
    binding = SIGNED if a.binding == SIGNED else PRODUCT
    is_flat = not a.math.stacked and not b.math.stacked  # two storeys are enough
    tree = (Fraction(a.math.tree, b.math.tree),) if is_flat else ()
    return Math(text, f"\\frac{{{a.math.tex}}}{{{b.math.tex}}}", "", tree), binding


def _power(sign: str, a: Symbol, b: Symbol) -> Written:
    indexed = a.binding == ATOM and not _RAISED.isdisjoint(a.math.text)
    base = bracketed(a.math) if indexed else _within(a, ATOM)  # (a¹)², not a¹²
    raised = _EXPONENTS.get(b.math.text) or sign + _within(b, ATOM).text
    has_scripts = any(piece.raised or piece.lowered for piece in scripts.pieces(b.math.text))
    is_simple = raised in _EXPONENTS.values() or has_scripts  # a script's script is too small
    tree = stacked(base, raised if is_simple else Power(b.math.text))
    return Math(base.text + raised, f"{{{base.tex}}}^{{{b.math.tex}}}", "", tree), POWER


def _weighted_sum(sign: str, *terms: Symbol) -> Written:
    count = len(terms) // 2
    pairs = zip(terms[:count], terms[count:], strict=False)
    products = [maths("@·@", _within(w, PRODUCT), _within(x, PRODUCT)) for w, x in pairs]
    bias = [] if terms[-1].math.text == "0" and products else [_within(terms[-1], PRODUCT)]
    return joined(" + ", products + bias, 4), SUM


def _function(name: str, *arguments: Symbol) -> Written:
    return _call(notation.clean(name), *arguments).math, ATOM


def _sign(sign: str, a: Symbol) -> Written:
    return maths(sign + "@", _within(a, PRODUCT)), SIGNED


def _bare(name: str, a: Symbol) -> Written:
    return a.math, a.binding


def _root(sign: str, a: Symbol) -> Written:
    return Math(sign + _within(a, ATOM).text, f"\\sqrt{{{a.math.tex}}}"), PRODUCT


def _bars(sign: str, a: Symbol) -> Written:
    return Math(f"|{a.math.text}|", f"\\left\\vert {a.math.tex}\\right\\vert "), ATOM


_FORMS: dict[str, Callable[..., Written]] = {
    "function": _function,
    "sum": _sum,
    "weighted sum": _weighted_sum,
    "product": _product,
    "fraction": _fraction,
    "power": _power,
    "sign": _sign,
    "root": _root,
    "bars": _bars,
    "bare": _bare,
}
