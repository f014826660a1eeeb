"""What the player asks in practice mode. Every answer and hint is worked out here."""

from __future__ import annotations

from collections.abc import Sequence
from math import isfinite
from typing import Any

from autograd_core import Value

from ..formats.web import lettered, typeset
from ..text.blocks import Frame
from .by_hand import Working, habits_that_matter, rounded_derivatives, to_three_digits
from .mistakes import KINDS, general_hint, roundings, slips, tolerance, written_product
from .record import Record

_MOST_HINTS, _MOST_FOR_ALL_HABITS = 24, 60


def ways_of_rounding(record: Record) -> dict[Value, set[float]]:
    habits = habits_that_matter(record)
    is_small = len(record.nodes) <= _MOST_FOR_ALL_HABITS
    return rounded_derivatives(record, habits if is_small else habits[:1])


def questions(
    record: Record, frames: Sequence[Frame], rounded: dict[Value, set[float]]
) -> dict[int, dict[str, Any]]:
    """By frame, the derivative that it completes, with its right answers and its likely slips."""
    exact, asked = Working(record), {}
    for index, frame in enumerate(frames):
        if len(frame.flows) != 1 or frame.flows[0].taker is not frame.node:
            continue
        if frame.flows[0] is not record.arriving[frame.node][-1]:
            continue
        node = frame.flows[0].taker
        answer = record.derivatives[node]
        if not isfinite(answer):
            continue
        right = sorted({answer, *filter(isfinite, rounded[node])})
        found = sorted(slips(record, exact.terms(node)), key=lambda slip: KINDS.index(slip.kind))
        wrong = [(answer + slip.change, slip) for slip in found[:_MOST_HINTS]]
        asked[index] = {
            "written": typeset(record.derivative_name(node).tree),
            "node": record.index[node],
            "sure": sorted({rounding for number in right for rounding in roundings(number)}),
            "right": list(map(_with_tolerance, right)),
            "slips": [
                (*_with_tolerance(n), s.kind, lettered(s.hint)) for n, s in wrong if isfinite(n)
            ],
            "otherwise": lettered(_next_move(record, node)),
        }
    return asked


def _next_move(record: Record, node: Value) -> str:
    """A sum's earlier terms are done by now, and may lie outside the view."""
    *earlier, last = record.arriving[node]
    if not earlier:
        return general_hint(record, [last])
    so_far = record.number(earlier[-1].step.total).text
    return f"Work out {written_product(record, last)}, and add it to the sum so far, {so_far}."


def _with_tolerance(number: float) -> tuple[float, float]:
    reach = tolerance(number)
    if abs(number) >= 100:  # 123.4 is short, and has more than three digits all the same
        reach = max(reach, abs(to_three_digits(number) - number))
    return number, reach * (1 + 1e-6)
