"""The usual slips in backprop, each with the number that it leads to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import isclose, isfinite
from typing import NamedTuple

from autograd_core import ops

from .record import Flow, Record

# When two slips give the same number, the earlier kind is the likelier story.
KINDS = ("closed ReLU", "swapped operands", "missed path", "forgotten upstream", "wrong sign")


class Slip(NamedTuple):
    kind: str
    change: float  # to the gradient that the edge leads to
    hint: str


def tolerance(exact: float) -> float:
    """How far off an answer may be: 1%, or two decimals if those hold a digit.

    A short number needs no rounding, so it gets much less.
    """
    size = abs(exact)
    if size < 1e-15:  # 0, but for the engine's own rounding
        return 1e-15
    if size < 1000 and isclose(exact, round(exact, 1), rel_tol=1e-12):
        return min(0.02, 0.02 * size)
    return max(0.01 * size, min(0.005, 0.15 * size)) * (1 + 1e-9)


def slips(record: Record, terms: Sequence[tuple[Flow, float, float]]) -> Iterator[Slip]:
    """The ways to get one node's gradient wrong. A term is (edge, upstream, local)."""
    whole = sum(upstream * local for _, upstream, local in terms)
    for flow, upstream, local in terms:
        node, right = flow.step.node, upstream * local
        user, used = record.names[node].text, record.names[flow.taker].text
        slope, above = record.local_name(flow).text, record.derivative_name(node).text
        found = []
        if node._op is ops.relu and not local:
            hint = (
                f"The ReLU at {user} is closed, as {used} is not above 0: no gradient gets through."
            )
            found.append((KINDS[0], upstream, hint))
        if node._op is ops.mul:
            own = node.numbers[node.operands.index(flow.taker)]
            hint = f"The operands of the product {user} are swapped: {slope} is the other factor."
            found.append((KINDS[1], upstream * own, hint))
        if len(terms) > 1:
            hint = f"A path is missed: {used} also reaches the output through {user}, so add that."
            found.append((KINDS[2], 0.0, hint))
            hint = f"The sign is wrong on the path from {used} through {user}: check {slope}."
            found.append((KINDS[4], -right, hint))
        if len(terms) > 2:
            hint = f"Paths are missed: {used} has {len(terms)}, not just the one through {user}."
            found.append((KINDS[2], 2 * right - whole, hint))
        hint = f"The upstream factor is forgotten: multiply {slope} by {above}."
        found.append((KINDS[3], local, hint))
        for kind, wrong, hint in found:
            if isfinite(wrong - right) and wrong != right:
                yield Slip(kind, wrong - right, hint)
    if whole and isfinite(whole):
        yield Slip(KINDS[4], -2 * whole, f"The sign is wrong in the gradient of {used}.")
    if len(terms) > 1 and (change := sum(local for _, _, local in terms) - whole):
        yield Slip(KINDS[3], change, "The upstream factors are forgotten: each path needs its own.")


def general_hint(record: Record, terms: Sequence[Flow]) -> str:
    """What to say about an answer that no one slip explains."""
    products = [
        f"{record.derivative_name(f.giver).text} × {record.local_name(f).text}" for f in terms
    ]
    return f"Work out {' + '.join(products[:4])}{' + …' * (len(products) > 4)}."
