"""The questions of the player's practice mode: one entry of each δ, and one of each ∂L/∂W."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from typing import Any

from ..marking.by_hand import around, plus, times
from ..marking.mistakes import WRONG_SIGN, Slip, worded
from ..marking.practice import question
from ..text.notation import factor, joined, sentence
from .arithmetic import Operand
from .narration import Equations


def questions(write: Equations, frames: Mapping[tuple[str, int], int]) -> dict[int, Any]:
    """Each asks for a step's largest entry. It gives the operands, and leaves the rule unsaid."""
    found: dict[int, Any] = {}
    for index, layer in enumerate(write.layers):
        for about, step in ("δ", write.delta(index)), ("∂W", write.weight_gradient(index)):
            answer, i, j = max(
                ((step.result.rows[i][j], i, j) for i, j in step.result.places()),
                key=lambda entry: abs(entry[0]),
            )
            if len(products := step.entry(i, j)) > write.most or not step.holds():
                continue  # It is too long to work by hand.
            asked = layer.symbol("δ", i + 1)
            if about == "∂W":
                asked = write.gradient(layer.symbol("w", i + 1, j + 1))
            terms = (reduce(times, (around(n).written_down() for n in term)) for term in products)
            written = [joined(" · ", list(map(factor, term))) for term in products]
            scale = (
                sentence(f"dropout's factor {p:g}") for p in step.parts if isinstance(p, float)
            )
            given = write.stated(*(p for p in step.parts if isinstance(p, Operand)), *scale)
            found[frames[about, index]] = question(
                asked,
                len(found),
                around(answer, reduce(plus, terms)),
                [Slip(WRONG_SIGN, -2 * answer, worded("The sign is wrong in @.", asked))],
                worded("Work out @.", joined(" + ", written)),
                [given],
            )
    return found
