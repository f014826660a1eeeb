"""`Calls` holds NumPy calls on fixed arrays, planned once and run many times.

On a small batch a call's overhead is all of its time, so a run allocates and looks up nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import prod
from typing import Any

import numpy as np

from ...randomness import uniform
from ..memory import aligned

_OPPOSITES = {"less": "greater_equal", "greater": "less_equal", "equal": "not_equal"}
_OPPOSITES |= {opposite: test for test, opposite in _OPPOSITES.items()}


def all_finite(numbers: Any) -> bool:
    # A dot product is a little quicker, but it wakes BLAS's threads, which a busy machine stalls.
    return bool(np.count_nonzero(np.isfinite(numbers)) == numbers.size)


class Held:
    """This holds an array as the leaf of an expression."""

    def __init__(self, array: Any) -> None:
        self.array = array


class Calls:
    def __init__(self) -> None:
        self._calls: list[Callable[[], Any]] = []
        self._known: dict[Any, Any] = {}  # the arrays that hold expressions for good
        self._stack: dict[Any, Any] = {}  # for results on the way, by their shape and depth

    def add(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._calls.append(partial(function, *arguments))

    def product(self, a: Any, b: Any, out: Any) -> None:
        """Plan `out[...] = a @ b`. `dot` is quicker to call, but it clears `out` first."""
        if out.size < 4000 or len(b) == 1:  # matmul does not give an outer product to BLAS
            self.add(a.dot, b, out)
            return
        # With AVX-512, OpenBLAS has a quicker way for up to a million multiplications.
        width = 1_000_000 // a.size // 8 * 8
        width = width if width >= 256 else out.shape[1]
        for start in range(0, out.shape[1], width):
            self.add(np.matmul, a, b[:, start : start + width], out[:, start : start + width])

    def finished(self) -> Callable[[], None]:
        """Return a function that makes the calls so far. Later calls may use what these compute."""
        calls, self._calls = self._calls, []

        def run() -> None:
            for call in calls:
                call()

        return run

    def assign(self, out: Any, expression: Any, for_good: bool = False) -> None:
        """Plan `out[...] = expression`. With `for_good`, no other call may write to `out`."""
        if for_good and type(expression) is float:
            out[...] = expression
            return
        expression = _simplified(expression)
        # Working in place touches less memory, which is most of the time that a large call takes.
        bottom = {} if _reads(expression, out) else {(out.shape, False, 0): out}
        if (result := self._evaluate(expression, 0, bottom, out)) is not out:
            self.add(out.__setitem__, ..., result)
        elif for_good:
            self._known[expression] = out

    def _evaluate(self, expression: Any, depth: int, bottom: dict[Any, Any], out: Any) -> Any:
        """Return an array for the result: `out` if that fits, or else the stack's at this depth."""
        if type(expression) is not tuple:
            return expression.array if isinstance(expression, Held) else np.array(expression)
        if expression in self._known:
            return self._known[expression]
        name, arrays, free = expression[0], [], depth
        for operand in expression[1:]:
            arrays.append(self._evaluate(operand, free, bottom, None))
            free += type(operand) is tuple and operand not in self._known
        shape, is_test = np.broadcast(*arrays).shape, name in _OPPOSITES
        if out is None or out.shape != shape:
            # A gate's slope and a sigmoid's loss ask for these again, so they get their own room.
            if name in ("flag", "mask", "exp"):
                out = self._known[expression] = _new(shape, False)
            elif (out := bottom.get(key := (shape, is_test, depth), self._stack.get(key))) is None:
                out = self._stack[key] = _new(shape, is_test)
        if name == "flag":
            self.add(out.view(np.int64).__setitem__, ..., *arrays)
        elif name == "mask":
            self.add(out.__setitem__, ..., *arrays)
        elif name == "uniform":
            self.add(lambda: np.copyto(out, uniform(arrays[0].astype(np.int64))))
        elif name.startswith("bits "):
            self.add(getattr(np, name[5:]), *(array.view(np.int64) for array in (*arrays, out)))
        else:
            self.add(getattr(np, name), *arrays, out)
        return out


def _new(shape: tuple[int, ...], is_test: bool) -> Any:
    return np.empty(shape, bool) if is_test else aligned(prod(shape)).reshape(shape)


def _reads(expression: Any, array: Any) -> bool:
    if type(expression) is tuple:
        return any(_reads(operand, array) for operand in expression[1:])
    return isinstance(expression, Held) and np.may_share_memory(expression.array, array)


def _simplified(expression: Any) -> Any:
    """Return the same numbers from fewer or quicker calls."""
    if type(expression) is not tuple:
        return expression
    match expression[0], *map(_simplified, expression[1:]):
        case ("multiply", 1.0, a) | ("multiply", a, 1.0):
            return a
        case "multiply", a, b if a == b:
            return "square", a
        case "where", (test, *sides), 0.0, no:
            return _choice((_OPPOSITES[test], *sides), no, 0.0)
        case "where", test, yes, no:
            return _choice(test, yes, no)
        case call:
            return call


def _choice(test: Any, yes: Any, no: Any) -> Any:
    """np.where stumbles on tests that it cannot predict, and is five times as slow as these."""
    if no == 0 and (yes == 1 or isinstance(yes, Held)):
        return ("mask", test) if yes == 1 else ("multiply", ("mask", test), yes)
    # This is no + flag × (yes − no) in integers, on the floats' own bits. It is exact, and ignores
    # a NaN in the branch that is not taken.
    if no == 0:
        return "bits multiply", ("flag", test), yes
    return "bits add", no, ("bits multiply", ("flag", test), ("bits subtract", yes, no))
