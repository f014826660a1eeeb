"""`Feedback`: a sheet's score, and a verdict on each answer."""

from __future__ import annotations

from collections.abc import Mapping

from autograd_core import naming

from .marker import Mark
from .points import earning


class Feedback:
    """`ok` if all the answers given are right, and `complete` if no final answer is left out.

    The answers earn `points` of `out_of`, and `score` is that share, from 0 to 1.
    """

    def __init__(
        self,
        marks: list[Mark],
        worth: Mapping[str, float],
        missing: list[str],
        unreadable: list[str],
    ) -> None:
        self.marks, self.missing, self.unreadable = marks, missing, unreadable
        self.errors = [mark for mark in marks if mark.verdict == "wrong"]
        self.first_error = self.errors[0] if self.errors else None
        self.ok = bool(marks) and not unreadable and all(mark.verdict == "right" for mark in marks)
        self.complete = not missing
        self.empty = max(0, len(worth.keys() - {mark.blank for mark in marks}) - len(unreadable))
        self._worth, self._earning = worth, earning(marks, worth)
        # An array's entries share its points, and six sixths must make 1.
        self.points = round(sum(worth[blank] for blank in worth if blank in self._earning), 9)
        self.out_of = round(sum(worth.values()), 9)
        copies = {mark.blank for mark in marks if mark.verdict == "carried" and mark.is_copy}
        # These points were earned with no arithmetic, thanks to an earlier slip.
        self.spared = sum(worth.get(blank, 0) for blank in copies & self._earning)
        carried = {mark.blank for mark in marks if mark.verdict == "carried"}
        self.withheld = sum(worth.get(blank, 0) for blank in carried - self._earning)
        self.score = self.points / self.out_of

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return naming.printable(self.text())

    def text(self) -> str:
        summary = "All the answers given are right" if self.ok else "Some answers are still needed"
        if self.first_error:
            count = "1 mistake" if len(self.errors) == 1 else f"{len(self.errors)} mistakes"
            summary = f"{count}. The first wrong step is {self.first_error.label}"
        lines = [f"{summary}.", *map(self._line, self.marks), *self.unreadable]
        if self.missing:
            lines.append(f"Not answered yet: {', '.join(self.missing)}.")
        return "\n".join(lines)

    def _line(self, mark: Mark) -> str:
        verdict = "follows from the mistake above" if mark.verdict == "carried" else mark.verdict
        if worth := self._worth.get(mark.blank):
            earns = mark.blank in self._earning
            if mark.verdict == "carried" and not earns:
                verdict += ", but shows no new work"
            verdict += f" ({worth if earns else 0:.4g} of {worth:.4g})"
        return f"  {mark.label} = {mark.given:g}: {verdict}. {mark.hint}".rstrip()
