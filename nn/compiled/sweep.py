"""Runs a tape forward and backward over rows of data, a block of lanes at a time."""

from __future__ import annotations

import math
from typing import Any

from .rules import backward_run, compiled, forward_run
from .tape import DENSE, Tape, row_length
from .vectors import WIDTH, inlined, inner, multiply_add, transpose_square

_row_length = compiled(row_length)


def _add_up(numbers: Any) -> float:
    total = 0.0
    for i in range(len(numbers)):
        total += numbers[i]
    return total


add_up = inner(_add_up, fastmath={"reassoc"})


@inner
def all_finite(numbers: Any) -> bool:
    bad = 0
    for i in range(len(numbers)):
        bad += not abs(numbers[i]) < math.inf
    return bad == 0


@inner
def fill(numbers: Any, number: float) -> None:
    for i in range(len(numbers)):
        numbers[i] = number


@inner
def _gather(values: Any, lanes: int, table: Any, rows: Any, spare: int) -> None:
    """Put these rows' columns into the first slots. Spare lanes repeat the last row."""
    for lane in range(len(rows) + spare):
        row = table[rows[min(lane, len(rows) - 1)]]
        for column in range(len(row)):
            values[abs(column * lanes + lane)] = row[column]


@inlined
def _forward(tape: Tape, active: int) -> None:
    values, lanes = tape.values, tape.lanes
    for row in range(len(tape.code)):
        code, out, a, b, count, place, _ = _instruction(tape.code, row)
        if code == DENSE:
            stride = _row_length(b)
            for neuron in range(count):
                bias = tape.weights[place + count * stride + neuron]
                fill(values[(out + neuron) * lanes : (out + neuron + 1) * lanes], bias)
            matrix, shape = tape.weights[place:], (count, b, active)
            multiply_add(
                values[out * lanes :], matrix, values[a * lanes :], (lanes, stride, 1), shape
            )
            continue
        runs, length = (1, count * lanes) if active == lanes else (count, active)
        for i in range(runs):
            forward_run(
                code, length, values[(out + i) * lanes :], values[(a + i) * lanes :],
                values[(b + i) * lanes :],
            )  # fmt: skip


@inlined
def _backward(tape: Tape, active: int, rows: int) -> None:
    values, slopes, lanes = tape.values, tape.slopes, tape.lanes
    for row in range(len(tape.code) - 1, -1, -1):
        code, out, a, b, count, to_a, to_b = _instruction(tape.code, row)
        if code == DENSE:
            place, to_inputs, stride, deltas = to_a, to_b, _row_length(b), slopes[out * lanes :]
            if to_inputs:  # Wᵀ δ
                matrix = tape.weights[place:]
                multiply_add(
                    slopes[a * lanes :], matrix, deltas, (lanes, 1, stride), (b, count, active)
                )
            for column in range(0, b, WIDTH):
                for lane in range(0, rows, WIDTH):
                    square = values[(a + column) * lanes + lane :]
                    transpose_square(tape.scratch[lane * stride + column :], stride, square, lanes)
            # δ aᵀ. The padding gets numbers too, but nothing reads them.
            multiply_add(
                tape.grads[place:], deltas, tape.scratch, (stride, lanes, 1), (count, rows, b)
            )
            for neuron in range(count):
                delta = deltas[neuron * lanes : neuron * lanes + active]
                tape.grads[place + count * stride + neuron] += add_up(delta)
            continue
        runs, length = (1, count * lanes) if active == lanes else (count, active)
        for side in range(2):
            for i in range(runs if (to_b if side else to_a) else 0):
                here, first, second = (out + i) * lanes, (a + i) * lanes, (b + i) * lanes
                backward_run(
                    2 * code + side, length, values[here:], values[first:], values[second:],
                    slopes[here:], slopes[second if side else first :],
                )  # fmt: skip
    for i in range(len(tape.loads)):
        start = tape.loads[i, 0] * lanes
        tape.grads[tape.loads[i, 1]] += add_up(slopes[start : start + active])


@inner
def _instruction(code: Any, i: int) -> Any:
    return code[i, 0], code[i, 1], code[i, 2], code[i, 3], code[i, 4], code[i, 5], code[i, 6]


@inner
def sweep(tape: Tape, X: Any, y: Any, order: Any, outputs: Any, backward: bool) -> float:
    """The mean of the first result over the rows in `order`, or NaN if any value was not finite.

    With `backward`, its gradient goes to `tape.grads`. `outputs`, unless empty, gets the results.
    """
    values, lanes, mean = tape.values, tape.lanes, 0.0
    fill(tape.grads, 0.0)
    for i in range(len(tape.loads)):
        start = tape.loads[i, 0] * lanes
        fill(values[start : start + lanes], tape.weights[tape.loads[i, 1]])
    for first in range(0, len(order), lanes):
        rows = order[first : first + lanes]
        # Whole slots make one long loop, which is worth a few idle lanes but not many.
        active = lanes if 2 * len(rows) >= lanes else len(rows)
        _gather(values, lanes, X, rows, active - len(rows))
        _gather(values[X.shape[1] * lanes :], lanes, y, rows, active - len(rows))
        for i in range(len(tape.dropouts)):
            slot, ticket, draws = tape.dropouts[i, 0], tape.dropouts[i, 1], tape.dropouts[i, 2]
            for lane in range(active):
                values[slot * lanes + lane] = ticket + (first + min(lane, len(rows) - 1)) * draws
        _forward(tape, active)
        if not all_finite(values):
            return math.nan
        start = tape.results[0] * lanes
        mean += add_up(values[start : start + len(rows)]) / len(order)
        for lane in range(len(rows) if len(outputs) else 0):
            for i in range(len(tape.results)):
                outputs[first + lane, i] = values[tape.results[i] * lanes + lane]
        if backward:
            fill(tape.slopes, 0.0)
            fill(tape.slopes[start : start + len(rows)], 1 / len(order))
            _backward(tape, active, len(rows))
    return mean
