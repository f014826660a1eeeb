"""The compiled training loop, and its cache on disk."""

from __future__ import annotations

import math
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from numba import njit

import autograd_core
from autograd_core import ops

from ..job import exploded
from ..optimizers import SGD, Adam, shrinkage
from ..randomness import shuffle
from .rules import compiled
from .sweep import add_up, all_finite, sweep
from .tape import Tape
from .vectors import OPTIONS, inner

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
    change: Any
    tally: Any  # the first cost, and the running sum for this epoch's loss


@inner
def _length(vector: Any, squares: Any) -> float:
    for i in range(len(vector)):
        squares[i] = vector[i] * vector[i]
    return math.sqrt(add_up(squares))


@inner
def _penalise(tape: Tape, descent: Descent) -> float:
    """Add the penalties' gradient to the loss's, and return their cost."""
    weights, grads, l1, l2, costs = tape.weights, tape.grads, descent.l1, descent.l2, descent.change
    for i in range(len(weights)):
        weight = weights[i] * descent.penalised[i]
        costs[i] = l1 * _abs(weight) + l2 * weight * weight
        grads[i] += l1 * _abs_slope(_abs(weight), weight) + l2 * 2 * weight
    return add_up(costs)  # type: ignore[no-any-return]


@inner
def _update(tape: Tape, descent: Descent, step: int, rate: float) -> bool:
    """Do what `Optimizer.step` does, or change nothing and return False on a bad number."""
    weights, grads, moving, change = tape.weights, tape.grads, descent.moving, descent.change
    old, new = descent.memory[step % 2], descent.memory[1 - step % 2]
    first, second, next_first, next_second = old[0], old[1], new[0], new[1]
    settings, count, clip, length = descent.settings, step + 1.0, 1.0, 0.0
    if descent.clip_norm:
        for i in range(len(grads)):
            grads[i] = grads[i] if moving[i] else 0.0
        length = _length(grads, change)
        clip = _shrinkage(length, descent.clip_norm)
        for i in range(len(grads)):
            grads[i] *= clip
    if descent.rule == 0:
        for i in range(len(grads)):
            grad = grads[i] if moving[i] else 0.0
            change[i], next_first[i], _ = _sgd(grad, first[i], 0.0, count, settings)
    else:
        for i in range(len(grads)):
            grad = grads[i] if moving[i] else 0.0
            change[i], next_first[i], next_second[i] = _adam(
                grad, first[i], second[i], count, settings
            )
        if not all_finite(next_second):
            return False
    if descent.max_step:
        stride = rate * _length(change, tape.scratch[: len(change)])
        length += stride
        rate *= _shrinkage(stride, descent.max_step)
    for i in range(len(change)):
        change[i] = weights[i] - rate * change[i]
    if not (math.isfinite(length) and all_finite(change)):
        return False
    for i in range(len(change)):
        weights[i] = change[i]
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


def _cached(function: Any) -> Any:
    # Numba notices edits to this file alone. The name of its cache file makes it notice the rest.
    folders = Path(autograd_core.__file__).parent, Path(__file__).parents[1]
    sources = sorted(path for folder in folders for path in folder.rglob("*.py"))
    function.__qualname__ += sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:12]
    try:
        return njit(cache=True, **OPTIONS)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return njit(**OPTIONS)(function)


train, evaluate = _cached(_train), _cached(_evaluate)
