"""`OwnFormula`: a teacher's formula, which gets other numbers on each sheet."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import ceil, floor
from random import Random

from autograd_core import FormulaError, NumericError, Value, spelling, steps, topological_order
from nn.checks import positive

from .levels import is_on_a_kink
from .problem import Problem

_RANGE = (-4.0, 5.0)


@dataclass
class OwnFormula:
    """`values` fixes a name, as in {"y": 1}, or bounds it, as in {"x": (1, 9)}.

    With `lr`, the sheet asks for one update of the `parameters`, or of every input.
    """

    text: str
    values: Mapping[str, float | tuple[float, float]] = field(default_factory=dict)
    parameters: Sequence[str] = ()
    lr: float | None = None

    def inventors(self, random: Random) -> list[Callable[[], Problem]]:
        """The first draws whole numbers, and the others halves, tenths and hundredths."""
        if self.lr is not None:
            positive("lr", self.lr)
        ranges = self._ranges(random)
        return [partial(self._draw, ranges, random, parts) for parts in (1, 2, 10, 100)]

    def is_fair(self, problem: Problem, output: Value) -> bool:
        nodes, edges = list(topological_order(output)), steps(output)
        numbers = [node.data for node in nodes] + [n for step in edges for n in step[2:]]
        # A teacher who bounds every number has chosen how large they get.
        is_chosen = len(self.values) == len(problem.given)
        grads = {step.input: step.total for step in edges if not step.input.op}
        return (
            (is_chosen or all(not n or 1e-3 <= abs(n) <= 1e5 for n in numbers))
            and any(grads.values())
            and not any(map(is_on_a_kink, nodes))
        )

    def _draw(self, ranges: dict[str, tuple[float, float]], random: Random, parts: int) -> Problem:
        given = {name: _number(*ends, parts, random) for name, ends in ranges.items()}
        named = set(map(spelling, self.parameters))
        return Problem(self.text, given, [n for n in given if spelling(n) in named], self.lr)

    def _ranges(self, random: Random) -> dict[str, tuple[float, float]]:
        """One for each input. The parser names those that have no value yet, one at a time."""
        ranges = {k: v if isinstance(v, tuple) else (v, v) for k, v in self.values.items()}
        for _ in range(1000):
            try:
                output = self._draw(ranges, random, 100).output()
            except NumericError:
                continue
            except FormulaError as error:
                if not error.lacking:
                    raise
                ranges[error.lacking] = _RANGE
                continue
            inputs = {spelling(node.label) for node in topological_order(output) if not node.op}
            if unused := [n for n in (*ranges, *self.parameters) if spelling(n) not in inputs]:
                raise ValueError(f"{output.label} has no input {unused[0]}: check the spelling")
            return ranges
        raise ValueError("the formula is undefined wherever it was tried: give ranges, as x=6..9")


def _number(low: float, high: float, parts: int, random: Random) -> float:
    """A multiple of 1/parts. It is not 0 if that can be helped, as 0 makes for little work."""
    first, last = ceil(min(low, high) * parts), floor(max(low, high) * parts)
    if low == high or first > last:
        return low
    return (random.randint(first, last) or last or first) / parts
