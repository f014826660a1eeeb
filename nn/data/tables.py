"""A `Table` checks lists, NumPy arrays and pandas objects, and reads them as rows of floats."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from math import fsum, isfinite
from typing import Any

from autograd_core import Array, number_of

from .labels import (
    Label,
    is_missing,
    listed,
    looks_like_a_number,
    read_labels,
    row_name,
    why_not_a_number,
)


class Table:
    """It keeps rows of equal length in one flat buffer. A flat list is one column."""

    classes: tuple[Label, ...] | None = None  # what its numbers stand for, if they were labels

    def __init__(self, source: Any, name: str, columns: Sequence[str] | None = None) -> None:
        """With `columns`, a data frame is read in that order."""
        source = source.data if isinstance(source, Array) else source
        source = given = by_name(source, columns, name)
        self.name, self.columns = name, column_names(source)
        self.cells: Any
        if hasattr(source, "to_numpy"):
            source = source.to_numpy()
        if isinstance(source, Table):
            self.width: int = source.width
            self.cells, self.classes = source.cells, source.classes
        elif _is_clean_array(source):
            self.width = source.size // len(source)
            self.cells = memoryview(source.astype(float, order="C", copy=False).reshape(-1))
        else:
            cells = self._cells_of(
                source.tolist() if hasattr(source, "tolist") else source, columns
            )
            self.cells = self._as_floats(cells, given)

    def _cells_of(self, source: Any, columns: Sequence[str] | None) -> list[Any]:
        if not is_list(source):
            raise TypeError(f"{self.name} must be a list of rows, not a {type(source).__name__}")
        rows = [
            row if type(row) is list else as_row(by_name(row, columns, self.name, is_row=True))
            for row in source
        ]
        if not rows or not rows[0]:
            raise ValueError(f"{self.name} is empty")
        self.width = len(rows[0])
        for index, row in enumerate(rows):
            if len(row) != self.width:
                raise ValueError(
                    f"{self.name} is ragged: row {index} has {len(row)} entries, "
                    f"but row 0 has {self.width}"
                )
        return list(chain.from_iterable(rows))

    def _as_floats(self, cells: list[Any], source: Any) -> array[float]:
        with suppress(OverflowError):
            if set(map(type, cells)) <= {float, int} and isfinite(fsum(map(abs, cells))):
                return array("d", cells)
        return array("d", (self._read_cell(cells, index, source) for index in range(len(cells))))

    def _read_cell(self, cells: list[Any], index: int, source: Any) -> float:
        cell = cells[index]
        try:
            return number_of(cell)
        except (TypeError, ValueError) as error:
            row, column = divmod(index, self.width)
            problem = str(error)
            if is_missing(cell):
                problem += ". It is missing: fill it in or drop the row, as data.dropna() does"
            elif isinstance(cell, str) and looks_like_a_number(cell):
                problem = why_not_a_number(cell, cells[column :: self.width])
            elif isinstance(cell, str):
                problem = (
                    f"{cell!r:.40} is text, where a number is needed. Drop the column, or turn "
                    "its categories into columns of 0 and 1 with pandas.get_dummies"
                )
            title = repr(self.columns[column]) if self.columns else column
            place = f"row {row_name(source, row)}, column {title}"
            raise ValueError(f"{self.name}, {place}: {problem}") from None

    def __len__(self) -> int:
        return len(self.cells) // self.width

    def __getitem__(self, row: int) -> list[float]:
        numbers: list[float] = self.cells[row * self.width : (row + 1) * self.width].tolist()
        return numbers

    def __iter__(self) -> Iterator[list[float]]:
        return map(self.__getitem__, range(len(self)))

    def as_array(self) -> Any:
        """Return a read-only NumPy view. Numba would compile again for one that can be written."""
        import numpy as np

        return np.frombuffer(memoryview(self.cells).toreadonly()).reshape(len(self), self.width)

    def __reduce__(self) -> tuple[Any, ...]:
        names = {"columns": self.columns, "classes": self.classes}
        return Table, (list(self), self.name), names  # a memoryview cannot be pickled


def read_samples(
    X: Any,
    y: Any,
    which: str = "",
    names: tuple[Sequence[str] | None, Sequence[str] | None] = (None, None),
    classes: Sequence[Label] | None = None,
) -> tuple[Table, Table]:
    """Return inputs and targets with as many rows each, and their columns in the order of `names`.

    Labels become their positions in `classes`, which by default are found in `y`. With an empty
    `classes`, text is refused.
    """
    inputs = Table(X, f"{which}X", names[0])
    targets = _read_targets(y, f"{which}y", names[1], classes)
    if len(inputs) != len(targets):
        raise ValueError(f"{which}X has {len(inputs)} rows, but {which}y has {len(targets)}")
    if hasattr(X, "loc") and hasattr(y, "loc") and not X.index.equals(y.index):
        raise ValueError(
            f"{which}X and {which}y have different indexes, so their rows may not belong together: "
            "give y.loc[X.index] to match them by index, or y.to_numpy() to match them by position"
        )
    return inputs, targets


def _read_targets(
    y: Any, name: str, columns: Sequence[str] | None, classes: Sequence[Label] | None
) -> Table:
    y = list(y) if isinstance(y, Iterator) else y.data if isinstance(y, Array) else y
    # If the classes are 3, 5 and 7, then a plain 3 is a label, and not a position.
    labels = read_labels(y, name, even_numbers=any(not isinstance(c, str) for c in classes or ()))
    if labels is None:
        return Table(y, name, columns)
    if classes is None:
        classes = labels.classes()
    if not classes and isinstance(labels[0], str):
        raise ValueError(
            f"{name} has the labels {listed(labels.classes())}, but the model has no names for "
            "its classes: fit it on such labels, or set model.class_names in the order of its "
            "outputs"
        )
    targets = Table(labels.numbered(classes, name, y) if classes else labels, name)
    targets.columns, targets.classes = column_names(y), tuple(classes) or None
    return targets


class NamedRows(list[list[float]]):
    """These rows were taken from a data frame, and keep the names of its columns."""

    columns: tuple[str, ...] = ()


def column_names(source: Any) -> tuple[str, ...] | None:
    """Return the names of a data frame's columns, if it has any."""
    columns = getattr(source, "columns", None)
    return None if columns is None else tuple(map(str, columns))


def by_name(source: Any, wanted: Sequence[str] | None, name: str, is_row: bool = False) -> Any:
    """Return a data frame, or one row of one, with its columns in the order `wanted`."""
    if not wanted or isinstance(source, Table):
        return source
    labels = getattr(source, "columns", None)
    if is_row:
        labels = source.index if hasattr(source, "loc") else getattr(source, "_fields", None)
    if labels is None or (given := list(map(str, labels))) == list(wanted):
        return source
    if sorted(given) == sorted(set(wanted)):
        order = list(map(given.index, wanted))
        if is_row:
            return list(map(list(source).__getitem__, order))
        if isinstance(source, NamedRows):
            return [[row[i] for i in order] for row in source]
        return source[[labels[i] for i in order]]
    if _goes_by_position(given, wanted) or _goes_by_position(wanted, given):
        return source
    raise ValueError(
        f"{name} has the columns {', '.join(given):.200}, but the model was fitted on "
        f"{', '.join(wanted):.200}: rename them, or give .to_numpy() to read them by position"
    )


def _goes_by_position(names: Sequence[str], others: Sequence[str]) -> bool:
    """pandas numbers columns that have no names. Beside other numbers, though, those are names."""
    are_default = list(names) == list(map(str, range(len(names))))
    return are_default and not any(other.removeprefix("-").isdecimal() for other in others)


def as_row(x: Any) -> list[Any]:
    """Return one sample as a list. A list is not copied, and a single number is one input."""
    if type(x) is list:
        return x
    return list(x) if is_list(x) else [x]


def is_list(thing: object) -> bool:
    if not hasattr(thing, "__iter__") or getattr(thing, "shape", None) == ():
        return False
    return not isinstance(thing, str | bytes | Mapping | set)


def _is_clean_array(source: Any) -> bool:
    """Say whether this is a NumPy vector or matrix of finite numbers, which needs no copy."""
    numeric = getattr(getattr(source, "dtype", None), "kind", "O") in "biuf"
    if not numeric or source.ndim not in (1, 2) or not source.size or hasattr(source, "mask"):
        return False
    return isfinite(source.min()) and isfinite(source.max())
