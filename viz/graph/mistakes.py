"""The usual slips in backprop, and how an answer is told from them. `answers.js` does the same."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from math import isclose, isfinite
from typing import NamedTuple

from autograd_core import ops

from . import formulas
from .by_hand import to_three_digits
from .record import Flow, Record

# When two slips give the same number, the earlier kind is the likelier story.
KINDS = ("closed ReLU", "swapped operands", "missed path", "forgotten upstream", "wrong sign")
CLOSED_RELU, SWAPPED, MISSED_PATH, FORGOTTEN_UPSTREAM, WRONG_SIGN = KINDS


class Slip(NamedTuple):
    kind: str
    change: float  # to the derivative that the edge leads to
    hint: str


def tolerance(exact: float) -> float:
    """How far off an answer may be: 1%, or two decimals if those hold a digit.

    A short number needs no rounding, so it gets much less.
    """
    return _tolerance(abs(exact))


@lru_cache(maxsize=4096)
def _tolerance(size: float) -> float:
    if not size:
        return 1e-8  # a calculator's sin(3.141592654)
    if size < 1000 and isclose(size, round(size, 1), rel_tol=1e-12):
        return min(0.02, 0.02 * size)
    return max(0.01 * size, min(0.005, 0.15 * size)) * (1 + 1e-9)


@lru_cache(maxsize=4096)
def roundings(exact: float) -> frozenset[float]:
    """The ways to write a number that are right beyond doubt."""
    if not isfinite(exact):
        return frozenset()
    found = [exact, to_three_digits(exact, True), to_three_digits(exact, False)]
    for number in {round(exact * (1 - 1e-12), 2), round(exact * (1 + 1e-12), 2)}:
        if abs(number - exact) <= tolerance(exact):
            found.append(number)
    return frozenset(found)


def is_among(given: float, numbers: Iterable[float]) -> bool:
    return any(isclose(given, number, rel_tol=1e-9) for number in numbers)


def is_near(given: float, number: float) -> bool:
    """Within tolerance of it. Three digits of a longer number always are."""
    return abs(given - number) <= tolerance(number) or is_among(given, roundings(number))


def is_right(given: float, right: Sequence[float], wrong: Iterable[float] = ()) -> bool:
    """`right` has the exact number, then the rounded workings. `wrong` has the slips' numbers.

    A rounding of a right number beats every slip. A looser answer must be nearer than any slip.
    """
    if is_among(given, (rounding for number in right for rounding in roundings(number))):
        return True
    off = [abs(given - number) for number in right if is_near(given, number)]
    return bool(off) and not any(
        is_near(given, number) and abs(given - number) < min(off) * (1 - 1e-9) for number in wrong
    )


def slips(record: Record, terms: Sequence[tuple[Flow, float, float]]) -> Iterator[Slip]:
    """The ways to get one node's derivative wrong. A term is (edge, known derivative, local)."""
    whole = sum(known * local for _, known, local in terms)
    for flow, known, local in terms:
        node, operand, right = flow.step.node, flow.step.input, known * local
        giver, taker = record.names[flow.giver].text, record.names[flow.taker].text
        user, used = record.names[node].text, record.names[operand].text
        slope, above = record.local_name(flow).text, record.derivative_name(flow.giver).text
        found = []
        if node.operation is ops.relu and not local:
            hint = f"The ReLU at {user} is closed, as {used} is not above 0: nothing gets through."
            found.append((CLOSED_RELU, known, hint))
        if node.operation is ops.mul:
            own = node.numbers[node.operands.index(operand)]
            hint = f"The operands of the product {user} are swapped: {slope} is the other factor."
            found.append((SWAPPED, known * own, hint))
        if len(terms) > 1:
            reaches = (
                f"{taker} also reaches the output"
                if record.wrt is None
                else f"the change also reaches {taker}"
            )
            hint = f"A path is missed: {reaches} through {giver}, so add that."
            found.append((MISSED_PATH, 0.0, hint))
            hint = f"The sign is wrong on the path between {used} and {user}: check {slope}."
            found.append((WRONG_SIGN, -right, hint))
        if len(terms) > 2:
            hint = f"Paths are missed: {taker} has {len(terms)}, not just the one through {giver}."
            found.append((MISSED_PATH, 2 * right - whole, hint))
        factor = "upstream" if record.wrt is None else "incoming"
        hint = f"The {factor} factor is forgotten: multiply {slope} by {above}."
        found.append((FORGOTTEN_UPSTREAM, local, hint))
        for kind, wrong, hint in found:
            if isfinite(wrong - right) and wrong != right:
                yield Slip(kind, wrong - right, hint)
    if whole and isfinite(whole):
        name = record.derivative_name(flow.taker).text
        yield Slip(WRONG_SIGN, -2 * whole, f"The sign is wrong in {name}.")
    if len(terms) > 1 and (change := sum(local for _, _, local in terms) - whole):
        hint = f"The {factor} factors are forgotten: each path needs its own."
        yield Slip(FORGOTTEN_UPSTREAM, change, hint)


def written_product(record: Record, flow: Flow) -> str:
    return f"{record.derivative_name(flow.giver).text} × {record.local_name(flow).text}"


def general_hint(record: Record, terms: Sequence[Flow]) -> str:
    """What to say about an answer that no one slip explains."""
    products = [written_product(record, flow) for flow in terms]
    if len(terms) == 1 and terms[0].giver in (record.output, record.wrt):
        step = terms[0].step
        source = formulas.formula(record, step.node)
        assert source
        return f"Differentiate {source.text} with respect to {record.names[step.input].text}."
    return f"Work out {' + '.join(products[:4])}{' + …' * (len(products) > 4)}."
