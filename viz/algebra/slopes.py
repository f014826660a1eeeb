"""This file runs a scalar op's own rule on terms. Where the rule branches, it gives indicators."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from autograd_core import NumericError, Op, StandIn, ops

from .terms import PRIMED, Term, added, applied, as_term, common_shape, is_zero, product

_MOST_TESTS = 4
# For each set of outcomes of comparing a with b: the op that tests for it, and whether b is first.
_TESTS = {
    (1,): (ops.greater, False), (-1,): (ops.greater, True), (0,): (ops.equals, False),
    (1, 0): (ops.at_least, False), (0, -1): (ops.at_least, True),
}  # fmt: skip


class _UndecidedError(Exception):
    """The rule compared two terms, and must be run again for each way that they can lie."""


class _Operand(StandIn):
    """A rule gets these as its operands. `orders` says how each comparison is to come out."""

    def __init__(self, term: Term, orders: dict[Hashable, int]) -> None:
        self.term, self.orders, self.operation = term, orders, None

    def take_over(self, op: Op, operands: Sequence[Any]) -> _Operand:
        return _Operand(applied(op, list(map(_term_of, operands))), self.orders)

    def _order(self, other: Any) -> int:
        a, b = self.term, _term_of(other)
        if a.is_number and b.is_number:
            return (a.number > b.number) - (a.number < b.number)
        if (b.key(), a.key()) in self.orders:
            return -self.orders[b.key(), a.key()]
        if (a.key(), b.key()) not in self.orders:
            raise _UndecidedError(a, b)
        return self.orders[a.key(), b.key()]

    # fmt: off
    def __lt__(self, other: Any) -> bool: return self._order(other) < 0
    def __le__(self, other: Any) -> bool: return self._order(other) <= 0
    def __gt__(self, other: Any) -> bool: return self._order(other) > 0
    def __ge__(self, other: Any) -> bool: return self._order(other) >= 0
    # fmt: on

    def __bool__(self) -> bool:
        """A rule tests for 0 only to step round a single point, as in 0⁰."""
        return not is_zero(self.term)


def _term_of(operand: Any) -> Term:
    return operand.term if isinstance(operand, _Operand) else as_term(operand)


def slope_of(op: Op, position: int, out: Term, operands: Sequence[Term]) -> Term | None:
    """Give the local derivative, or None if its rule takes only floats, as math.cosh does."""

    def rule(result: Any, *given: Any) -> Any:
        if op.all_partials:
            return op.all_partials(result, given)[position]
        # Constants stay terms too, since 1/3 and ln(2) say more than 0.3333 and 0.6931.
        return op.partials[position](result, *(_Operand(term, result.orders) for term in operands))

    return _run(rule, [out, *operands])


def primed(function: str, position: int, operands: Sequence[Term]) -> Term:
    """Give a slope that is written as g′(z)."""
    settings = {"name": function, "position": position}
    return Term(PRIMED, operands, common_shape(operands), settings)


def spelt_out(op: Op, operands: Sequence[Term]) -> Term | None:
    """Give the op's result in simpler ops, or None if its function takes only floats."""
    return _run(lambda *given: op.compute(given), operands)


def _run(rule: Callable[..., Any], terms: Sequence[Term]) -> Term | None:
    try:
        return _by_cases(rule, terms, {})
    except (TypeError, AttributeError, NumericError):
        return None


def _by_cases(rule: Callable[..., Any], terms: Sequence[Term], orders: dict[Hashable, int]) -> Term:
    try:
        return _term_of(rule(*(t.number if t.is_number else _Operand(t, orders) for t in terms)))
    except _UndecidedError as undecided:
        a, b = undecided.args
    if len(orders) == _MOST_TESTS:
        raise TypeError("the rule has too many branches to write out")
    cases: dict[Hashable, tuple[Term, list[int]]] = {}
    for order in (1, 0, -1):
        result = _by_cases(rule, terms, orders | {(a.key(), b.key()): order})
        cases.setdefault(result.key(), (result, []))[1].append(order)
    if len(cases) == 1:
        return result
    pieces = []
    for result, found in cases.values():
        for outcomes in [tuple(found)] if tuple(found) in _TESTS else [(1,), (-1,)]:
            test, is_turned = _TESTS[outcomes]
            sides = [b, a] if is_turned else [a, b]
            pieces.append(product(result, Term(test, sides, common_shape(sides))))
    return added(pieces)
