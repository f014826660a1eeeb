"""A `Value` is a number that remembers the op and the inputs that made it.

Every operator is one line that calls `apply`, which is the whole forward pass.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import isfinite, nan
from typing import Any, TypeAlias

from . import ops
from .backward import backward, pass_back
from .copying import reduce_value, restore_value
from .errors import NO_SUCH_NUMBER, forward_error
from .groups import Group, current_group
from .op import Op
from .ops import (
    absolute,
    add,
    cos,
    div,
    exp,
    leaky_relu,
    log,
    mul,
    neg,
    power,
    relu,
    sigmoid,
    sin,
    softplus,
    sqrt,
    sub,
    tan,
    tanh,
)  # fmt: skip
from .support.checks import to_float, to_label
from .support.conveniences import Conveniences
from .support.dispatch import find_handler

Operand: TypeAlias = "Value | float"


class Value(Conveniences):
    """A Value is one node of a computation graph.

    >>> x = Value(2.0, label="x")
    >>> y = x * x + 1
    >>> y.backward()
    >>> y.data, x.grad
    (5.0, 4.0)
    """

    # fmt: off
    data: float
    grad: float
    label: str
    group: Group | None   # for pictures: the `with group(...)` that it was made in
    operation: Op | None  # None for a leaf
    left: Value | None    # the operands, with None for a constant
    right: Value | None
    # The numbers of the forward pass, kept so that a later change to .data cannot reach a gradient.
    left_number: float
    right_number: float
    result: float
    terms: tuple[list[Value | None], list[float]] | None  # a wide op's operands and numbers

    parameter = False     # on a leaf: pictures show it as a weight
    frozen = False        # on a leaf: optimizers leave it alone

    # Slots make a node small and quick. With __dict__, you can still add fields of your own.
    __slots__ = ("__dict__", "__weakref__", "data", "grad", "group", "label", "left", "left_number",
                 "operation", "result", "right", "right_number", "terms")
    # fmt: on

    def __init__(self, data: float, label: str = "", *, parameter: bool = False) -> None:
        self.data = to_float(data)
        self.grad = 0.0
        self.label = to_label(label) if label else ""
        self.group = current_group()
        self.operation = self.left = self.right = self.terms = None
        if parameter:
            self.parameter = True

    # fmt: off
    def __add__(self, other: Operand) -> Value:      return apply(add, self, other)
    def __sub__(self, other: Operand) -> Value:      return apply(sub, self, other)
    def __mul__(self, other: Operand) -> Value:      return apply(mul, self, other)
    def __truediv__(self, other: Operand) -> Value:  return apply(div, self, other)
    def __pow__(self, other: Operand) -> Value:      return apply(power, self, other)

    # Python calls these when a plain number is on the left, as in 2 - x.
    def __radd__(self, other: float) -> Value:       return apply(add, other, self)
    def __rsub__(self, other: float) -> Value:       return apply(sub, other, self)
    def __rmul__(self, other: float) -> Value:       return apply(mul, other, self)
    def __rtruediv__(self, other: float) -> Value:   return apply(div, other, self)
    def __rpow__(self, other: float) -> Value:       return apply(power, other, self)

    def __pos__(self) -> Value:   return self
    def __neg__(self) -> Value:   return apply(neg, self)
    def __abs__(self) -> Value:   return apply(absolute, self)
    def exp(self) -> Value:       return apply(exp, self)
    def log(self) -> Value:       return apply(log, self)
    def sqrt(self) -> Value:      return apply(sqrt, self)
    def sin(self) -> Value:       return apply(sin, self)
    def cos(self) -> Value:       return apply(cos, self)
    def tan(self) -> Value:       return apply(tan, self)
    def tanh(self) -> Value:      return apply(tanh, self)
    def sigmoid(self) -> Value:   return apply(sigmoid, self)
    def softplus(self) -> Value:  return apply(softplus, self)
    def relu(self) -> Value:      return apply(relu, self)
    def leaky_relu(self, leak: Operand = 0.01) -> Value: return apply(leaky_relu, self, leak)
    # fmt: on

    def edges(self) -> Iterable[tuple[Value | None, Any]]:
        """Pair each input of a computed node with the local derivative ∂self/∂input.

        The slope toward a constant is not worked out, or else it comes with None.
        """
        op: Any = self.operation
        if op.is_unary:
            return ((self.left, op.slopes[0](self.result, self.left_number)),)
        if self.terms:
            sources, numbers = self.terms
            return zip(sources, op.all_partials(self.result, numbers))  # noqa: B905
        by_left, by_right = op.slopes
        out, a, b = self.result, self.left_number, self.right_number
        if self.right is None:
            return ((self.left, by_left(out, a, b)),)
        if self.left is None:
            return ((self.right, by_right(out, a, b)),)
        return (self.left, by_left(out, a, b)), (self.right, by_right(out, a, b))

    def backward(self) -> None:
        """Add ∂self/∂leaf to each leaf's `.grad`. Other nodes get this pass's gradient alone."""
        backward(self)

    def pass_back(self) -> None:
        """Take one step of backprop by hand: each input's `.grad` gains `self.grad` × local."""
        pass_back(self)

    def named(self, label: str) -> Value:
        """Set the label and return this same Value."""
        self.label = str(label)
        return self

    def detach(self) -> Value:
        """Return a new leaf with the same number, so that no gradient flows back through it."""
        return Value(self.data)

    @property
    def op(self) -> str | None:
        """This is the name of the op that made this Value, or None for a leaf."""
        return self.operation.name if self.operation else None

    @property
    def inputs(self) -> tuple[Value, ...]:
        """These are the operands that are Values. `x * x` has two, and `x * 2` has one."""
        if self.terms:
            return tuple([source for source in self.terms[0] if source is not None])
        if self.left is None:
            return () if self.right is None else (self.right,)
        return (self.left,) if self.right is None else (self.left, self.right)

    @property
    def operands(self) -> tuple[Operand, ...]:
        """These are all the operands in order, with constants as floats."""
        sources = self.terms[0] if self.terms else (self.left, self.right)
        pairs = zip(sources, self.numbers)  # noqa: B905
        return tuple([number if source is None else source for source, number in pairs])

    @property
    def numbers(self) -> tuple[float, ...]:
        """These are the operands' numbers as the forward pass saw them."""
        if self.operation is None:
            return ()
        if self.terms:
            return tuple(self.terms[1])
        if self.operation.is_unary:
            return (self.left_number,)
        return self.left_number, self.right_number

    @staticmethod
    def _apply(op: Op, operands: Sequence[Any]) -> Value:  # how tanh(x) gets to `apply`
        return apply_wide(op, operands) if op.is_wide else apply(op, *operands)

    __reduce__, __setstate__ = reduce_value, restore_value  # for pickle and deepcopy


new_node = object.__new__  # makes an empty Value, without the __init__ that is for leaves
ORDINARY = {Value, float, int, type(None)}


def apply(op: Op, left: Any, right: Any = None) -> Value:
    """This is the forward pass: compute `op` on Values or constants, and remember how."""
    if type(left) not in ORDINARY or type(right) not in ORDINARY:
        operands = [left] if op.is_unary else [left, right]
        if handler := find_handler(op, operands):  # an Array, or a stand-in, does the op its way
            return handler(op, operands)  # type: ignore[no-any-return]
    node = new_node(Value)
    if type(left) is Value:  # the usual case, which is worth sparing a call
        node.left, a = left, float(left.data)
    else:
        node.left, a = unpack(left)
    if type(right) is Value:
        node.right, b = right, float(right.data)
    elif op.is_unary:
        node.right, b = None, 0.0
    else:
        node.right, b = unpack(right)
    forward = op.forward
    try:
        out = forward(a) if op.is_unary else forward(a, b)
    except NO_SUCH_NUMBER:  # such as log(0)
        out = nan
    node.data = node.result = out
    node.operation = op
    node.left_number = a
    node.right_number = b
    node.terms = None
    node.grad = 0.0
    node.label = ""
    node.group = current_group()
    if not isfinite(out):
        raise forward_error(op, node)
    return node


def unpack(operand: Any) -> tuple[Value | None, float]:
    """Return the node to send a gradient to, which a constant does not have, and the number."""
    if type(operand) is float and isfinite(operand):
        return None, operand
    if isinstance(operand, Value):
        return operand, float(operand.data)
    return None, to_float(operand)


# That is the whole engine. What follows only saves time: a neuron's w·x + b as one node, and not
# as a node for each product and each sum.


def apply_wide(op: Op, operands: Sequence[Any]) -> Value:
    """Do as `apply` does, for any number of operands."""
    sources: list[Value | None] = []
    numbers: list[float] = []
    has_looked = False  # for a handler, which an Array or a stand-in would bring
    for operand in operands:
        if type(operand) is Value:
            sources.append(operand)
            numbers.append(float(operand.data))
            continue
        if type(operand) is float and isfinite(operand):
            sources.append(None)
            numbers.append(operand)
            continue
        if type(operand) not in ORDINARY and not has_looked:
            if handler := find_handler(op, operands):
                return handler(op, operands)  # type: ignore[no-any-return]
            has_looked = True
        source, number = unpack(operand)
        sources.append(source)
        numbers.append(number)
    try:
        out = op.forward(numbers)
    except NO_SUCH_NUMBER:
        out = nan
    node = new_node(Value)
    node.data = node.result = out
    node.operation = op
    node.left = node.right = None
    node.terms = sources, numbers
    node.grad = 0.0
    node.label = ""
    node.group = current_group()
    if not isfinite(out):
        raise forward_error(op, node)
    return node


def total(values: Iterable[Operand]) -> Value:
    """Return the sum of `values` as one node."""
    return apply_wide(ops.total, tuple(values))


def affine(weights: Iterable[Operand], inputs: Iterable[Operand], bias: Operand = 0.0) -> Value:
    """Return w·x + b as one node."""
    if type(weights) is not list or type(inputs) is not list:
        weights, inputs = list(weights), list(inputs)
    if len(weights) != len(inputs):
        hint = "; a data set is a list of rows, as in [[1, 2]]" if len(inputs) == 1 else ""
        raise ValueError(f"got {len(inputs)} inputs for {len(weights)} weights{hint}")
    return apply_wide(ops.affine, [*weights, *inputs, bias])
