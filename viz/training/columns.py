"""The names of a data set's columns, and the two that a picture shows."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Integral
from typing import Any

from autograd_core.naming import subscript
from nn import as_row

Columns = Sequence[str | int] | None


def column_names(width: int, *sources: Any) -> list[str]:
    """From the first source that has more than the numbers that pandas gives by default."""
    for source in sources:
        names = [] if source is None else list(map(str, source))
        if len(names) == width and names != list(map(str, range(width))):
            return names
    return ["x" + subscript(position + 1) for position in range(width)]


def two_of(columns: Columns, names: list[str], given: list[str]) -> list[int]:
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
