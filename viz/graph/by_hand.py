"""Works a graph through as a student does, rounding on the way. Marking is fair by these."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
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


HABITS = [Habit(*choices) for choices in product((True, False), repeat=len(Habit._fields))]


@lru_cache(maxsize=4096)
def to_three_digits(number: float, halves_up: bool = True) -> float:
    if not isfinite(number):
        return number
    return float(_CONTEXTS[halves_up].create_decimal(f"{number + 0.0:.12g}"))


class _Rounded(dict[float, float]):
    """Rounds a number when it is first looked up, and so remembers all that it has met."""

    def __init__(self, halves_up: bool) -> None:
        self.halves_up = halves_up

    def __missing__(self, number: float) -> float:
        return self.setdefault(number, to_three_digits(number, self.halves_up))

    def has_met_a_half(self) -> bool:
        return any(f"{abs(number):.11e}"[DIGITS + 1 : 13] == "500000000" for number in self)


class Working:
    """One student's numbers. Each method gives the next from those that are filled in so far.

    With no habit, nothing is rounded.
    """

    def __init__(
        self, record: Record, habit: Habit | None = None, rounded: _Rounded | None = None
    ) -> None:
        self.record, self.habit = record, habit
        self.values: dict[Value, float] = {}
        self.locals: dict[tuple[Value, int], float] = {}
        self.derivatives: dict[Value, float] = {}
        self.slopes_seen: dict[tuple[object, ...], list[tuple[Value, float]]] = {}
        # Each of these writes a number down, rounded or not as the habit has it.
        self._write: Callable[[float], float] = float
        if habit:
            self._write = (_Rounded(habit.halves_up) if rounded is None else rounded).__getitem__
        self._given, self._slope, self._product, self._sum = (
            self._write if does else float for does in (habit[:4] if habit else [False] * 4)
        )

    def _operands(self, node: Value) -> tuple[float, ...]:
        pairs = zip(node.operands, node.numbers, strict=True)
        return tuple([self.values.get(o, n) if isinstance(o, Value) else n for o, n in pairs])

    def _computed(self, node: Value, operands: tuple[float, ...]) -> float:
        if node.operation is None or operands == node.numbers:
            return self.record.value(node)
        try:
            result: float = node.operation(*operands)
        except NumericError:
            return nan
        is_sum = node.operation.form in ("sum", "weighted sum")
        return 0.0 if is_sum and abs(result) < 1e-14 * sum(map(abs, operands)) else result

    def value(self, node: Value) -> float:
        if node.operation is None:
            return self._given(self.record.value(node))
        return self._write(self._computed(node, self._operands(node)))

    def local(self, flow: Flow) -> float:
        node = flow.step.node
        if node.operation and node.operation.form == "sum":  # its slopes are ±1, whatever it adds
            return flow.step.local
        operands = self._operands(node)
        is_written = not self.habit or self.habit.slopes_from_value
        key = node, operands, self.values.get(node, node.result) if is_written else None
        if key not in self.slopes_seen:
            out = self._computed(node, operands) if key[2] is None else key[2]
            is_exact = operands == node.numbers and out == node.result
            self.slopes_seen[key] = [] if is_exact else edges_over(node, out, operands)
        slopes = self.slopes_seen[key]
        return self._slope(slopes[flow.position][1] if slopes else flow.step.local)

    def terms(self, node: Value) -> list[tuple[Flow, float, float]]:
        """(edge, the known derivative, the local one) for each contribution."""
        exact, own, slopes = self.record.derivatives, self.derivatives, self.locals
        return [
            (f, own.get(f.giver, exact[f.giver]), slopes.get(f.edge, f.step.local))
            for f in self.record.terms(node)
        ]

    def derivative(self, node: Value) -> float:
        terms = self.terms(node)
        running = 0.0 if terms else self.record.derivatives[node]
        for _, known, local in terms:
            share = self._product(known * local)
            running = self._sum(without_residue([running, share]) if running else share)
        return self._write(running)


def rounded_derivatives(record: Record, habits: Sequence[Habit]) -> dict[Value, set[float]]:
    """What each node's derivative may come to."""
    found: dict[Value, set[float]] = {node: set() for node in record.nodes}
    for halves_up in (True, False):
        rounded = _Rounded(halves_up)
        for working in _worked(record, [h for h in habits if h.halves_up == halves_up], rounded):
            for node, derivative in working.derivatives.items():
                found[node].add(derivative)
        if not rounded.has_met_a_half():  # then the other way with halves would change nothing
            break
    return found


def _worked(record: Record, habits: Sequence[Habit], rounded: _Rounded) -> Iterator[Working]:
    """Each habit shares the work of those before it, for as long as they agree."""
    order = record.nodes[:: -1 if record.wrt is None else 1]
    summed: dict[Value, None] = {}  # the nodes that a way of adding up bears on
    for node in order:
        if len(terms := record.arriving[node]) > 1 or any(f.giver in summed for f in terms):
            summed[node] = None
    forward: dict[bool, Working] = {}
    slopes: dict[object, dict[tuple[Value, int], float]] = {}
    finished: dict[object, dict[tuple[bool, bool], Working]] = defaultdict(dict)
    for habit in habits:
        working = Working(record, habit, rounded)
        first = forward.setdefault(habit.givens, working)
        working.values, working.slopes_seen = first.values, first.slopes_seen
        for node in record.nodes if first is working else ():
            working.values[node] = working.value(node)
        if (key := (habit.givens, habit.slopes, habit.slopes_from_value)) not in slopes:
            slopes[key] = {flow.edge: working.local(flow) for flow in record.flows}
        working.locals = slopes[key]
        alike, sums = finished[tuple(working.locals.values())], (habit.products, habit.running_sums)
        if not alike or (summed and sums not in alike):
            working.derivatives = dict(next(iter(alike.values())).derivatives) if alike else {}
            nodes, alike[sums] = summed if alike else order, working
            for node in nodes:
                working.derivatives[node] = working.derivative(node)
            yield working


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
