"""This file finds the shapes of the inputs for which a derivation holds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from autograd_core import Op, array_ops

from ..algebra.terms import Term, in_order

_LETTERS = "mnpqrs"


def input_shapes(output: Term, inputs: Sequence[Term]) -> dict[Term, tuple[int | str, ...]]:
    """A letter stands for any size, and is the same letter where two sizes must be equal."""
    sizes = _Sizes()
    for term in in_order([output]):
        sizes.add(term)
    found = {term: [sizes.root(axis) for axis in sizes.axes[term]] for term in inputs}
    free = dict.fromkeys(a for axes in found.values() for a in axes if not isinstance(a, int))
    letters = {a: _LETTERS[i] if i < len(_LETTERS) else f"n{i}" for i, a in enumerate(free)}
    return {term: tuple(letters.get(axis, axis) for axis in axes) for term, axes in found.items()}


def depends_on_sizes(output: Term, inputs: Sequence[Term]) -> bool:
    sizes = (size for shape in input_shapes(output, inputs).values() for size in shape)
    return any(isinstance(size, int) and size > 1 for size in sizes)


class _Sizes:
    """An axis is an int if its size is fixed, and otherwise a (term, position) pair."""

    def __init__(self) -> None:
        self.axes: dict[Term, list[Any]] = {}
        self._same_as: dict[Any, Any] = {}

    def root(self, axis: Any) -> Any:
        while axis in self._same_as:
            axis = self._same_as[axis]
        return axis

    def add(self, term: Term) -> None:
        self.axes[term] = own = [(term, position) for position in range(term.ndim)]
        op, given = term.op, [self.axes[operand] for operand in term.operands]
        first = term.operands[0] if term.operands else term
        if op is None:
            pass
        elif isinstance(op, Op) or op is array_ops.mapped or _name(op) == "softmax":
            for operand in term.operands:
                self._broadcast(operand, term)
        elif op in (array_ops.matvec, array_ops.vecmat, array_ops.matmul, array_ops.dot):
            a, b = given
            self._equate([a[-1], *own], [b[0], *a[:-1], *b[1:]])
        elif op in (array_ops.linear, array_ops.batch_linear):
            W, x, b = given
            self._equate([x[-1], *own, *b], [W[1], *x[:-1], W[0], W[0]])
        elif op is array_ops.transpose:
            self._equate(own, given[0][::-1])
        elif op is array_ops.reshape and term.size in term.shape and term.size in first.shape:
            long = given[0][first.shape.index(term.size)]  # a vector, a row or a column as another
            axes = [1 if size == 1 else long for size in (*term.shape, *first.shape)]
            self._equate([*own, *given[0]], axes)
        elif _name(op) == "outer":
            self._equate(own, given[0] + given[1])
        elif _name(op) in ("sum", "mean", "max", "min"):
            along, kept = term.settings["axis"], term.ndim == len(given[0])
            axes = [1 if along in (None, i) else axis for i, axis in enumerate(given[0])]
            self._equate(own, axes if kept else [axis for axis in axes if axis != 1])
        elif getattr(op, "letter", "") == "L" and len(given[0]) == len(given[1]):
            self._equate(*given)
        elif not _name(op).endswith("penalty"):  # indexing and the like hold for one size only
            for each in (term, *term.operands):
                self._equate(self.axes[each], list(map(int, each.shape)))
        if term.shape == (1,):  # the rules do not divide by the size of such a vector
            self._equate(own, [1])

    def _broadcast(self, operand: Term, whole: Term) -> None:
        start = whole.ndim - operand.ndim
        pairs = zip(operand.shape, whole.shape[start:], self.axes[whole][start:], strict=True)
        self._equate(self.axes[operand], [axis if a == b else 1 for a, b, axis in pairs])

    def _equate(self, these: Sequence[Any], those: Sequence[Any]) -> None:
        for a, b in zip(these, those, strict=False):
            a, b = sorted((self.root(a), self.root(b)), key=lambda axis: isinstance(axis, int))
            if a != b:
                self._same_as[a] = b


def _name(op: Any) -> str:
    return str(getattr(op, "name", op))
