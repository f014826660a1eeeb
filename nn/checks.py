"""Checks on settings, with errors that name the setting."""

from __future__ import annotations

from numbers import Integral

from autograd_core import to_float


def whole(name: str, number: object, least: int = 1) -> int:
    """`number` as an int of at least `least`."""
    if not isinstance(number, Integral) or int(number) < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, not {number!r}")
    return int(number)


def non_negative(name: str, number: object) -> float:
    """`number` as a float of 0 or more."""
    try:
        result = to_float(number)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name}: {error}") from None
    if result < 0:
        raise ValueError(f"{name} must not be negative, but it is {number}")
    return result


def positive(name: str, number: object) -> float:
    """`number` as a float above 0."""
    if result := non_negative(name, number):
        return result
    raise ValueError(f"{name} must be above 0")


def fraction(name: str, number: object) -> float:
    """`number` as a float in [0, 1)."""
    if (result := non_negative(name, number)) < 1:
        return result
    raise ValueError(f"{name} must be at least 0 and below 1, not {number}")
