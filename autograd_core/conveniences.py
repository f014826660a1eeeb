"""How a Value compares, prints and is copied. None of it bears on gradients."""

from __future__ import annotations

from typing import Any, NoReturn

from .copying import reduce_value, restore_value
from .errors import is_array, to_float
from .naming import printable


class Conveniences:
    """The base of `Value`. Order compares the numbers, and `==` stays identity, so that a Value
    can be a dict's key."""

    __slots__ = ()
    data: float
    grad: float
    label: str

    def __lt__(self, other: Any) -> Any:
        return NotImplemented if is_array(other) else self.data < number_of(other)

    def __le__(self, other: Any) -> Any:
        return NotImplemented if is_array(other) else self.data <= number_of(other)

    def __gt__(self, other: Any) -> Any:
        return NotImplemented if is_array(other) else self.data > number_of(other)

    def __ge__(self, other: Any) -> Any:
        return NotImplemented if is_array(other) else self.data >= number_of(other)

    def __bool__(self) -> bool:
        return bool(self.data)

    def __int__(self) -> int:
        return int(self.data)

    def __float__(self) -> NoReturn:
        raise TypeError(
            "a Value does not turn into a float, which would drop its gradient: "
            "write v.exp() for math.exp(v), and so on, or take v.data for the bare number"
        )

    def __format__(self, spec: str) -> str:
        return format(self.data, spec) if spec else repr(self)

    def __repr__(self) -> str:
        label = f", label={printable(repr(self.label))}" if self.label else ""
        return f"Value(data={self.data!r}, grad={self.grad!r}{label})"

    def _no_requires_grad(self, *setting: object) -> NoReturn:
        raise AttributeError("requires_grad is PyTorch's: to stop training p, set p.frozen = True")

    # Any other name can be set on a Value, so this one would be ignored in silence.
    requires_grad = property(_no_requires_grad, _no_requires_grad)

    __reduce__ = reduce_value
    __setstate__ = restore_value


def number_of(operand: Any) -> float:
    """The number in a Value or a constant."""
    return operand.data if isinstance(operand, Conveniences) else to_float(operand)
