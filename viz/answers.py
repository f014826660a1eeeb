"""Reads a student's answers as they are typed: which blank each is for, and its number."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from unicodedata import normalize

from autograd_core import NumericError, Value, parse
from autograd_core.value import number_of

from .notation import clean
from .record import Record


class Blank(NamedTuple):
    kind: str  # "value", "local", "gradient" or "new"
    node: Value
    input: Value | None = None  # for a local derivative


def read_answers(
    record: Record, answers: Mapping[Any, Any], trained: Sequence[Value]
) -> tuple[dict[Blank, float], list[str]]:
    """The numbers, and a message for each answer that is not one. An empty one is left out."""
    if not hasattr(answers, "items"):
        raise TypeError('answers go in a dict by label, such as {"x": 4.0}')
    names = {node: record.names[node].text for node in record.nodes}
    exact: dict[str, Blank] = {}
    for flow in record.edges:
        exact[record.local_name(flow).text] = Blank("local", flow.step.node, flow.step.input)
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
        if typed is not None and str(typed).strip():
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
    # The space keeps 1½ from turning into 11/2.
    return parse(re.sub("[¼½¾⅓⅔]", lambda part: f" {normalize('NFKC', part[0])}", typed)).data
