"""These are the optimizer's step, and the two kernels that are compiled and cached."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ...optimizers import SGD, Adam
from ...randomness import shuffle
from ...support.updates import shrinkage
from ..descent import ADAM, MOMENTUM, PLAIN, Descent, penalty, take_steps
from ..program import Program
from .caching import cached
from .rules import compiled
from .sweep import add_up, sweep
from .tape import Tape, laid_out
from .vectors import inlined, pasted, summing

_sgd, _adam, _shuffle, _shrinkage = map(compiled, (SGD.rule, Adam.rule, shuffle, shrinkage))
_penalty = compiled(penalty)
_take_steps = compiled(take_steps, pasted)


@summing
def _length(vector: Any, mask: Any) -> float:
    total = 0.0
    for i in range(len(vector)):
        square = vector[i] * vector[i]
        total += square if mask[i] else 0.0
    return math.sqrt(total)


@inlined
def _penalise(weights: Any, grads: Any, descent: Descent) -> float:
    """Add the penalties' gradient to the loss's, and return their cost."""
    l1, l2, costs = descent.l1, descent.l2, descent.scratch
    for i in range(len(weights)):
        costs[i], slope = _penalty(weights[i] * descent.penalised[i], l1, l2)
        grads[i] += slope
    return add_up(costs, len(costs))  # type: ignore[no-any-return]


@inlined
def _directions(grads: Any, descent: Descent, count: float) -> None:
    """Put the optimizer's directions in `scratch`: NaN where Adam's memory has overflowed."""
    directions, first, second = descent.scratch, descent.memory[0], descent.memory[1]
    settings = descent.settings
    if descent.rule == ADAM:
        for i in range(len(grads)):
            direction, first[i], square = _adam(grads[i], first[i], second[i], count, settings)
            directions[i], second[i] = direction + 0 * square, square
    elif descent.rule == MOMENTUM:
        for i in range(len(grads)):
            directions[i], first[i], _ = _sgd(grads[i], first[i], 0.0, count, settings)


@summing
def _move(weights: Any, directions: Any, moving: Any, rate: float) -> float:
    """Move the weights and return their sum, which is finite only if they all are."""
    total = 0.0
    for i in range(len(weights)):
        change = rate * directions[i]
        weights[i] = moved = weights[i] - (change if moving[i] else 0.0)
        total += moved
    return total


@inlined
def _update(tape: Tape, descent: Descent, count: float, rate: float) -> bool:
    """Do what `Optimizer.step` does, and say whether all stayed finite."""
    weights, grads, norm, stride = tape.weights, tape.grads, 0.0, 0.0
    if descent.clip_norm:
        norm = _length(grads, descent.moving)
        factor = _shrinkage(norm, descent.clip_norm)
        for i in range(len(grads)):
            grads[i] *= factor
    _directions(grads, descent, count)
    directions = grads if descent.rule == PLAIN else descent.scratch
    if descent.max_step:
        stride = rate * _length(directions, descent.moving)
        rate *= _shrinkage(stride, descent.max_step)
    return math.isfinite(norm + stride + _move(weights, directions, descent.moving, rate))


@pasted
def _cost(tape: Tape, descent: Descent, data: Any, rows: Any, same_rows: bool) -> float:
    cost: float = sweep(tape, data[0], data[1], rows, descent.memory[:0], True, same_rows)
    if descent.l1 or descent.l2:
        cost += _penalise(tape.weights, tape.grads, descent)
    for i in range(len(tape.dropouts)):
        tape.dropouts[i, 1] += len(rows) * tape.dropouts[i, 2]
    return cost


def _train(tape: Tape, descent: Descent, data: Any, stop: int, rate: float, losses: Any) -> None:
    _take_steps(_shuffle, _cost, _update, tape, descent, data, stop, rate, losses)


def _evaluate(tape: Tape, data: Any, order: Any, outputs: Any, backward: bool) -> float:
    return sweep(tape, data[0], data[1], order, outputs, backward, False)  # type: ignore[no-any-return]


train, evaluate = cached(_train), cached(_evaluate)


class NumbaTape:
    name = "numba"

    def __init__(self, program: Program, rows: int) -> None:
        self._tape, self.places = laid_out(program, rows)
        self.weights, self.grads = self._tape.weights, self._tape.grads
        self.counters = self._tape.dropouts[:, 1]

    def evaluate(self, data: Any, order: Any, outputs: Any, backward: bool) -> float:
        outputs = np.empty((0, 0)) if outputs is None else outputs
        return evaluate(self._tape, data, order, outputs, backward)  # type: ignore[no-any-return]

    def train(self, descent: Descent, data: Any, stop: int, rate: float, losses: Any) -> None:
        train(self._tape, descent, data, stop, rate, losses)

    def forget_bad_numbers(self) -> None:
        for array in (self._tape.values, self._tape.slopes):  # what is left gets multiplied by 0
            array[~np.isfinite(array)] = 0
