"""A `NumPyTape` runs a program on NumPy arrays. Working in blocks of rows bounds the memory."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ...randomness import uniform
from ..descent import Descent, take_steps
from ..memory import aligned
from ..program import Program
from .calls import all_finite
from .layout import Layout
from .sweep import Sweep
from .update import Update

_NUMBERS_IN_A_BLOCK, _ROWS_IN_A_BLOCK = 400_000, 8000  # at most


class NumPyTape:
    name = "numpy"

    def __init__(self, program: Program, rows: int) -> None:
        self._layout = layout = Layout(program)
        self.places, size = layout.places.of_parameters, layout.places.size
        self.weights, self.grads = aligned(size), aligned(size)
        self.counters = np.zeros(len(program.dropouts), dtype=np.int64)
        self._draws = np.array(program.draws, dtype=np.int64)
        # A large matrix is read once for each block, so it calls for large blocks.
        numbers = max(_NUMBERS_IN_A_BLOCK, 8 * size)
        self._most_lanes = min(_ROWS_IN_A_BLOCK, 1 + numbers // len(layout.contents))
        self._sweeps: dict[int, Sweep] = {}  # by their number of lanes
        self._update: Any = None

    @np.errstate(all="ignore")
    def evaluate(self, data: Any, order: Any, outputs: Any, backward: bool) -> float:
        return self._mean(data, order, outputs, backward, False) if len(order) else 0.0

    def _mean(self, data: Any, order: Any, outputs: Any, backward: bool, same_rows: bool) -> float:
        """Return the mean of the first result over these rows, or NaN after any bad number."""
        (X, y), count, total = data, len(order), 0.0
        lanes = -(-count // -(-count // self._most_lanes))  # blocks of even size
        for first in range(0, count, lanes):
            rows = order[first : first + lanes]
            if not (sweep := self._sweeps.get(len(rows))):
                sweep = Sweep(self._layout, len(rows), self.weights, self.grads)
                self._sweeps[len(rows)] = sweep
            if not (same_rows and lanes == count):
                sweep.x[...], sweep.y[...] = X.take(rows, 0), y.take(rows, 0)
                sweep.prepare()
            if len(self.counters):
                samples = first + np.arange(len(rows))
                sweep.counters[...] = self.counters + np.outer(samples, self._draws)
            sweep.forward()
            if not all(map(all_finite, sweep.checked)):
                return math.nan
            sweep.seed.fill(1 / count)
            total += float(sweep.seed.dot(sweep.result))
            if outputs is not None:
                outputs[first : first + len(rows)] = sweep.values[sweep.results].T
            if backward:
                earlier = self.grads.copy() if first else None
                sweep.backward()
                if first:
                    self.grads += earlier
        return total

    @np.errstate(all="ignore")
    def train(self, descent: Descent, data: Any, stop: int, rate: float, losses: Any) -> None:
        self._update = self._update or Update(descent, self.weights, self.grads)
        kernels = _shuffle, NumPyTape._cost, NumPyTape._step
        take_steps(*kernels, self, descent, data, stop, rate, losses)

    def _cost(self, descent: Descent, data: Any, rows: Any, same_rows: bool) -> Any:
        cost = self._mean(data, rows, None, True, same_rows)
        if len(self.counters):
            self.counters += len(rows) * self._draws
        return cost + self._update.penalise()

    def _step(self, descent: Descent, count: float, rate: float) -> Any:
        return self._update.step(count, rate)

    def forget_bad_numbers(self) -> None:
        self._sweeps.clear()


def _shuffle(order: Any, counter: int) -> None:
    """Make the permutation of `randomness.shuffle`, with all its draws made at once."""
    positions: Any = np.arange(len(order))
    others = (uniform(counter + positions) * (positions + 1)).astype(np.int64)
    shuffled = memoryview(order)
    for last, other in enumerate(memoryview(others)):
        shuffled[last] = shuffled[other]
        shuffled[other] = last
