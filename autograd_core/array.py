"""An `Array` is a vector or a matrix of Values.

It has no backward pass of its own. An array op makes ordinary scalar nodes, inside a group that
records the op, its operands and its result. `array_ops.py` lists the ops.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import Any, Self

from . import array_ops, ops
from .array_op import ArrayCall, ArrayGroup, ArrayOp
from .groups import close_group, open_group
from .naming import entry_label
from .op import Op
from .support import shapes
from .support.array_conveniences import ArrayConveniences
from .support.checks import to_float
from .support.dispatch import leading_stand_ins
from .support.shapes import Shape
from .value import Value


class Array(ArrayConveniences):
    """An Array is made from numbers, Values or a NumPy array, and works as NumPy's arrays do.

    >>> W = Array([[1, 2], [3, 4]], "W", parameter=True)
    >>> x = Array([5, 6], "x")
    >>> (W @ x).sum().backward()
    >>> W.grad, x.grad
    ([[5.0, 6.0], [5.0, 6.0]], [4.0, 6.0])

    A plain list or a NumPy array that meets an Array is a constant, and gets no gradient. As with
    a Value, `==` is identity.
    """

    shape: Shape
    entries: list[Any]  # row after row: Values, and floats for constants
    label: str
    source: ArrayCall | None  # the op that made it

    def __init__(self, data: Any, label: str = "", *, parameter: bool = False) -> None:
        if not isinstance(label, str):
            raise TypeError("an Array's rows go in one list, as in Array([[1, 2], [3, 4]], 'W')")
        data = list(data) if isinstance(data, Iterator) else data
        self.shape, given = shapes.flattened(data)
        if not self.shape:
            raise TypeError(f"an Array is made from a list, and a Value from {data!r:.40}")
        self.entries = shapes.converted(as_node, given, self.shape)
        self.label, self.source = "", view_of(data, self)
        if label:
            self.named(label)
        if parameter:
            self.parameter = True

    # fmt: off
    def __add__(self, other: Any) -> Array:       return entrywise(ops.add, self, other)
    def __sub__(self, other: Any) -> Array:       return entrywise(ops.sub, self, other)
    def __mul__(self, other: Any) -> Array:       return entrywise(ops.mul, self, other)
    def __truediv__(self, other: Any) -> Array:   return entrywise(ops.div, self, other)
    def __pow__(self, other: Any) -> Array:       return entrywise(ops.power, self, other)
    def __matmul__(self, other: Any) -> Any:      return matmul(self, other)

    def __radd__(self, other: Any) -> Array:      return entrywise(ops.add, other, self)
    def __rsub__(self, other: Any) -> Array:      return entrywise(ops.sub, other, self)
    def __rmul__(self, other: Any) -> Array:      return entrywise(ops.mul, other, self)
    def __rtruediv__(self, other: Any) -> Array:  return entrywise(ops.div, other, self)
    def __rpow__(self, other: Any) -> Array:      return entrywise(ops.power, other, self)
    def __rmatmul__(self, other: Any) -> Any:     return matmul(other, self)

    # A comparison gives a mask of ones and zeros.
    def __gt__(self, other: Any) -> Array:        return entrywise(ops.greater, self, other)
    def __lt__(self, other: Any) -> Array:        return entrywise(ops.greater, other, self)
    def __ge__(self, other: Any) -> Array:        return entrywise(ops.at_least, self, other)
    def __le__(self, other: Any) -> Array:        return entrywise(ops.at_least, other, self)

    def __pos__(self) -> Array:   return self
    def __neg__(self) -> Array:   return entrywise(ops.neg, self)
    def __abs__(self) -> Array:   return entrywise(ops.absolute, self)
    def exp(self) -> Array:       return entrywise(ops.exp, self)
    def log(self) -> Array:       return entrywise(ops.log, self)
    def sqrt(self) -> Array:      return entrywise(ops.sqrt, self)
    def sin(self) -> Array:       return entrywise(ops.sin, self)
    def cos(self) -> Array:       return entrywise(ops.cos, self)
    def tan(self) -> Array:       return entrywise(ops.tan, self)
    def tanh(self) -> Array:      return entrywise(ops.tanh, self)
    def sigmoid(self) -> Array:   return entrywise(ops.sigmoid, self)
    def softplus(self) -> Array:  return entrywise(ops.softplus, self)
    def relu(self) -> Array:      return entrywise(ops.relu, self)
    def leaky_relu(self, leak: Any = 0.01) -> Array: return entrywise(ops.leaky_relu, self, leak)
    # fmt: on

    def map(self, function: Callable[[Any], Any], name: str = "g") -> Array:
        """Apply a function of one Value to each entry. Pictures call it `name`."""

        def as_new_node(entry: Any) -> Any:
            result = function(entry)
            return ops.identity(result) if result is entry else result

        def forward(array: Array, name: str) -> Any:
            return array_ops.mapped.forward(array, as_new_node)

        mapped: Array = self.apply(array_ops.mapped, [self], {"name": name}, forward)
        return mapped

    def outer(self, other: Any) -> Any:
        """Return the matrix x yᵀ, which has the product of each pair of entries."""
        other = as_operand(other)
        if (self.ndim, len(shapes.shape_of(other))) != (1, 1):
            raise shapes.mismatch("outer", self, other, "both must be vectors")
        shapes.check_product("outer", self, other, 1)
        return array_ops.outer(self, other)

    def sum(self, axis: Any = None, keepdims: bool = False) -> Any:
        """Add up all the entries, as one Value, or each column (axis 0) or row (axis 1)."""
        return array_ops.sum_of(self, axis=shapes.axis_of(self, axis), keepdims=keepdims)

    def mean(self, axis: Any = None, keepdims: bool = False) -> Any:
        return array_ops.mean_of(self, axis=shapes.axis_of(self, axis), keepdims=keepdims)

    def max(self, axis: Any = None, keepdims: bool = False) -> Any:
        return array_ops.max_of(self, axis=shapes.axis_of(self, axis), keepdims=keepdims)

    # The next three are views: the same nodes, arranged in another way.

    @property
    def T(self) -> Any:
        if self.source and self.source.op is array_ops.transpose and not self.label:
            return self.source.operands[0]
        return array_ops.transpose(self) if self.ndim == 2 else self

    def reshape(self, *sizes: Any) -> Any:
        shape = shapes.resolved(self, sizes)
        return self if shape == self.shape else array_ops.reshape(self, shape=shape)

    def __getitem__(self, key: Any) -> Any:
        return array_ops.index(self, key=shapes.as_key(self, key))

    def named(self, label: str) -> Self:
        """Set the label and return this same Array. Its entries become W₁₁, W₁₂ and so on."""
        old, self.label = self.label, str(label)
        if self.source and self.source.op.is_view:
            return self  # its entries are those of another array
        places = product(*(range(1, size + 1) for size in self.shape))
        for entry, place in zip(self.entries, places, strict=True):
            if isinstance(entry, Value) and (
                not entry.label or entry.label == entry_label(old, *place)
            ):
                entry.label = entry_label(self.label, *place) if self.label else ""
        return self

    def rows(self) -> list[list[Any]]:
        rows: list[list[Any]] = shapes.nested(self.entries, self.shape)
        return rows

    def columns(self) -> list[list[Any]]:
        return [self.entries[start :: self.shape[1]] for start in range(self.shape[1])]

    @classmethod
    def of(cls, shape: Shape, entries: list[Any], label: str = "") -> Self:
        """Make an Array of exactly these entries, with no checks and no new nodes or labels."""
        array = object.__new__(cls)
        array.shape, array.entries, array.label, array.source = shape, entries, label, None
        return array

    @staticmethod
    def apply(
        op: ArrayOp,
        operands: Sequence[Any],
        settings: dict[str, Any],
        forward: Callable[..., Any] | None = None,
    ) -> Any:
        """Run the forward pass of an array op: make its scalar nodes, and record what they are."""
        group = ArrayGroup(op.name)
        token = open_group(group)
        try:
            if not forward and (stand_ins := leading_stand_ins(operands)):
                made = stand_ins[0].take_over_array(op, operands, settings)
            else:
                made = (forward or op.forward)(*operands, **settings)
            shape, entries = shapes.flattened(made)
        finally:
            close_group(token)
        result = Array.of(shape, entries) if shape else entries[0]
        group.call = ArrayCall(op, operands, settings, result)
        if shape:
            result.source = group.call
        return result

    @staticmethod
    def take_over(op: Op, operands: Sequence[Any]) -> Array:
        """Compute a scalar op that has an Array among its operands, as in tanh(x) or v * x."""
        if op in (ops.total, ops.affine):
            raise TypeError(f"{op.name} takes Values, and not Arrays: use + and @, or .sum()")
        return entrywise(op, *operands)

    _apply = take_over


def as_operand(thing: Any) -> Any:
    """Return an Array, a Value or a float. Plain numbers in a list stay constants."""
    if isinstance(thing, Array | Value):
        return thing
    shape, given = shapes.flattened(thing)
    entries = shapes.converted(as_entry, given, shape)
    if not shape:
        return entries[0]
    array = Array.of(shape, entries)
    array.given_as, array.source = thing, view_of(thing, array)
    return array


def values_of(*things: Any) -> list[Any]:
    """List the things, with each Array among them replaced by its Values."""
    return [v for each in things for v in (each.values() if isinstance(each, Array) else [each])]


def as_node(entry: Any) -> Value:
    return entry if isinstance(entry, Value) else Value(entry)


def as_entry(entry: Any) -> Value | float:
    return entry if isinstance(entry, Value) else to_float(entry)


def view_of(data: Any, array: Array) -> ArrayCall | None:
    """Record where `array` comes from, if `data` is an Array or a list with Arrays for rows."""
    if isinstance(data, Array):
        return ArrayCall(array_ops.reshape, [data], {"shape": data.shape}, array)
    if not isinstance(data, list | tuple) or not any(isinstance(row, Array) for row in data):
        return None
    pairs = zip(data, array.rows(), strict=True)
    rows = [given if isinstance(given, Array) else as_operand(row) for given, row in pairs]
    return ArrayCall(array_ops.stack, rows, {}, array)


def entrywise(op: Op, *operands: Any) -> Array:
    """Apply a scalar op to each entry, with broadcasting."""
    result: Array = array_ops.entrywise(*map(as_operand, operands), op=op)
    return result


def matmul(a: Any, b: Any) -> Any:
    """Return a @ b. A vector is a row on the left, and a column on the right."""
    a, b = as_operand(a), as_operand(b)
    if not shapes.shape_of(a) or not shapes.shape_of(b):
        raise shapes.mismatch("@", a, b, "multiply by a single number with *")
    if a.shape[-1] != b.shape[0]:
        reason = f"the inner sizes, {a.shape[-1]} and {b.shape[0]}, must be equal"
        raise shapes.mismatch("@", a, b, reason)
    shapes.check_product("@", a, b, b.shape[0])
    if a.ndim == 1:
        return array_ops.dot(a, b) if b.ndim == 1 else array_ops.vecmat(a, b)
    return array_ops.matvec(a, b) if b.ndim == 1 else array_ops.matmul(a, b)


def linear(W: Array, x: Array, b: Array | float = 0.0) -> Any:
    """Return W x + b as one op. For a batch of rows, that is X Wᵀ + b."""
    if x.shape[-1] != W.shape[1]:
        reason = f"it takes {W.shape[1]} inputs, and got {x.shape[-1]}"
        raise shapes.mismatch("a layer", W, x, reason)
    if shapes.shape_of(b) not in ((), W.shape[:1]):
        raise shapes.mismatch("a layer", W, b, "it takes one bias for each row")
    shapes.check_product("a layer", W, x, W.shape[1])
    return array_ops.linear(W, x, b) if x.ndim == 1 else array_ops.batch_linear(W, x, b)


def concatenate(parts: Iterable[Any], axis: int = 0) -> Any:
    """Join arrays end to end, or with `axis=1` side by side. The result has the same nodes."""
    arrays = list(map(as_operand, parts))
    if not arrays or not all(isinstance(part, Array) for part in arrays):
        raise TypeError("concatenate takes a list of arrays: put a single Value in a list, as [v]")
    if axis is None:
        raise TypeError("concatenate needs an axis: 0 for end to end, or 1 for side by side")
    return array_ops.join(*arrays, axis=shapes.axis_of(arrays[0], axis))
