"""Inputs and targets, as `fit` and `predict` hand them to your own `forward` or loss."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from autograd_core import Value


class Datum(Value):
    """A Value that is no parameter, even if a module keeps it."""

    __slots__ = ()


class _Lent(Datum):
    """It also acts as its number in `target == 1`, `weights[target]` and `target in {0, 1}`, which
    for any other Value would be silently false."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return self is other if isinstance(other, Value) else self.data == other

    def __hash__(self) -> int:
        return hash(self.data)

    def __index__(self) -> int:
        if not self.data.is_integer():
            raise TypeError(f"an index must be a whole number, not {self.data}")
        return int(self.data)


@contextmanager
def lent(numbers: list[Any]) -> Iterator[list[Value]]:
    """The numbers as Values, for the length of one call."""
    values = [number if isinstance(number, Value) else _Lent(number) for number in numbers]
    try:
        yield list(values)
    finally:
        for value in values:
            if type(value) is _Lent:  # many equal hashes would slow the backward pass
                value.__class__ = Datum  # type: ignore[assignment]
