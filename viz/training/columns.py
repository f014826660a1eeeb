"""The names of a data set's columns, and the two that a picture shows."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from numbers import Integral
from typing import Any

from autograd_core.naming import subscript
from nn import as_row

from ..text.notation import clean

Columns = Sequence[str | int] | None


def column_names(width: int, *sources: Any) -> list[str]:
    """Take the names from the first source that has more than pandas's default numbers."""
    for source in sources:
        names = [] if source is None else list(map(str, source))
        if len(names) == width and names != list(map(str, range(width))):
            return names
    return ["x" + subscript(position + 1) for position in range(width)]


def shortened(names: Sequence[object], longest: int) -> list[str]:
    """Cut names to about this length, at the end or in the middle, so that they still differ."""
    whole = [clean(name, len(str(name))) for name in names]
    cuts = (
        [n if len(n) <= size else f"{n[: size - 1 - tail]}…{n[len(n) - tail :]}" for n in whole]
        for size in count(longest)
        for tail in (0, size // 2)
    )
    return next(cut for cut in cuts if len(set(cut)) == len(set(whole)))


def two_of(columns: Columns, names: list[str], given: list[str]) -> list[int]:
    if columns is None and len(names) == 2:
        return [0, 1]
    if columns is None or len(as_row(columns)) != 2:
        example = tuple(given[:2]) if given[0] != "x₁" else (0, 1)
        remedy = f": pick two, as in columns={example}" if len(names) > 1 else ""
        raise ValueError(f"the plane holds two inputs, and X has {len(names)}{remedy}")
    # Where columns are named by whole numbers, a whole number is a name and never a position.
    is_numbered = all(name.removeprefix("-").isdecimal() for name in given)
    positions = range(0) if is_numbered else range(-len(names), len(names))
    chosen = []
    for column in columns:
        if names.count(str(column)) == 1:
            chosen.append(names.index(str(column)))
        elif isinstance(column, Integral) and int(column) in positions:
            position = int(column) % len(names)
            chosen.append(position if given == names else names.index(given[position]))
        else:
            other = f"a position from 0 to {len(names) - 1}, or " if positions else ""
            raise ValueError(
                f"{column!r} does not pick one column of X: give {other}one of "
                f"{', '.join(given):.200}"
            )
    if chosen[0] == chosen[1]:
        raise ValueError(f"columns picks {names[chosen[0]]} twice: the plane needs two that differ")
    return chosen
