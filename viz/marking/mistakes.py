"""The usual slips in backprop: the number that each gives, and a hint for it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import isfinite
from typing import NamedTuple

from autograd_core import ops

from ..graph import formulas
from ..graph.record import Flow, Record
from ..text.notation import Math, joined, maths, sentence

# When two slips give the same number, the earlier kind is the likelier story.
KINDS = ("closed ReLU", "swapped operands", "missed path", "forgotten upstream", "wrong sign")
CLOSED_RELU, SWAPPED, MISSED_PATH, FORGOTTEN_UPSTREAM, WRONG_SIGN = KINDS


class Slip(NamedTuple):
    kind: str
    change: float  # to the derivative that the edge leads to
    hint: Math


def worded(template: str, *parts: Math) -> Math:
    """A sentence with a piece of maths in place of each @."""
    first, *rest = template.split("@")
    return sentence(first, *(piece for pair in zip(parts, rest, strict=True) for piece in pair))


def slips(record: Record, terms: Sequence[tuple[Flow, float, float]]) -> Iterator[Slip]:
    """The ways to get one node's derivative wrong. A term is (edge, known derivative, local)."""
    whole, factor = sum(known * local for _, known, local in terms), "upstream"
    reaches = "@ also reaches the output"
    if record.wrt is not None:
        factor, reaches = "incoming", "the change also reaches @"
    for flow, known, local in terms:
        node, operand, right = flow.step.node, flow.step.input, known * local
        giver, taker = record.names[flow.giver], record.names[flow.taker]
        user, used = record.names[node], record.names[operand]
        slope, above = record.local_name(flow), record.derivative_name(flow.giver)
        found = []  # Each has its kind, the wrong contribution, and a hint with its parts.
        if node.operation is ops.relu and not local:
            hint = "The ReLU at @ is closed, as @ is not above 0: nothing gets through."
            found.append((CLOSED_RELU, known, hint, [user, used]))
        if node.operation is ops.mul:
            own = node.numbers[node.operands.index(operand)]
            hint = "The operands of the product @ are swapped: @ is the other factor."
            found.append((SWAPPED, known * own, hint, [user, slope]))
        if len(terms) > 1:
            hint = f"A path is missed: {reaches} through @, so add that."
            found.append((MISSED_PATH, 0.0, hint, [taker, giver]))
            hint = "The sign is wrong on the path between @ and @: check @."
            found.append((WRONG_SIGN, -right, hint, [used, user, slope]))
        if len(terms) > 2:
            hint = f"Paths are missed: @ has {len(terms)}, not just the one through @."
            found.append((MISSED_PATH, 2 * right - whole, hint, [taker, giver]))
        hint = f"The {factor} factor is forgotten: multiply @ by @."
        found.append((FORGOTTEN_UPSTREAM, local, hint, [slope, above]))
        for kind, wrong, hint, parts in found:
            if isfinite(wrong - right) and wrong != right:
                yield Slip(kind, wrong - right, worded(hint, *parts))
    if whole and isfinite(whole):
        name = record.derivative_name(flow.taker)
        yield Slip(WRONG_SIGN, -2 * whole, worded("The sign is wrong in @.", name))
    if len(terms) > 1 and (change := sum(local for _, _, local in terms) - whole):
        hint = f"The {factor} factors are forgotten: each path needs its own."
        yield Slip(FORGOTTEN_UPSTREAM, change, sentence(hint))


def written_product(record: Record, flow: Flow) -> Math:
    return maths("@ × @", record.derivative_name(flow.giver), record.local_name(flow))


def general_hint(record: Record, terms: Sequence[Flow]) -> Math:
    """What to say about an answer that no one slip explains."""
    if not terms:
        return sentence("An output's own gradient is 1.")
    if len(terms) == 1 and terms[0].giver in (record.output, record.wrt):
        node, operand = terms[0].step[:2]
        source = formulas.formula(record, node)
        assert source
        return worded("Differentiate @ with respect to @.", source, record.names[operand])
    return worded("Work out @.", joined(" + ", [written_product(record, f) for f in terms], 4))
