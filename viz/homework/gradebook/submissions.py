"""`Submission`: one student's answers, from a saved file or a row of a spreadsheet."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ..sheet import Worksheet


class Submission(NamedTuple):
    source: str  # a file, or a line of a spreadsheet
    sheet: int
    answers: dict[str, str]
    table: str = ""  # the spreadsheet's whole path, if it is a row of one
    saved: str = ""  # when the student saved the file, if their sheet noted that


class Notice(NamedTuple):
    """Something that the teacher should look at."""

    kind: str  # such as "missing", "doubled" or "damaged"
    source: str
    detail: str


def answers_on(
    sheet: Worksheet, typed: Sequence[tuple[str, str]], has_commas: bool
) -> dict[str, str] | None:
    """The answers in one spelling, so that they are the same after Excel has saved 0.50 as 0.5.

    It gives None if a label is not on the sheet, or if two are for the same blank.
    """
    answers = {}
    for label, text in typed:
        if (own := sheet.labels.spelling(label)) is None or own in answers:
            return None
        answers[own] = (text.replace(",", ".") if has_commas else text).strip()
        with suppress(ValueError):
            answers[own] = str(float(answers[own])).removesuffix(".0")
    return {label: text for label, text in answers.items() if text}
