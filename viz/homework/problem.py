"""`Problem`: a formula and its numbers, from which the same sheet can always be made again."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from autograd_core import Value, parse

from .fill_in import Owner
from .worksheets import Worksheet, recorded


class Problem(NamedTuple):
    formula: str
    given: dict[str, float]
    parameters: Sequence[str] = ()
    lr: float | None = None
    note: str = ""  # a sentence for the sheet

    def output(self) -> Value:
        leaves = {k: Value(n, parameter=k in self.parameters) for k, n in self.given.items()}
        return parse(self.formula, leaves)

    def sheet(self, owner: Owner) -> Worksheet:
        title = f"Problem {owner.number} of set {owner.set_name}"
        return Worksheet(recorded(self.output()), title, self.lr, owner, self.note)
