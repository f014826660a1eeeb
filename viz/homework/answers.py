"""Reads a student's answers as they are typed: which blank each is for, and its number."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from unicodedata import normalize

from autograd_core import NumericError, Value, number_of, parse_number

from ..graph.record import Record
from ..text.notation import clean, derivative


class Blank(NamedTuple):
    kind: str  # "value", "local", "gradient" or "new"
    node: Value
    input: Value | None = None  # for a local derivative
    position: int | None = None  # among the inputs, if the blank is for one of several edges


def read_answers(
    record: Record, answers: Mapping[Any, Any], trained: Sequence[Value]
) -> tuple[dict[Blank, float], list[str]]:
    """The numbers, and a message for each answer that is not one. An empty one is left out."""
    if not hasattr(answers, "items"):
        raise TypeError('answers go in a dict by label, such as {"x": 4.0}')
    names = {node: record.names[node].text for node in record.nodes}
    exact: dict[str, Blank] = {}
    for flow in record.edges:
        blank = Blank("local", *flow.step[:2])
        exact[derivative(*(record.names[end] for end in flow.step[:2])).text] = blank
        if record.is_one_of_several(flow):
            exact[record.local_name(flow).text] = blank._replace(position=flow.position)
    for node, name in names.items():  # ∂y/∂x is a gradient, even if an edge has that name too
        exact[record.derivative_name(node).text] = exact[name] = Blank("gradient", node)
        exact.setdefault(f"value {name}", Blank("value", node))
    exact |= {f"new {names[node]}": Blank("new", node) for node in trained}
    loose: dict[str, set[Blank]] = {}
    for spelling, blank in exact.items():
        loose.setdefault(_plain(spelling), set()).add(blank)

    found: dict[Blank, float] = {}
    unreadable = []
    for key, typed in answers.items():
        key = names.get(record.twin(key), key)
        blanks = {exact[key]} if key in exact else loose.get(_plain(str(key)), set())
        if len(blanks) != 1:
            raise ValueError(
                f"{key!r} is not one blank on this sheet, whose labels are "
                f"{', '.join(names.values())}"
            )
        [blank] = blanks
        if blank in found:
            raise ValueError(f"{key!r} is answered twice")
        if not _is_empty(typed):
            try:
                found[blank] = _number(typed)
            except (NumericError, TypeError, ValueError):
                unreadable.append(
                    f"The answer {clean(typed)!r} for {key} is not a number: write it as 1.5 or "
                    "3/2."
                )
    return found, unreadable


def _plain(spelling: str) -> str:
    return re.sub(r"[\s_]", "", normalize("NFKC", spelling)).replace("∂", "d").lower()


def _number(typed: Any) -> float:
    if not isinstance(typed, str):
        return number_of(typed)
    return parse_number(typed)


def _is_empty(typed: Any) -> bool:
    """A spreadsheet's empty cell arrives as None, NaN or pandas' NA."""
    if isinstance(typed, str):
        return not typed.replace("\u200b", "").strip()
    return str(typed) in ("None", "nan", "NaN", "<NA>", "NaT")
