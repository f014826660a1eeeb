"""NumPy's back end runs this training loop as it stands, and Numba's compiles it."""

from __future__ import annotations

from typing import Any, NamedTuple

from autograd_core import ops

from ..support.updates import exploded

PLAIN, MOMENTUM, ADAM = range(3)
_sign = ops.absolute.partials[0]


class Descent(NamedTuple):
    """This holds a Job's settings, where a limit of 0 is none, and the optimizer's arrays."""

    batch_size: int
    shuffle_counter: int
    rule: int
    settings: tuple[float, ...]
    l1: float
    l2: float
    clip_norm: float
    max_step: float
    penalised: Any  # True at each place that the penalties cover
    moving: Any  # True at each place that the optimizer may change
    memory: Any  # `first` and `second`
    scratch: Any
    counts: Any  # the step, the optimizer's own count, and the epoch that `order` is shuffled for
    tally: Any  # the first cost, and the running sum for this epoch's loss
    order: Any  # of the rows


def penalty(weight: float, l1: float, l2: float) -> tuple[float, float]:
    """Return one weight's cost and its slope."""
    cost, slope = l2 * weight * weight, 2 * l2 * weight
    if l1:
        return cost + l1 * abs(weight), slope + l1 * _sign(abs(weight), weight)
    return cost, slope


def take_steps(
    shuffle: Any,
    cost_of: Any,
    update: Any,
    tape: Any,
    descent: Descent,
    data: Any,
    stop: int,
    rate: float,
    losses: Any,
) -> None:
    """Take steps up to `stop`, or until one is spoilt by a bad number.

    The three functions are the back end's. `losses` starts at the epoch under way.
    """
    counts, tally, order, size = descent.counts, descent.tally, descent.order, descent.batch_size
    start, count, first_cost, total = int(counts[0]), float(counts[1]), tally[0], tally[1]
    batches = -(-len(order) // size)
    first_epoch = start // batches
    for step in range(start, stop):
        epoch, batch = divmod(step, batches)
        if batches > 1 and counts[2] != epoch:
            shuffle(order, descent.shuffle_counter + epoch * len(order))
            counts[2] = epoch
        rows = order[batch * size : (batch + 1) * size]
        cost = cost_of(tape, descent, data, rows, batches == 1 and step > start)
        first_cost = first_cost if step else cost
        count += 1
        if exploded(cost, first_cost) or not update(tape, descent, count, rate):
            stop = step
            break
        total += cost * len(rows)
        if batch == batches - 1:
            losses[epoch - first_epoch], total = total / len(order), 0.0
    counts[0], counts[1] = stop, counts[1] + stop - start
    tally[0], tally[1] = first_cost, total
