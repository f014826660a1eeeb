"""`Plane`: two columns of a data set, with each row's class, and the names of both."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from autograd_core.naming import subscript
from nn import Module, as_row

from .shading import as_array, class_indexes, sample_tables

Columns = Sequence[str | int] | None


class Plane:
    """`chosen` has the two columns' positions in the model's input, and `points` their numbers.

    `classes` has an index for each row, into `class_names` and into the `numbers` of the classes.
    """

    def __init__(self, X: Any, y: Any, columns: Columns = None, model: Module | None = None):
        inputs, targets = sample_tables(X, y, model)
        rows = as_array(inputs)
        names = _column_names(inputs.width, model.input_names if model else None, inputs.columns)
        # A position counts in X as it was given, whose columns may be in another order.
        given = _column_names(inputs.width, getattr(X, "columns", None), names)
        self.chosen = _two_of(columns, names, given if set(given) == set(names) else names)
        self.points, self.medians = rows[:, self.chosen], np.median(rows, axis=0)
        self.axis_names = [names[column] for column in self.chosen]

        self.classes, self.numbers = class_indexes(as_array(targets))
        known = targets.classes or (model.class_names if model else None)
        known = known or (targets.columns if targets.width > 1 else None)
        if known and self.numbers[0] == 0 and self.classes.max() < len(known):
            self.class_names = list(map(str, known))
        else:
            self.class_names = [f"class {number}" for number in self.numbers]

    @property
    def held(self) -> str:
        """A note that the shading is a slice, where a point on the wrong colour may be right."""
        others = len(self.medians) - 2
        if others == 1:
            return "shaded with the other column at its median"
        return f"shaded with the other {others} columns at their medians" if others else ""

    def whole_rows(self, points: Any) -> Any:
        """Inputs for the model at these points, with the other columns at their medians."""
        rows = np.tile(self.medians, (len(points), 1))
        rows[:, self.chosen] = points
        return rows


def _column_names(width: int, *sources: Any) -> list[str]:
    """From the first source that has more than the numbers that pandas gives by default."""
    for source in sources:
        names = [] if source is None else list(map(str, source))
        if len(names) == width and names != list(map(str, range(width))):
            return names
    return ["x" + subscript(position + 1) for position in range(width)]


def _two_of(columns: Columns, names: list[str], given: list[str]) -> list[int]:
    if columns is None and len(names) == 2:
        return [0, 1]
    if columns is None or len(as_row(columns)) != 2:
        example = tuple(given[:2]) if given[0] != "x₁" else (0, 1)
        raise ValueError(
            f"the plane holds two inputs, and X has {len(names)}"
            + f": pick two, as in columns={example}" * (len(names) > 1)
        )
    chosen = []
    for column in columns:
        if isinstance(column, Integral) and -len(names) <= int(column) < len(names):
            position = int(column) % len(names)
            chosen.append(position if given == names else names.index(given[position]))
        elif isinstance(column, str) and names.count(column) == 1:
            chosen.append(names.index(column))
        else:
            raise ValueError(
                f"{column!r} does not pick one column of X: give a position from 0 to "
                f"{len(names) - 1}, or one of {', '.join(given):.200}"
            )
    if chosen[0] == chosen[1]:
        raise ValueError(f"columns picks {names[chosen[0]]} twice: the plane needs two that differ")
    return chosen
