"""The penalties and the optimizer's step work here on the flat vector of all the weights."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ...optimizers import SGD, Adam
from ...support.updates import shrinkage
from ..descent import ADAM, PLAIN, Descent, penalty
from ..tracing import traced
from .calls import Calls, Held, all_finite

_PIECE = 16_384  # so many weights stay in the cache for all the calls of one rule


class Update:
    def __init__(self, descent: Descent, weights: Any, grads: Any) -> None:
        self.descent, self._weights, self._grads, calls = descent, weights, grads, Calls()
        self._costs, self._count, self._rate = np.zeros(len(weights)), np.zeros(()), np.zeros(())
        if descent.l1 or descent.l2:
            weight = "multiply", Held(weights), Held(descent.penalised.astype(float))
            cost, slope = traced(penalty, weight, descent.l1, descent.l2)
            calls.assign(self._costs, cost)
            calls.assign(grads, ("add", Held(grads), slope))
        if not descent.moving.all():
            calls.add(grads.__setitem__, np.flatnonzero(~descent.moving), 0.0)
        self._finish_gradient = calls.finished()

        self._directions = grads if descent.rule == PLAIN else descent.scratch
        for start in range(0, len(weights) if descent.rule != PLAIN else 0, _PIECE):
            arrays = grads, *descent.memory, self._directions
            grad, first, second, directions = (array[start : start + _PIECE] for array in arrays)
            rule = Adam.rule if descent.rule == ADAM else SGD.rule
            state = map(Held, (grad, first, second, self._count))
            direction, *memory = traced(rule, *state, list(descent.settings))
            for kept, expression in zip((first, second), memory, strict=True):
                calls.assign(kept, expression, for_good=True)
            calls.assign(directions, direction)
        self._find_directions = calls.finished()

        change = "multiply", Held(self._rate), Held(self._directions)
        calls.assign(weights, ("subtract", Held(weights), change))
        self._move = calls.finished()

    def penalise(self) -> float:
        """Add the penalties' gradient, clear that of frozen weights, and return the cost."""
        self._finish_gradient()
        return float(self._costs.sum()) if self.descent.l1 or self.descent.l2 else 0.0

    def step(self, count: float, rate: float) -> bool:
        """Do what `Optimizer.step` does, and say whether all stayed finite."""
        descent, norm, stride = self.descent, 0.0, 0.0
        if descent.clip_norm:
            norm = math.sqrt(self._grads.dot(self._grads))
            self._grads *= shrinkage(norm, descent.clip_norm)
        self._count[()] = count
        self._find_directions()
        if descent.max_step:
            stride = rate * math.sqrt(self._directions.dot(self._directions))
            rate *= shrinkage(stride, descent.max_step)
        self._rate[()] = rate
        self._move()
        is_sound = descent.rule != ADAM or all_finite(descent.memory[1])
        return is_sound and math.isfinite(norm + stride) and all_finite(self._weights)
