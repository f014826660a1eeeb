"""What each blank is worth, and what a sheet of answers earns. Points go to arithmetic."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import ceil

from autograd_core import Value

from ..graph.record import Record
from .answers import Blank
from .marker import Mark, printed_numbers
from .tolerance import is_among, is_near

_WORKED_TO_EASY = 9  # The other blanks are together worth at least so many times the easy ones.
_FEW_OPS = 3


def points_for(key: Mapping[str, tuple[Blank, float]], record: Record) -> dict[str, float]:
    """A blank is worth 1 if its true answer could be copied, and otherwise more."""
    printed = printed_numbers(record)

    def is_easy(blank: Blank, answer: float) -> bool:
        if blank.kind == "new":  # An old weight never passes for a near new one.
            return is_among(abs(answer), printed)
        is_a_copy = is_among(abs(answer), map(abs, _made_from(blank, record)))
        return is_a_copy or any(is_near(number, abs(answer)) for number in printed)

    easy = {label for label, answered in key.items() if is_easy(*answered)}
    worked = ceil(_WORKED_TO_EASY * len(easy) / max(1, len(key) - len(easy)))
    # A longer formula has just one blank of arithmetic only by the luck of its numbers. A slip
    # there must not cost over half the sheet.
    if len(key) == len(easy) + 1 and sum(bool(node.op) for node in record.nodes) > _FEW_OPS:
        worked = len(easy)
    return {label: 1 if label in easy else max(2, worked) for label in key}


def _made_from(blank: Blank, record: Record) -> Sequence[float]:
    node: Value = blank.node
    if blank.kind == "gradient":
        terms = record.terms(node)
        if [flow.giver for flow in terms] != [record.output]:
            return [n for flow in terms for n in (flow.step.upstream, flow.step.local)]
        node = record.output  # This gradient is a local derivative, which has no other blank.
    return node.numbers if blank.kind == "value" else (node.result, *node.numbers)


def earning(marks: Sequence[Mark], points: Mapping[str, float]) -> set[str]:
    """The blanks that earn their points: those that are right, and most that are carried.

    0 follows from 0, and 7 from 7, with no work. So a carried answer that is no new number must
    be backed by the sheet, which needs an answer of real arithmetic for each of its faults. After
    a single slip, as much is let through unbacked as the easy blanks can be worth. The same wrong
    number twice is a filler, which nothing backs, and no copy follows from a wrong 0.
    """
    wrong = [mark.given for mark in marks if mark.verdict == "wrong"]
    passed = {mark.blank for mark in marks if mark.verdict != "wrong"}
    worked = [mark for mark in marks if mark.verdict != "wrong" and not mark.is_copy]
    repeats = {mark.blank for mark in marks if mark.verdict == "carried" and not mark.is_new}
    faults = len(points.keys() - passed)
    is_backed = faults <= len(worked)
    at_stake = sum(points.get(blank, 0) for blank in repeats)
    is_little = faults == 1 and at_stake * (1 + _WORKED_TO_EASY) <= sum(points.values())
    if len(set(wrong)) < len(wrong) or not (is_backed or is_little):
        return passed - repeats
    copies = {mark.blank for mark in marks if mark.verdict == "carried" and mark.is_copy}
    return passed - copies if 0 in wrong else passed
