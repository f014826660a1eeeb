"""`Plane`: two columns of a data set, with each row's class, and the names of both."""

from __future__ import annotations

from typing import Any

import numpy as np

from autograd_core import Array
from nn import Module, Table, read_samples

from .columns import Columns, column_names, two_of

MOST_CLASSES = 30


class Plane:
    """`chosen` has the two columns' positions in the model's input, and `points` their numbers.

    `classes` has an index for each row, into `class_names` and into the `numbers` of the classes.
    """

    def __init__(self, X: Any, y: Any, columns: Columns = None, model: Module | None = None):
        inputs, targets = sample_tables(X, y, model)
        rows = inputs.as_array()
        names = column_names(inputs.width, model.input_names if model else None, inputs.columns)
        # A position counts in X as it was given, whose columns may be in another order.
        headings = None if isinstance(X, Array) else getattr(X, "columns", None)
        given = column_names(inputs.width, headings, names)
        self.chosen = two_of(columns, names, given if set(given) == set(names) else names)
        self.points, self.medians = rows[:, self.chosen], np.median(rows, axis=0)
        self.axis_names = [names[column] for column in self.chosen]

        self.classes, self.numbers = _class_indexes(targets.as_array())
        known = targets.classes or (model.class_names if model else None)
        known = known or (targets.columns if targets.width > 1 else None)
        if known and self.numbers[0] == 0 and self.classes.max() < len(known):
            self.class_names = list(map(str, known))
        else:
            self.class_names = [f"class {number}" for number in self.numbers]

    @property
    def held(self) -> str:
        """This warns that the shading is a slice, so a point on the wrong colour may be right."""
        others = len(self.medians) - 2
        if others == 1:
            return "shaded with the other column at its median"
        return f"shaded with the other {others} columns at their medians" if others else ""

    def grid(self, resolution: int) -> tuple[tuple[float, float, float, float], Any]:
        """Give a margin around the points, and the model's input for each cell, from the bottom."""
        spans = np.ptp(self.points, axis=0)
        margin = 0.15 * np.where(spans, spans, 1)
        low, high = self.points.min(axis=0) - margin, self.points.max(axis=0) + margin
        middles = low + (np.arange(resolution)[:, None] + 0.5) / resolution * (high - low)
        rows = np.tile(self.medians, (resolution**2, 1))
        rows[:, self.chosen] = np.stack(np.meshgrid(*middles.T), axis=-1).reshape(-1, 2)
        return (low[0], high[0], low[1], high[1]), rows


def sample_tables(X: Any, y: Any, model: Module | None = None) -> tuple[Table, Table]:
    """Read the data with its columns and classes in the model's order, if there is a model."""
    if model is None:
        return read_samples(X, y)
    return read_samples(X, y, "", (model.input_names, model.output_names), model.class_names or ())


def _class_indexes(targets: Any) -> tuple[Any, list[int]]:
    """Give each row's class as an index, and the number that stands for each class."""
    labels = targets.argmax(axis=1) if targets.shape[1] > 1 else np.round(targets[:, 0]).astype(int)
    if not -1 <= labels.min() <= labels.max() < MOST_CLASSES:
        raise ValueError(
            f"a plot shows up to {MOST_CLASSES} classes: y must be their names, or -1 and 1, "
            f"or class numbers from 0 to {MOST_CLASSES - 1}"
        )
    known = {-1, 1, *labels.tolist()} if labels.min() < 0 else range(max(2, labels.max() + 1))
    return np.searchsorted(sorted(known), labels), sorted(known)
