"""Inputs and targets, as `fit` and `predict` hand them to your own `forward` or loss."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any

from autograd_core import Op, Value


class Datum(Value):
    """A Value that is no parameter, even if a module keeps it."""

    __slots__ = ()


class _Lent(Datum):
    """It also acts as the plain number that `model(row)` would get: in `x[0] == x[1]`,
    `weights[target]` and `target in {0, 1}`. So does anything computed from such numbers alone."""

    __slots__ = ()
    loan: list[Value]  # all that act so during this call

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Value):
            return self.data == other
        # The engine's dicts of nodes must still tell two equal numbers apart.
        by_engine = sys._getframe(1).f_globals.get("__name__", "").startswith("autograd_core")
        if by_engine or type(other) is not _Lent:
            return self is other
        return self.data == other.data

    def __hash__(self) -> int:
        return hash(self.data)

    def __index__(self) -> int:
        if not self.data.is_integer():
            raise TypeError(f"an index must be a whole number, not {self.data}")
        return int(self.data)

    def _apply(self, op: Op, operands: Any) -> Any:  # type: ignore[override]
        return self._passed_on(Value._apply(op, operands))

    def _passed_on(self, result: Any) -> Any:
        if type(result) is Value and all(type(node) is _Lent for node in result.inputs):
            _lend(result, self.loan)
        return result


def _passing_on(method: Callable[..., Any]) -> Callable[..., Any]:
    def lending(self: _Lent, *others: Any, **named: Any) -> Any:
        result = method(self, *others, **named)
        return result if others and type(others[0]) is Value else self._passed_on(result)

    return lending


for _name, _method in vars(Value).items():  # each operator and function
    if isinstance(_method, FunctionType) and "apply" in _method.__code__.co_names:
        setattr(_Lent, _name, _passing_on(_method))


def _lend(value: Any, loan: list[Value]) -> Any:
    value.__class__, value.loan = _Lent, loan
    loan.append(value)
    return value


@contextmanager
def lent(numbers: list[Any]) -> Iterator[list[Value]]:
    """The numbers as Values, for the length of one call."""
    loan: list[Any] = []
    try:
        yield [n if isinstance(n, Value) else _lend(Value(n), loan) for n in numbers]
    finally:
        for value in loan:  # many equal hashes would slow the backward pass
            value.__class__ = Value if value.operation else Datum
            del value.loan
