"""`Table`: lists, NumPy arrays and pandas objects, checked and read as rows of floats."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from math import fsum, isfinite
from typing import Any

from autograd_core.value import number_of


class Table:
    """Rows of equal length, kept in one flat buffer. A flat list is one column."""

    def __init__(self, source: Any, name: str) -> None:
        self.name = name
        self.cells: Any
        if hasattr(source, "to_numpy"):
            source = source.to_numpy()
        if isinstance(source, Table):
            self.width: int = source.width
            self.cells = source.cells
        elif _is_clean_array(source):
            self.width = source.size // len(source)
            self.cells = memoryview(source.astype(float, order="C", copy=False).reshape(-1))
        else:
            self._read_rows(source.tolist() if hasattr(source, "tolist") else source)

    def _read_rows(self, source: Any) -> None:
        if not is_list(source):
            raise TypeError(f"{self.name} must be a list of rows, not a {type(source).__name__}")
        rows = [
            row if type(row) is list else list(row) if is_list(row) else [row] for row in source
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
        cells = list(chain.from_iterable(rows))
        with suppress(OverflowError):
            if set(map(type, cells)) <= {float, int} and isfinite(fsum(map(abs, cells))):
                self.cells = array("d", cells)
                return
        self.cells = array("d", map(self._read_cell, range(len(cells)), cells))

    def _read_cell(self, index: int, cell: Any) -> float:
        try:
            return number_of(cell)
        except (TypeError, ValueError) as error:
            row, column = divmod(index, self.width)
            hint = "; number the classes 0, 1, 2, ..." if isinstance(cell, str) else ""
            raise ValueError(f"{self.name}, row {row}, column {column}: {error}{hint}") from None

    def __len__(self) -> int:
        return len(self.cells) // self.width

    def __getitem__(self, row: int) -> list[float]:
        numbers: list[float] = self.cells[row * self.width : (row + 1) * self.width].tolist()
        return numbers

    def __iter__(self) -> Iterator[list[float]]:
        return map(self.__getitem__, range(len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (list(self), self.name)  # a memoryview cannot be pickled


def read_samples(X: Any, y: Any, which: str = "") -> tuple[Table, Table]:
    """Inputs and targets with as many rows each."""
    inputs, targets = Table(X, f"{which}X"), Table(y, f"{which}y")
    if len(inputs) != len(targets):
        raise ValueError(f"{which}X has {len(inputs)} rows, but {which}y has {len(targets)}")
    return inputs, targets


def is_list(thing: object) -> bool:
    single = isinstance(thing, str | bytes | Mapping | set) or getattr(thing, "shape", None) == ()
    return isinstance(thing, Iterable) and not single


def _is_clean_array(source: Any) -> bool:
    """Whether this is a NumPy vector or matrix of finite numbers, which needs no copy."""
    numeric = getattr(getattr(source, "dtype", None), "kind", "O") in "biuf"
    if not numeric or source.ndim not in (1, 2) or not source.size or hasattr(source, "mask"):
        return False
    return isfinite(source.min()) and isfinite(source.max())
