"""Which frames of a walkthrough ask a question in practice mode, and what each asks."""

from __future__ import annotations

from collections.abc import Sequence
from math import isfinite
from typing import Any

from autograd_core import Value, ops

from ..graph.record import Flow, Record
from ..marking.by_hand import Working, around
from ..marking.mistakes import general_hint, slips, worded, written_product
from ..marking.practice import question
from ..marking.tolerance import three_digits
from ..text.blocks import Frame
from ..text.digits import without_residue
from ..text.notation import rounded
from .array_practice import array_questions

_MOST_BY_HAND = 60
_PLAIN_SLOPES = ops.add, ops.sub, ops.total, ops.mul, ops.affine  # are read off, with no working


def ways_of_rounding(record: Record) -> Working:
    """A small graph may be worked on paper throughout. In a large one, a step starts on screen."""
    working = Working(record)
    if len(record.nodes) <= _MOST_BY_HAND:
        for node in record.nodes:
            working.values[node] = working.value(node)
        for node in reversed(record.nodes) if record.wrt is None else record.nodes:
            working.derivatives[node] = working.derivative(node)
    return working


def questions(
    record: Record, frames: Sequence[Frame], working: Working
) -> dict[int, dict[str, Any]]:
    """By frame, a question on the derivative that it completes."""
    return array_questions(record, frames, working) | {
        index: _question(record, frame.node, working)
        for index, frame in enumerate(frames)
        if len(frame.flows) == 1
        and frame.flows[0].taker is frame.node
        and frame.flows[0] is record.arriving[frame.node][-1]
        and isfinite(record.derivatives[frame.node])
    }


def _question(record: Record, node: Value, working: Working) -> dict[str, Any]:
    """A sum's earlier terms are done by now, and may lie outside the view."""
    *earlier, last = record.arriving[node]
    if earlier:
        so_far = earlier[-1].step.total
        product, shown = written_product(record, last), record.number(so_far)
        hint = worded("Work out @, and add it to the sum so far, @.", product, shown)
    else:
        so_far, hint = 0.0, general_hint(record, [last])
    by_hand = [*_from_screen(record, last, so_far, working), *working.derivatives.get(node, ())]
    right = around(record.derivatives[node], by_hand)
    terms = [(flow, flow.step.upstream, flow.step.local) for flow in record.terms(node)]
    name = record.derivative_name(node)
    return question(name, record.index[node], right, slips(record, terms), hint)


def _from_screen(record: Record, flow: Flow, so_far: float, working: Working) -> list[float]:
    """List what rounding can make of one step, for a student who starts from the picture."""

    def read(number: float) -> set[float]:
        return {number, rounded(number, record.digits), *three_digits(number)}

    step = flow.step
    slopes = read(step.local) if step.node.operation in _PLAIN_SLOPES else working.local(flow)
    known = {*read(step.upstream), *working.derivatives.get(flow.giver, ())}
    results = [upstream * slope for slope in slopes for upstream in known]
    if so_far:
        shares = read(min(results)) | read(max(results))
        results = [without_residue([before, share]) for before in read(so_far) for share in shares]
    return [*results, *three_digits(min(results)), *three_digits(max(results))]
