"""Reads a student's answers as they are typed: which blank each is for, and its number."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple
from unicodedata import normalize

from autograd_core import Array, NumericError, Value, number_of, parse, parse_number

from ..graph.record import Record
from ..text.notation import clean, derivative, name

_DECIMAL = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")
_MIXED = re.compile(r"([-−–—]?)\s*(\d{1,15})(?:\s+(\d+\s*[/⁄]\s*\d+)|\s*([¼-¾⅐-⅞]))")
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{2,4}")


class Blank(NamedTuple):
    kind: str  # "value", "local", "gradient" or "new"
    node: Any  # a Value, or an Array for all of its entries
    input: Value | None = None  # for a local derivative
    position: int | None = None  # among the inputs, if the blank is for one of several edges

    def entries(self) -> list[Blank]:
        """An array has a blank for each entry, row after row."""
        is_an_array = isinstance(self.node, Array)
        return [Blank(self.kind, entry) for entry in self.node.entries] if is_an_array else [self]


class Labels:
    """Every way to name each blank of one sheet."""

    def __init__(self, record: Record, trained: Sequence[Value]) -> None:
        self._record = record
        arrays = [a for a in record.arrays.every if a in record.names and a.values()]
        names = self._names = {each: record.names[each].text for each in (*arrays, *record.nodes)}
        exact: dict[str, Blank] = {}
        for flow in record.edges:
            blank = Blank("local", *flow.step[:2])
            exact[derivative(*(record.names[end] for end in flow.step[:2])).text] = blank
            if record.is_one_of_several(flow):
                exact[record.local_name(flow).text] = blank._replace(position=flow.position)
        for node, text in names.items():  # ∂y/∂x is a gradient, even if an edge has that name too
            gradient = record.derivative_by(record.names[node])
            exact[gradient.text] = exact[text] = Blank("gradient", node)
            exact.setdefault(f"value {text}", Blank("value", node))
        updated = [*(a for a in arrays if not set(trained).isdisjoint(a.entries)), *trained]
        self._exact = exact | {f"new {names[node]}": Blank("new", node) for node in updated}

    @cached_property
    def _spellings(self) -> dict[Blank | None, str]:
        return {blank: spelling for spelling, blank in reversed(self._exact.items())}

    @cached_property
    def _loose(self) -> dict[str, set[Blank]]:
        loose: dict[str, set[Blank]] = {}
        for spelling, blank in self._exact.items():
            loose.setdefault(_plain(spelling), set()).add(blank)
        return loose

    def find(self, key: Any) -> Blank | None:
        key = self._names.get(self._record.arrays.shown(key), key)  # A node stands for its name.
        if key not in self._exact:  # A name can be typed as it was given, such as h_{t-1}.
            key = re.sub(r"[^∂/\s]+", lambda typed: name(typed[0]).text, str(key))
        blanks = {self._exact[key]} if key in self._exact else self._loose.get(_plain(key), ())
        return next(iter(blanks)) if len(blanks) == 1 else None

    def spelling(self, key: str) -> str | None:
        """One label for the blank that `key` names, however that is typed."""
        return self._spellings.get(self.find(key))

    def blank(self, key: Any) -> Blank:
        if (blank := self.find(key)) is None:
            names = ", ".join(self._names.values())
            raise ValueError(f"{key!r} is not one blank on the sheet, whose labels are {names}")
        return blank

    def read(self, answers: Mapping[Any, Any]) -> tuple[dict[Blank, float], list[str]]:
        """The numbers, and a message for each answer that is not one. An empty one is left out."""
        if not hasattr(answers, "items"):
            raise TypeError('answers go in a dict by label, such as {"x": 4.0}')
        found: dict[Blank, float] = {}
        unreadable = []
        for key, typed in answers.items():
            whole = self.blank(key)
            label = key if isinstance(key, str) else self._names[whole.node]
            try:
                entries = list(_entries(whole, typed))
            except (NumericError, ValueError):
                shape = " × ".join(map(str, whole.node.shape))
                unreadable.append(f"The answer for {label} must be a list of shape {shape}.")
                continue
            for blank, entry in entries:
                if blank in found:
                    raise ValueError(f"{key!r} is answered twice")
                try:
                    if not _is_empty(entry) and blank.node in self._names:
                        found[blank] = _number(entry)
                except (NumericError, TypeError, ValueError):
                    answer = f"The answer {clean(entry)!r} for {label}"
                    unreadable.append(f"{answer} is not a number: write it as 1.5 or 3/2.")
        return found, unreadable


def _entries(blank: Blank, typed: Any) -> Iterator[tuple[Blank, Any]]:
    """Pair each entry's blank with its answer. A vector may be given as a row or as a column."""
    if not isinstance(blank.node, Array):
        yield blank, typed
    elif not _is_empty(typed):
        entries: list[Any] = [parse(typed) if isinstance(typed, str) else typed]
        shape = []
        while all(isinstance(e, list | tuple) or getattr(e, "shape", ()) for e in entries):
            (length,) = set(map(len, entries))  # Rows of two lengths raise a ValueError.
            entries = [entry for row in entries for entry in row]
            shape.append(length)
        if [n for n in shape if n != 1] != [n for n in blank.node.shape if n != 1]:
            raise ValueError("the answer has another shape")
        yield from zip(blank.entries(), entries, strict=True)


def typeable(label: str) -> str:
    """∂L/∂w₁ as dL/dw1, which survives any spreadsheet's encoding."""
    return normalize("NFKC", label).replace("∂", "d")


@lru_cache(maxsize=4096)  # a class's sheets share their labels
def _plain(spelling: str) -> str:
    return re.sub(r"[\s_]", "", typeable(spelling)).lower()


def _number(typed: Any) -> float:
    if not isinstance(typed, str):
        return number_of(typed)
    typed = re.split("[=≈]", typed)[-1]  # working may come first, as in 1 + 3 = 4
    if _DECIMAL.fullmatch(typed):  # as nearly all are, and the parser is far slower
        return float(typed)
    if mixed := _MIXED.fullmatch(typed.strip().strip("( )")):
        size = int(mixed[2]) + parse_number(mixed[3] or mixed[4])
        return -size if mixed[1] else size
    if _DATE.fullmatch(typed.strip()):
        raise ValueError("a spreadsheet has made a date of a fraction")
    return parse_number(typed)


def _is_empty(typed: Any) -> bool:
    """A spreadsheet's empty cell arrives as None, NaN or pandas' NA."""
    if isinstance(typed, str):
        return not typed.replace("\u200b", "").strip()
    return str(typed) in ("None", "nan", "NaN", "<NA>", "NaT")
