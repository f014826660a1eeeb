"""This file finds the shapes of the inputs for which a derivation holds.

An axis is an int if its size is fixed, and otherwise a (term, position) pair.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from autograd_core import Op, array_ops

from ..algebra.terms import Term, in_order

_LETTERS = "mnpqrs"


def input_shapes(output: Term, inputs: Sequence[Term]) -> dict[Term, tuple[int | str, ...]]:
    """A letter stands for any size, and is the same letter where two sizes must be equal."""
    same_as: dict[Any, Any] = {}

    def root(axis: Any) -> Any:
        while axis in same_as:
            axis = same_as[axis]
        return axis

    for term in in_order([output]):
        pairs = list(zip(*_equal_axes(term), strict=False)) if term.op else []
        if term.shape == (1,):  # the rules do not divide by the size of such a vector
            pairs.append(((term, 0), 1))
        for pair in pairs:
            a, b = sorted(map(root, pair), key=lambda axis: isinstance(axis, int))
            if a != b:
                same_as[a] = b
    found = {term: list(map(root, _axes(term))) for term in inputs}
    free = dict.fromkeys(a for axes in found.values() for a in axes if not isinstance(a, int))
    letters = {a: _LETTERS[i] if i < len(_LETTERS) else f"n{i}" for i, a in enumerate(free)}
    return {term: tuple(letters.get(axis, axis) for axis in axes) for term, axes in found.items()}


def _axes(*terms: Term) -> list[Any]:
    return [(term, position) for term in terms for position in range(term.ndim)]


def _equal_axes(term: Term) -> tuple[list[Any], list[Any]]:
    """Give two lists of axes, which the term's op needs to be equal pair by pair."""
    op, own, given = term.op, _axes(term), list(map(_axes, term.operands))
    name, every = getattr(op, "name", op), _axes(term, *term.operands)
    sizes = [int(each.shape[position]) for each, position in every]
    if isinstance(op, Op) or name in ("mapped", "softmax"):  # shapes line up at their ends
        places = [position - each.ndim for each, position in every]
        pairs = zip(places, sizes, strict=True)
        return every, [own[place] if size == term.shape[place] else 1 for place, size in pairs]
    if op is array_ops.outer:
        return own, given[0] + given[1]
    if name in ("matvec", "vecmat", "matmul", "dot"):
        a, b = given
        return [a[-1], *own], [b[0], *a[:-1], *b[1:]]
    if name in ("linear", "batch_linear"):
        W, x, b = given
        return [x[-1], *own, *b], [W[1], *x[:-1], W[0], W[0]]
    if op is array_ops.transpose:
        return own, given[0][::-1]
    if op is array_ops.reshape and set(sizes) <= {1, term.size}:  # as a vector to a column
        long = given[0][term.operands[0].shape.index(term.size)]
        return every, [1 if size == 1 else long for size in sizes]
    if name in ("sum", "mean", "max"):
        axes = [1 if term.settings["axis"] in (None, i) else a for i, a in enumerate(given[0])]
        return own, axes if len(own) == len(axes) else [axis for axis in axes if axis != 1]
    if getattr(op, "letter", "") == "L" and len(given[0]) == len(given[1]):
        return given[0], given[1]
    if name.endswith("penalty"):
        return [], []
    return every, sizes  # indexing and the like hold for one size only
