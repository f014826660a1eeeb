"""A sweep runs a tape forward and backward over rows of data, a block of lanes at a time.

Vectors run across the lanes. A tape of one lane has its slots side by side, and there they run
along a layer's inputs instead.
"""

from __future__ import annotations

import math
from typing import Any

from .rules import backward_run, compiled, forward_run
from .tape import ADDS, DENSE, Tape, padded, row_length
from .vectors import at, dot_rows, inlined, multiply, pasted, summing

_padded, _row_length = compiled(padded), compiled(row_length)


@summing
def add_up(numbers: Any, count: int) -> float:
    total = 0.0
    for i in range(count):
        total += numbers[i]
    return total


@inlined
def fill(numbers: Any, count: int, number: float) -> None:
    for i in range(count):
        numbers[i] = number


@inlined
def _gather(slots: Any, lanes: int, table: Any, rows: Any, active: int) -> None:
    """Put these rows' columns into the slots. Spare lanes repeat the last row."""
    for lane in range(active):
        row = at(table, rows[min(lane, len(rows) - 1)] * table.shape[1])
        for column in range(table.shape[1]):
            slots[column * lanes + lane] = row[column]


@inlined
def _instruction(code: Any, row: int) -> Any:
    fields = at(code, row * code.shape[1])
    return fields[0], fields[1], fields[2], fields[3], fields[4], fields[5], fields[6], fields[7]


@pasted
def _forward(tape: Tape, active: int) -> None:
    values, lanes = tape.values, tape.lanes
    for row in range(len(tape.code)):
        code, out, a, b, count, _, _, place = _instruction(tape.code, row)
        if code == DENSE:
            stride, z, x = _row_length(b), at(values, out * lanes), at(values, a * lanes)
            W, bias = at(tape.weights, place), at(tape.weights, place + count * stride)
            adds = lanes == 1  # Numba would compile a product again for each literal
            if lanes > 1:
                multiply((z, lanes), (W, stride, 1), (x, lanes), (count, b, active), adds, bias)
            else:
                for neuron in range(count):
                    z[neuron] = bias[neuron]
                dot_rows((z, 0), (x, 0), (W, stride), (1, _padded(b), count), adds)
            continue
        runs, length = (1, count * lanes) if active == lanes else (count, active)
        for i in range(runs):
            here, first, second = (out + i) * lanes, (a + i) * lanes, (b + i) * lanes
            forward_run(code, length, at(values, here), at(values, first), at(values, second))


@pasted
def _backward_dense(tape: Tape, row: int, active: int, is_later_block: bool) -> None:
    """The inputs get Wᵀδ, the weights δxᵀ, and the biases δ."""
    _, out, a, inputs, count, to_x, to_weights, place = _instruction(tape.code, row)
    lanes, stride, adds = tape.lanes, _row_length(inputs), is_later_block or to_weights == ADDS
    x, dx = (at(tape.values, a * lanes), lanes), (at(tape.slopes, a * lanes), lanes)
    W, dW = at(tape.weights, place), (at(tape.grads, place), stride)
    delta, db = at(tape.slopes, out * lanes), at(tape.grads, place + count * stride)
    if lanes > 1:
        if to_x:
            shape = inputs, count, active
            multiply(dx, (W, 1, stride), (delta, lanes), shape, to_x == ADDS, None)
        dot_rows(dW, (delta, lanes), x, (count, active, inputs), adds)
        dot_rows((db, 0), (at(tape.ones, 0), 0), (delta, lanes), (1, active, count), adds)
    else:
        if to_x:  # The padding is 0, so adding does no harm to the slots after the inputs.
            multiply(dx, (delta, 0, 1), (W, stride), (1, count, _padded(inputs)), to_x > 0, None)
        multiply(dW, (delta, 1, 0), x, (count, 1, _padded(inputs)), adds, None)
        for neuron in range(count):
            db[neuron] = delta[neuron] + (db[neuron] if adds else 0.0)


@pasted
def _backward(tape: Tape, active: int, is_later_block: bool) -> None:
    values, slopes, lanes = tape.values, tape.slopes, tape.lanes
    for row in range(len(tape.code) - 1, -1, -1):
        code, out, a, b, count, to_a, to_b, _ = _instruction(tape.code, row)
        if code == DENSE:
            _backward_dense(tape, row, active, is_later_block)
            continue
        runs, length = (1, count * lanes) if active == lanes else (count, active)
        for side in range(2):
            operand, how = (b, to_b) if side else (a, to_a)
            for i in range(runs if how else 0):
                here, first, second = (out + i) * lanes, (a + i) * lanes, (b + i) * lanes
                backward_run(
                    2 * code + side, length, at(values, here), at(values, first),
                    at(values, second), at(slopes, here), at(slopes, (operand + i) * lanes),
                    1.0 if how == ADDS else 0.0,
                )  # fmt: skip


@pasted
def sweep(
    tape: Tape, X: Any, y: Any, order: Any, outputs: Any, backward: bool, same_rows: bool
) -> float:
    """Return the mean of the first result over the rows in `order`, or NaN if any value was not
    finite.

    With `backward`, its gradient goes to `tape.grads`. `outputs`, unless empty, gets the results.
    `same_rows` says that the last sweep had these rows too.
    """
    values, lanes, mean, result = tape.values, tape.lanes, 0.0, tape.results[0] * tape.lanes
    fill(at(tape.grads, tape.in_matrices), len(tape.grads) - tape.in_matrices, 0.0)
    for i in range(len(tape.copies)):
        tape.weights[tape.copies[i, 0]] = tape.weights[tape.copies[i, 1]]
    first = 0
    while first < len(order):
        rows = order[first : first + lanes]
        # Whole slots make one long loop, which is worth a few idle lanes but not many.
        active = lanes if 4 * len(rows) >= 3 * lanes else _padded(len(rows))
        if len(order) > lanes or not same_rows:
            _gather(at(values, 0), lanes, X, rows, active)
            _gather(at(values, X.shape[1] * lanes), lanes, y, rows, active)
        for i in range(len(tape.dropouts)):
            slot, counter, draws = tape.dropouts[i, 0], tape.dropouts[i, 1], tape.dropouts[i, 2]
            for lane in range(active):
                values[slot * lanes + lane] = counter + (first + min(lane, len(rows) - 1)) * draws
        _forward(tape, active)
        for i in range(len(tape.checked)):
            start, stop = tape.checked[i, 0] * lanes, tape.checked[i, 1] * lanes
            if not math.isfinite(add_up(at(values, start), stop - start)):
                return math.nan
        mean += add_up(at(values, result), len(rows)) / len(order)
        for lane in range(len(rows) if len(outputs) else 0):
            for i in range(len(tape.results)):
                outputs[first + lane, i] = values[tape.results[i] * lanes + lane]
        if backward:
            fill(at(tape.slopes, 0), len(tape.slopes) if tape.needs_clearing else 0, 0.0)
            for lane in range(active):
                at(tape.slopes, result)[lane] = 1 / len(order) if lane < len(rows) else 0.0
            _backward(tape, active, first > 0)
        first += lanes
    for i in range(len(tape.copies) if backward else 0):
        tape.grads[tape.copies[i, 1]] += tape.grads[tape.copies[i, 0]]
    return mean
