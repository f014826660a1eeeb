"""Works a graph through as a student does, rounding on the way. Marking is fair by these."""

from __future__ import annotations

from collections.abc import Callable
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from itertools import product
from math import isfinite, nan
from typing import NamedTuple

from autograd_core import NumericError, Value, edges_over

from ..text.digits import without_residue
from .record import Flow, Record

DIGITS = 3  # what a sheet asks for


class Habit(NamedTuple):
    """Every value and gradient is rounded. These say what else is, and how."""

    givens: bool
    slopes: bool
    products: bool
    running_sums: bool
    slopes_from_value: bool  # 1 − y² from the y that was written down, and not from the calculator
    halves_up: bool


HABITS = [Habit(*choices) for choices in product((True, False), repeat=len(Habit._fields))]


@lru_cache(maxsize=4096)
def to_three_digits(number: float, halves_up: bool = True) -> float:
    if not isfinite(number):
        return number
    context = Context(DIGITS, ROUND_HALF_UP if halves_up else ROUND_HALF_EVEN)
    return float(context.plus(Decimal(f"{number:.12g}")))


class Working:
    """One student's numbers. Each method gives the next from those that are filled in so far.

    With no habit, nothing is rounded.
    """

    def __init__(self, record: Record, habit: Habit | None = None) -> None:
        self.record, self.habit = record, habit
        self.values: dict[Value, float] = {}
        self.locals: dict[tuple[Value, int], float] = {}
        self.derivatives: dict[Value, float] = {}

    def _written(self, number: float, wanted: Callable[[Habit], bool] = bool) -> float:
        is_rounded = self.habit and wanted(self.habit)
        return (
            to_three_digits(number, self.habit.halves_up) if self.habit and is_rounded else number
        )

    def _operands(self, node: Value) -> list[float]:
        pairs = zip(node.operands, node.numbers, strict=True)
        return [
            self.values.get(o, number) if isinstance(o, Value) else number for o, number in pairs
        ]

    def _computed(self, node: Value) -> float:
        operands = self._operands(node)
        if node.operation is None or tuple(operands) == node.numbers:
            return self.record.value(node)
        try:
            result: float = node.operation(*operands)
        except NumericError:
            return nan
        is_sum = node.operation.form in ("sum", "weighted sum")
        return 0.0 if is_sum and abs(result) < 1e-14 * sum(map(abs, operands)) else result

    def value(self, node: Value) -> float:
        return self._written(self._computed(node), lambda habit: bool(node.op) or habit.givens)

    def local(self, flow: Flow) -> float:
        node = flow.step.node
        operands, out = self._operands(node), self.values.get(node, node.result)
        if self.habit and not self.habit.slopes_from_value:
            out = self._computed(node)
        local = flow.step.local
        if tuple(operands) != node.numbers or out != node.result:
            local = edges_over(node, out, operands)[flow.position][1]
        return self._written(local, lambda habit: habit.slopes)

    def terms(self, node: Value) -> list[tuple[Flow, float, float]]:
        """(edge, the known derivative, the local one) for each contribution."""
        known = self.record.derivatives
        return [
            (
                f,
                self.derivatives.get(f.giver, known[f.giver]),
                self.locals.get(f.edge, f.step.local),
            )
            for f in self.record.terms(node)
        ]

    def derivative(self, node: Value) -> float:
        terms = self.terms(node)
        running = 0.0 if terms else self.record.derivatives[node]
        for _, known, local in terms:
            contribution = self._written(known * local, lambda habit: habit.products)
            running = without_residue([running, contribution])
            running = self._written(running, lambda habit: habit.running_sums)
        return self._written(running)

    def all_through(self) -> Working:
        record = self.record
        for node in record.nodes:
            self.values[node] = self.value(node)
        for node in record.nodes[:: -1 if record.wrt is None else 1]:
            self.locals |= {flow.edge: self.local(flow) for flow in record.terms(node)}
            self.derivatives[node] = self.derivative(node)
        return self


def is_free_of_rounding(record: Record) -> bool:
    """Whether every number has three digits at most, so that all habits come to the same."""
    numbers = {record.value(node) for node in record.nodes}
    numbers |= {number for flow in record.flows for number in flow.step[2:]}
    return all(to_three_digits(number) == number for number in numbers)
