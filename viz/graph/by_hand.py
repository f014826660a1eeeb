"""Works a graph through as a student does, rounding on the way. Marking is fair by these."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Context
from functools import lru_cache
from itertools import product
from math import isfinite, nan
from typing import NamedTuple

from autograd_core import NumericError, Value, edges_over

from ..text.digits import without_residue
from .record import Flow, Record

DIGITS = 3  # what a sheet asks for
_CONTEXTS = Context(DIGITS, ROUND_HALF_EVEN), Context(DIGITS, ROUND_HALF_UP)


class Habit(NamedTuple):
    """Every value and gradient is rounded. These say what else is, and how."""

    givens: bool
    slopes: bool
    products: bool
    running_sums: bool
    slopes_from_value: bool  # 1 − y² from the y that was written down, and not from the calculator
    halves_up: bool

    @property
    def forward(self) -> tuple[bool, bool]:
        """The choices that bear on the forward pass."""
        return self.givens, self.halves_up


HABITS = [Habit(*choices) for choices in product((True, False), repeat=len(Habit._fields))]


@lru_cache(maxsize=4096)
def to_three_digits(number: float, halves_up: bool = True) -> float:
    if not isfinite(number):
        return number
    return float(_CONTEXTS[halves_up].create_decimal(f"{number + 0.0:.12g}"))


class Working:
    """One student's numbers. Each method gives the next from those that are filled in so far.

    With no habit, nothing is rounded.
    """

    def __init__(self, record: Record, habit: Habit | None = None) -> None:
        self.record, self.habit = record, habit
        self.values: dict[Value, float] = {}
        self.locals: dict[tuple[Value, int], float] = {}
        self.derivatives: dict[Value, float] = {}

    def _written(self, number: float, choice: str = "") -> float:
        """Rounded, unless it is the habit's `choice` not to."""
        if self.habit is None or (choice and not getattr(self.habit, choice)):
            return number
        return to_three_digits(number, self.habit.halves_up)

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
        return self._written(self._computed(node), "" if node.op else "givens")

    def local(self, flow: Flow) -> float:
        node = flow.step.node
        if node.operation and node.operation.form == "sum":  # its slopes are ±1, whatever it adds
            return flow.step.local
        operands, out = self._operands(node), self.values.get(node, node.result)
        if self.habit and not self.habit.slopes_from_value:
            out = self._computed(node)
        local = flow.step.local
        if tuple(operands) != node.numbers or out != node.result:
            local = edges_over(node, out, operands)[flow.position][1]
        return self._written(local, "slopes")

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
            contribution = self._written(known * local, "products")
            running = without_residue([running, contribution]) if running else contribution
            running = self._written(running, "running_sums")
        return self._written(running)


def rounded_derivatives(record: Record, habits: Sequence[Habit]) -> dict[Value, set[float]]:
    """What each node's derivative may come to. Habits share their work for as long as it agrees."""
    values = {habit.forward: Working(record, habit) for habit in habits}
    for working in values.values():
        for node in record.nodes:
            working.values[node] = working.value(node)
    order = record.nodes[:: -1 if record.wrt is None else 1]
    has_sums = any(len(record.arriving[node]) > 1 for node in order)
    found: dict[Value, set[float]] = {node: set() for node in order}
    slopes: dict[object, dict[tuple[Value, int], float]] = {}
    finished = set()
    for habit in habits:
        working = Working(record, habit)
        working.values = values[habit.forward].values
        key = habit.forward, habit.slopes, habit.slopes_from_value
        if key not in slopes:
            slopes[key] = {flow.edge: working.local(flow) for flow in record.flows}
        working.locals = slopes[key]
        sums = has_sums and (habit.products, habit.running_sums)
        if (last := (*working.locals.values(), sums, habit.halves_up)) not in finished:
            finished.add(last)
            for node in order:
                working.derivatives[node] = working.derivative(node)
                found[node].add(working.derivatives[node])
    return found


def habits_that_matter(record: Record) -> list[Habit]:
    """The ways of rounding, without those that can make no difference on this graph."""
    if _is_free_of_rounding(record):
        return []
    givens = [record.value(node) for node in record.nodes if not node.op]
    has_long_given = any(to_three_digits(number) != number for number in givens)
    return [habit for habit in HABITS if has_long_given or not habit.givens]


def _is_free_of_rounding(record: Record) -> bool:
    """Whether every number has three digits at most, so that all habits come to the same."""
    numbers = {record.value(node) for node in record.nodes}
    numbers |= {number for flow in record.flows for number in flow.step[2:]}
    return all(to_three_digits(number) == number for number in numbers)
