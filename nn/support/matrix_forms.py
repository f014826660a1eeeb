"""A layer, a softmax or a loss that ran on lists can say here what it was in matrices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any
from weakref import ref

from autograd_core import (
    Array,
    ArrayCall,
    ArrayOp,
    Group,
    Value,
    array_ops,
    close_group,
    open_group,
    ops,
    shapes,
)

from .logits import array_softmax
from .names import name_of


class _OnRequest(Group):
    """It works out its array calls when they are first asked for, if all its results still exist.

    It refers to those weakly, since each refers back to it. With that circle, old graphs would
    wait for the garbage collector, and a training step would take half as long again.
    """

    __slots__ = ("_found", "_results")
    _found: list[ArrayCall]

    def remember(self, results: list[Value]) -> None:
        self._results = [*map(ref, results)]

    def array_calls(self) -> Sequence[ArrayCall]:
        if not hasattr(self, "_found"):
            results = [reference() for reference in getattr(self, "_results", ())]
            if not results or any(result is None for result in results):
                return []
            self._found = self._calls_that_made(results)
        return self._found

    def _calls_that_made(self, results: list[Any]) -> list[ArrayCall]:
        raise NotImplementedError

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        found, (_, fields) = self.array_calls(), super().__getstate__()
        kept = {name: fields[name] for name in Group.__slots__}
        return None, kept | {"_found": found}


class LayerGroup(_OnRequest):
    """This holds the nodes of one call of a Layer."""

    __slots__ = ()

    def _calls_that_made(self, results: list[Any]) -> list[ArrayCall]:
        layer: Any = self.owner
        if type(layer).forward.__module__ != "nn.layers" or not layer._is_one_matrix():
            return []
        g = layer.activation
        sums: Any = results[0].inputs if g == "softmax" else list(map(self._sum_behind, results))
        if any(z is None or z.operation is not ops.affine for z in sums):
            return []
        terms = [list(z.operands) for z in sums]  # the weights, as many inputs, the bias
        count = len(terms[0]) // 2
        W, b = as_matrix([row[:count] for row in terms], [row[-1] for row in terms])
        x = Array.of((count,), terms[0][count:-1])
        z, a = Array.of((len(sums),), list(sums), "z"), Array.of((len(sums),), results, "a")
        z.source = ArrayCall(array_ops.linear, [W, x, b], {}, z)
        first = results[0]
        if callable(g):
            a.source = ArrayCall(array_ops.mapped, [z], {"name": name_of(g)}, a)
        elif g == "softmax":
            a.source = ArrayCall(array_softmax, [z], {}, a)
        elif first is not sums[0]:
            operands = [z, *first.operands[1:]]  # a leaky ReLU also has its leak
            a.source = ArrayCall(array_ops.entrywise, operands, {"op": first.operation}, a)
        else:
            z.label = "a"  # a linear layer has no second op
        return [z.source, a.source] if a.source else [z.source]

    def _sum_behind(self, output: Value) -> Value | None:
        """A neuron's weighted sum is the one `affine` that takes nothing from inside the layer."""
        stack = [output]
        while stack:
            node = stack.pop()
            # Of the groups that made its inputs, just those inside the layer began after it.
            inner = [n for n in node.inputs if n.op and n.group and n.group.order > self.order]
            if node.operation is ops.affine and not inner:
                return node
            stack += inner
        return None


class ListGroup(_OnRequest):
    """This holds the nodes of an array op that was given lists, and so is drawn as scalars."""

    __slots__ = ("op", "operands", "shape")
    op: ArrayOp
    operands: Sequence[Any]
    shape: tuple[int, ...]

    def _calls_that_made(self, results: list[Any]) -> list[ArrayCall]:
        result = Array.of(self.shape, results) if self.shape else results[0]
        call = ArrayCall(self.op, self.operands, {}, result)
        if self.shape:
            result.source = call
        return [call]


def as_matrix(rows: list[Any], biases: list[Any]) -> tuple[Array, Array | float]:
    """Return W and b as Arrays of these very Values. If no bias is a Value, b may be just 0."""
    W = Array.of((len(rows), len(rows[0])), [w for row in rows for w in row], "W")
    has_biases = any(type(bias) is not float or bias for bias in biases)
    return W, Array.of((len(biases),), biases, "b") if has_biases else 0.0


def apply_to_lists(op: ArrayOp, operands: Sequence[Any], name: str) -> Any:
    """Run an array op in a group with this name, and return its result as a Value or as lists."""
    group = ListGroup(name)
    token = open_group(group)
    try:
        result = op.forward(*operands)
    finally:
        close_group(token)
    group.op, group.operands = op, operands
    group.shape, entries = ((), [result]) if isinstance(result, Value) else shapes.flattened(result)
    group.remember(entries)
    return result
