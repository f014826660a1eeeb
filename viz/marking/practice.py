"""A question for the player's practice mode. `answers.js` looks a typed answer up in it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from ..formats.web import html, lettered, typeset
from ..text.blocks import Block
from ..text.notation import Math
from .by_hand import Interval
from .mistakes import KINDS, Slip
from .tolerance import is_a_rival, roundings, three_digits, tolerance

_MOST_HINTS = 24


def question(
    asked: Math,
    node: int,
    right: Interval,
    slips: Iterable[Slip],
    otherwise: Math,
    given: Sequence[Block] = (),
) -> dict[str, Any]:
    """`otherwise` is the hint for an answer that no slip explains. `given` is shown with it."""
    likeliest = sorted(slips, key=lambda slip: KINDS.index(slip.kind))[:_MOST_HINTS]
    wrong = [(right.unrounded + slip.change, slip) for slip in likeliest]
    wrong = [(n, slip) for n, slip in wrong if is_a_rival(n, right.unrounded)]
    return {
        "written": typeset(asked),
        "node": node,
        "sure": sorted({rounding for number in right for rounding in roundings(number)}),
        "right": _with_tolerance(right.unrounded),
        "between": (right.low, right.high),
        "slips": [(*_with_tolerance(n), s.kind, lettered(s.hint)) for n, s in wrong],
        "otherwise": lettered(otherwise),
        "given": html(given) if given else "",
    }


def shape_question(
    asked: Math,
    shape: Sequence[int],
    slips: Iterable[tuple[Sequence[int], Math]],
    otherwise: Math,
    given: Sequence[Block],
) -> dict[str, Any]:
    """Each slip is a wrong shape and its hint."""
    return {
        "written": typeset(asked),
        "shape": shape,
        "wrongShapes": [(wrong, lettered(hint)) for wrong, hint in slips],
        "otherwise": lettered(otherwise),
        "given": html(given),
    }


def _with_tolerance(number: float) -> tuple[float, float]:
    """123.4 is a short number, and has more than three digits all the same."""
    reach = max(tolerance(number), *(abs(rounded - number) for rounded in three_digits(number)))
    return number, reach * (1 + 1e-6)
