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
from .vectors import inlined, inner

RULES = (SGD.rule, Adam.rule)
_sgd, _adam, _shuffle, _shrinkage, _exploded = map(compiled, (*RULES, shuffle, shrinkage, exploded))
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
    penalised: Any  # 1.0 at each place that the penalties cover
    moving: Any  # 1.0 at each place that the optimizer may change
    memory: Any  # [step % 2] holds `first` and `second`, so that a failed step spoils nothing
    proposal: Any
    tally: Any  # the first cost, and the running sum for this epoch's loss


def _sum_of_squares(vector: Any, mask: Any) -> float:
    total = 0.0
    for i in range(len(vector)):
        total += vector[i] * vector[i] if mask[i] else 0.0
    return total


sum_of_squares = inner(_sum_of_squares, fastmath={"reassoc"})


@inner
def _penalise(tape: Tape, descent: Descent) -> float:
    """Add the penalties' gradient to the loss's, and return their cost."""
    weights, grads, l1, l2, costs = (
        tape.weights,
        tape.grads,
        descent.l1,
        descent.l2,
        descent.proposal,
    )
    for i in range(len(weights)):
        weight = weights[i] * descent.penalised[i]
        costs[i] = l1 * _abs(weight) + l2 * weight * weight
        grads[i] += l1 * _abs_slope(_abs(weight), weight) + l2 * 2 * weight
    return add_up(costs)  # type: ignore[no-any-return]


@inlined
def _propose(
    tape: Tape, descent: Descent, step: int, clip: float, keep: float, rate: float
) -> bool:
    """Put keep · θ − rate · direction in `descent.proposal`, and say whether all is finite."""
    weights, grads, moving, proposal = tape.weights, tape.grads, descent.moving, descent.proposal
    old, new = descent.memory[step % 2], descent.memory[1 - step % 2]
    first, second, next_first, next_second = old[0], old[1], new[0], new[1]
    settings, count, bad = descent.settings, step + 1.0, 0
    if descent.rule == 0:
        for i in range(len(grads)):
            grad = clip * grads[i] if moving[i] else 0.0
            direction, next_first[i], _ = _sgd(grad, first[i], 0.0, count, settings)
            proposal[i] = moved = keep * weights[i] - rate * direction
            bad += not abs(moved) < math.inf
    else:
        for i in range(len(grads)):
            grad = clip * grads[i] if moving[i] else 0.0
            direction, next_first[i], square = _adam(grad, first[i], second[i], count, settings)
            proposal[i] = moved = keep * weights[i] - rate * direction
            next_second[i] = square
            bad += not abs(moved) + square < math.inf
    return bad == 0


@inlined
def _update(tape: Tape, descent: Descent, step: int, rate: float) -> bool:
    """Do what `Optimizer.step` does, or change nothing and return False on a bad number."""
    clip, lengths, weights, grads = 1.0, 0.0, tape.weights, tape.grads
    if descent.clip_norm:
        lengths = math.sqrt(sum_of_squares(grads, descent.moving))
        clip = _shrinkage(lengths, descent.clip_norm)
    if descent.max_step:
        _propose(tape, descent, step, clip, 0.0, rate)
        stride = math.sqrt(sum_of_squares(descent.proposal, descent.moving))
        lengths, rate = lengths + stride, rate * _shrinkage(stride, descent.max_step)
    if not (_propose(tape, descent, step, clip, 1.0, rate) and math.isfinite(lengths)):
        return False
    for i in range(len(weights)):
        weights[i] = descent.proposal[i]
    for i in range(len(grads) if clip < 1 else 0):
        grads[i] *= clip
    return True


def _train(
    tape: Tape, descent: Descent, X: Any, y: Any, order: Any, counts: Any, rates: Any, losses: Any
) -> None:
    """Take steps from counts[0] up to counts[1], or until one meets a bad number.

    counts[2] is the optimizer's own count. `rates` and `losses` start at the epoch under way.
    """
    batches = -(-len(order) // descent.batch_size)
    first_epoch, tally = counts[0] // batches, descent.tally
    while counts[0] < counts[1]:
        epoch, batch = divmod(counts[0], batches)
        if batches > 1 and counts[3] != epoch:
            _shuffle(order, descent.shuffle_ticket + epoch * len(order))
            counts[3] = epoch
        rows = order[batch * descent.batch_size : (batch + 1) * descent.batch_size]
        cost = sweep(tape, X, y, rows, descent.memory[0, :0], True)
        if descent.l1 or descent.l2:
            cost += _penalise(tape, descent)
        tally[0] = tally[0] if counts[0] else cost
        if _exploded(cost, tally[0]) or not _update(
            tape, descent, counts[2], rates[epoch - first_epoch]
        ):
            return
        for i in range(len(tape.dropouts)):
            tape.dropouts[i, 1] += len(rows) * tape.dropouts[i, 2]
        counts[0] += 1
        counts[2] += 1
        tally[1] += cost * len(rows)
        if batch == batches - 1:
            losses[epoch - first_epoch], tally[1] = tally[1] / len(order), 0.0


def _evaluate(tape: Tape, X: Any, y: Any, order: Any, outputs: Any, backward: bool) -> float:
    return sweep(tape, X, y, order, outputs, backward)  # type: ignore[no-any-return]


train, evaluate = cached(_train), cached(_evaluate)
