"""How near an answer must be to count as right. `answers.js` applies the same rule."""

from __future__ import annotations

from collections.abc import Iterable
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Context
from functools import lru_cache
from math import isclose, isfinite

_THREE_DIGITS = Context(3, ROUND_HALF_EVEN), Context(3, ROUND_HALF_UP)


@lru_cache(maxsize=4096)
def three_digits(number: float) -> tuple[float, ...]:
    """The number as a sheet asks for it, under each of the two rules for a half."""
    if not isfinite(number):
        return ()
    return tuple(float(rule.create_decimal(f"{number + 0.0:.12g}")) for rule in _THREE_DIGITS)


@lru_cache(maxsize=4096)
def tolerance(exact: float) -> float:
    """How far off an answer may be: 1%, or two decimals if those hold a digit.

    A short number needs no rounding, so it gets much less.
    """
    if not (size := abs(exact)):
        return 1e-8  # This lets a calculator's sin(3.141592654) pass.
    if size < 1000 and isclose(size, round(size, 1), rel_tol=1e-12):
        return min(0.02, 0.02 * size)
    return max(0.01 * size, min(0.005, 0.15 * size)) * (1 + 1e-9)


@lru_cache(maxsize=4096)
def roundings(exact: float) -> frozenset[float]:
    """The ways to write a number that are right beyond doubt."""
    if not isfinite(exact):
        return frozenset()
    two_decimals = round(exact * (1 - 1e-12), 2), round(exact * (1 + 1e-12), 2)
    near = (number for number in two_decimals if abs(number - exact) <= tolerance(exact))
    return frozenset([exact, *three_digits(exact), *near])


def is_among(given: float, numbers: Iterable[float]) -> bool:
    return any(isclose(given, number, rel_tol=1e-9) for number in numbers)


def is_near(given: float, number: float) -> bool:
    """Whether it is within tolerance. Three digits of a longer number always are."""
    return abs(given - number) <= tolerance(number) or is_among(given, roundings(number))


def is_a_rival(slip: float, right: float) -> bool:
    """Whether three digits can tell a slip's number from the right one."""
    return three_digits(slip) not in ((), three_digits(right))


def is_right(given: float, right: Iterable[float], slips: Iterable[float] = ()) -> bool:
    """`right` has the number itself, and then the least and the most that rounding can make it.

    An answer between those beats every slip, unless so much cancels that they take in a slip of
    the other sign. An answer that is merely near must be nearer than any slip.
    """
    exact, low, high = right
    if any(is_among(given, roundings(number)) for number in right):
        return True
    rivals = [number for number in slips if is_a_rival(number, exact)]
    if low <= given <= high:
        return given * exact >= 0 or three_digits(given) not in map(three_digits, rivals)
    off = abs(given - exact) * (1 - 1e-9)
    is_a_slip = any(is_near(given, number) and abs(given - number) < off for number in rivals)
    return is_near(given, exact) and not is_a_slip
