"""Works a graph through as a student does, who may round any number to three or four digits.

So each number is an interval, which holds whatever such a student can have at that step. It also
knows how far each earlier rounding moves it, as in affine arithmetic, so that a rounding which
reaches it along two paths can cancel.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import product
from math import floor, hypot, isfinite, log10, nan

from autograd_core import NumericError, Value, edges_over

from ..graph.record import Flow, Record
from ..text.digits import without_residue
from ..text.notation import rounded
from .tolerance import three_digits, tolerance

# Many roundings do not all go the same way. One that is spread evenly up to m has a standard
# deviation of m/√3, so this allows their sum three standard deviations. With 2½, one honest answer
# in a hundred falls outside on some layer norms.
_SPREAD = 3**0.5


@dataclass(eq=False)
class Interval:
    """The number with nothing rounded, and the least and the most that rounding can make it."""

    unrounded: float
    low: float
    high: float
    moves: dict[object, float]  # For each rounding so far, the most that it moves this number.

    def __iter__(self) -> Iterator[float]:
        return iter((self.unrounded, self.low, self.high))

    def written_down(self) -> Interval:
        """Rounding keeps numbers in their order, so only the ends need it."""
        low, high, move = _widened(self.unrounded, self.low, self.high)
        moves = {} if move is None else self.moves | {object(): move}
        return Interval(self.unrounded, low, high, moves)

    def nearest(self, number: float) -> float:
        return min(max(number, self.low), self.high)

    def answered(self, answer: float) -> Interval:
        """The student goes on with their answer, or with more digits of it from a calculator."""
        reach = tolerance(answer)
        ends = self.nearest(answer - reach), self.nearest(answer + reach)
        return around(answer, (end for end in ends if abs(end - answer) < 2 * reach))


@lru_cache(maxsize=4096)  # A graph's numbers are each written down in several steps.
def _widened(number: float, low: float, high: float) -> tuple[float, float, float | None]:
    """Give the ends after rounding, and the most that it moves the number if it is not exact."""
    written = [n for end in {low, high} for n in (end, rounded(end, 4), *three_digits(end))]
    wider = around(number, written)
    if not wider.moves:
        return wider.low, wider.high, None
    half_a_digit = 0.005 * 10 ** floor(log10(max(abs(low), abs(high))))
    return wider.low, wider.high, min(half_a_digit, max(wider.high - low, high - wider.low))


def around(number: float, others: Iterable[float] = ()) -> Interval:
    numbers = [number, *filter(isfinite, others)]
    low, high = min(numbers), max(numbers)
    move = max(high - number, number - low)
    return Interval(number, low, high, {object(): move} if move > 0 else {})


def times(a: Interval, b: Interval) -> Interval:
    return _results(lambda x, y: [x * y], [a, b], 1)[0]


def plus(a: Interval, b: Interval) -> Interval:
    return _results(lambda x, y: [without_residue([x, y])], [a, b], 1)[0]


class Working:
    """One student's numbers. Each method gives the next from those that are filled in so far.

    A number that is not filled in is the true one, written down.
    """

    def __init__(self, record: Record) -> None:
        self.record = record
        self.values: dict[Value, Interval] = {}
        self.locals: dict[tuple[Value, int], Interval] = {}
        self.derivatives: dict[Value, Interval] = {}
        self._slopes: dict[Value, list[Interval]] = {}

    def value(self, node: Value) -> Interval:
        if (op := node.operation) is None:
            return self._known(node, self.record.value(node))

        def compute(*operands: float) -> list[float]:
            if operands == node.numbers:
                return [self.record.value(node)]
            result: float = op(*operands)
            is_sum = op.form in ("sum", "weighted sum")
            return [0.0 if is_sum and abs(result) < 1e-14 * sum(map(abs, operands)) else result]

        return _results(compute, self.operands(node), 1)[0]

    def local(self, flow: Flow) -> Interval:
        node = flow.step.node

        def compute(out: float, *operands: float) -> list[float]:
            return [float(slope) for _, slope in edges_over(node, out, operands)]

        if node not in self._slopes:
            numbers = [self._known(node, node.result), *self.operands(node)]
            self._slopes[node] = _results(compute, numbers, len(node.inputs))
        slope: Interval = self._slopes[node][flow.position]
        # The record knows a slope that is 0 on paper, such as that of cos at π.
        if not flow.step.local and abs(slope.unrounded) < 1e-9:
            return around(0.0, slope)
        return slope

    def terms(self, node: Value) -> list[tuple[Flow, Interval, Interval]]:
        """(edge, the known derivative, the local one) for each contribution."""
        return [self.term(flow) for flow in self.record.terms(node)]

    def term(self, flow: Flow) -> tuple[Flow, Interval, Interval]:
        known = self.derivatives.get(flow.giver)
        if known is None:
            known = around(self.record.derivatives[flow.giver]).written_down()
        return flow, known, self.locals.get(flow.edge) or self.local(flow)

    def derivative(self, node: Value) -> Interval:
        terms = self.terms(node)
        products = [times(known, local) for _, known, local in terms]
        return reduce(plus, products or [around(self.record.derivatives[node])])

    def _known(self, operand: Value | float, true: float) -> Interval:
        if not isinstance(operand, Value):
            return around(true)
        return self.values.get(operand) or around(true).written_down()

    def operands(self, node: Value) -> list[Interval]:
        return list(map(self._known, node.operands, node.numbers))


def _results(
    compute: Callable[..., list[float]], operands: Sequence[Interval], count: int
) -> list[Interval]:
    """An interval for each of the `count` results of one step, written down."""

    def attempt(changed: dict[Interval, float]) -> list[float]:
        try:
            return compute(*[changed.get(x, x.unrounded) for x in operands])
        except (NumericError, TypeError):  # A wrong answer can put a negative number under a root.
            return [nan] * count

    # Both operands of x − x are one Interval, and so take the same end.
    ends = {x: (attempt({x: x.low}), attempt({x: x.high})) for x in operands if x.low < x.high}
    results = []
    for i, number in enumerate(attempt({})):
        slopes = {x: (high[i] - low[i]) / (x.high - x.low) for x, (low, high) in ends.items()}
        corners = [(at, attempt(at)[i]) for at in _corners(slopes)]
        result = around(number, [there for _, there in corners])
        if result.moves and all(map(isfinite, slopes.values())):
            # What the slopes do not explain, as at a kink, counts as one more rounding.
            bend = max(
                abs(there - number - sum(slopes[x] * (at[x] - x.unrounded) for x in at))
                for at, there in corners
            )
            result = _narrowed(result, slopes, bend)
        results.append(result.written_down())
    return results


def _corners(slopes: dict[Interval, float]) -> list[dict[Interval, float]]:
    """A wide op has too many corners, so it takes the two between which its result rises most."""
    sides = [(x.low, x.high) if slope >= 0 else (x.high, x.low) for x, slope in slopes.items()]
    every = product(*sides) if len(sides) <= 3 else zip(*sides, strict=True)
    return [dict(zip(slopes, corner, strict=True)) for corner in every if corner]


def _narrowed(result: Interval, slopes: dict[Interval, float], bend: float) -> Interval:
    """Pass each operand's moves on by its slope, and keep the part that they can reach."""
    moves: dict[object, float] = defaultdict(float, {object(): bend})
    for operand, slope in slopes.items():
        for rounding, move in operand.moves.items():
            moves[rounding] += slope * move
    reach = min(sum(map(abs, moves.values())), _SPREAD * hypot(*moves.values())) * (1 + 1e-9)
    number = result.unrounded
    return Interval(number, result.nearest(number - reach), result.nearest(number + reach), moves)
