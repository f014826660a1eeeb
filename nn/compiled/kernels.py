"""The compiled training loop."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from autograd_core import ops

from ..optimizers import SGD, Adam, exploded, shrinkage
from ..randomness import shuffle
from .caching import cached
from .rules import compiled
from .sweep import add_up, sweep
from .tape import Tape
from .vectors import inlined, summing

PLAIN, MOMENTUM, ADAM = range(3)
_sgd, _adam = compiled(SGD.rule), compiled(Adam.rule)
_shuffle, _shrinkage, _exploded = map(compiled, (shuffle, shrinkage, exploded))
_abs, _abs_slope = compiled(ops.absolute.forward), compiled(ops.absolute.partials[0])


class Descent(NamedTuple):
    """A Job's settings, and the optimizer's arrays by place. A limit of 0 is no limit."""

    batch_size: int
    shuffle_ticket: int
    rule: int
    settings: tuple[float, float, float]
    l1: float
    l2: float
    clip_norm: float
    max_step: float
    penalised: Any  # True at each place that the penalties cover
    moving: Any  # True at each place that the optimizer may change
    memory: Any  # `first` and `second`
    scratch: Any
    tally: Any  # the first cost, and the running sum for this epoch's loss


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
        weight = weights[i] * descent.penalised[i]
        costs[i] = l1 * _abs(weight) + l2 * weight * weight
        grads[i] += l1 * _abs_slope(_abs(weight), weight) + l2 * 2 * weight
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
    """Returns the sum of the new weights, which is finite only if they all are."""
    total = 0.0
    for i in range(len(weights)):
        change = rate * directions[i]
        weights[i] = moved = weights[i] - (change if moving[i] else 0.0)
        total += moved
    return total


@inlined
def _update(weights: Any, grads: Any, descent: Descent, step: int, rate: float) -> bool:
    """Do what `Optimizer.step` does, and say whether all stayed finite."""
    norm = stride = 0.0
    if descent.clip_norm:
        norm = _length(grads, descent.moving)
        factor = _shrinkage(norm, descent.clip_norm)
        for i in range(len(grads)):
            grads[i] *= factor
    _directions(grads, descent, step + 1.0)
    directions = grads if descent.rule == PLAIN else descent.scratch
    if descent.max_step:
        stride = rate * _length(directions, descent.moving)
        rate *= _shrinkage(stride, descent.max_step)
    return math.isfinite(norm + stride + _move(weights, directions, descent.moving, rate))


def _train(
    tape: Tape, descent: Descent, X: Any, y: Any, order: Any, counts: Any, rates: Any, losses: Any
) -> None:
    """Take steps from counts[0] up to counts[1], or until one is spoilt by a bad number.

    counts[2] is the optimizer's own count. `rates` and `losses` start at the epoch under way.
    """
    batches = -(-len(order) // descent.batch_size)
    weights, grads, tally, same_rows = tape.weights, tape.grads, descent.tally, False
    first_epoch, batch = divmod(counts[0], batches)
    epoch = first_epoch
    while counts[0] < counts[1]:
        if batches > 1 and counts[3] != epoch:
            _shuffle(order, descent.shuffle_ticket + epoch * len(order))
            counts[3] = epoch
        rows = order[batch * descent.batch_size : (batch + 1) * descent.batch_size]
        cost = sweep(tape, X, y, rows, descent.memory[:0], True, same_rows)
        if descent.l1 or descent.l2:
            cost += _penalise(weights, grads, descent)
        tally[0] = tally[0] if counts[0] else cost
        rate = rates[epoch - first_epoch]
        if _exploded(cost, tally[0]) or not _update(weights, grads, descent, counts[2], rate):
            return
        for i in range(len(tape.dropouts)):
            tape.dropouts[i, 1] += len(rows) * tape.dropouts[i, 2]
        counts[0] += 1
        counts[2] += 1
        tally[1] += cost * len(rows)
        batch, same_rows = batch + 1, batches == 1
        if batch == batches:
            losses[epoch - first_epoch], tally[1] = tally[1] / len(order), 0.0
            epoch, batch = epoch + 1, 0


def _evaluate(tape: Tape, X: Any, y: Any, order: Any, outputs: Any, backward: bool) -> float:
    return sweep(tape, X, y, order, outputs, backward, False)  # type: ignore[no-any-return]


train, evaluate = cached(_train), cached(_evaluate)
