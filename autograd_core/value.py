"""`Value`: a number that remembers the op and the inputs that made it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import isfinite, nan
from typing import Any, NoReturn, TypeAlias

from . import ops
from .backward import backward
from .copying import reduce_value
from .errors import forward_error, to_float
from .op import Op

Operand: TypeAlias = "Value | float"


class Value:
    """One node of a computation graph.

    >>> x = Value(2.0, label="x")
    >>> y = x * x + 1
    >>> y.backward()
    >>> y.data, x.grad
    (5.0, 4.0)

    On a leaf, `parameter` tells pictures that it is a weight, and `frozen` stops its training.
    """

    # A node keeps the numbers that the forward pass saw (_x, _y and the result _out) beside its
    # inputs (_a and _b, None for a constant), so a later change to any `.data` cannot reach its
    # gradient. A wide op keeps a tuple in each of _a and _x. Flat slots spare the other
    # nodes the cost of building tuples.
    __slots__ = (  # noqa: RUF023
        "data", "grad", "label", "parameter", "frozen", "_op", "_a", "_b", "_x", "_y", "_out"
    )  # fmt: skip
    _op: Op | None
    _a: Any
    _b: Any
    _x: Any
    _y: Any
    _out: float

    def __init__(self, data: float, label: str = "", *, parameter: bool = False) -> None:
        self.data = to_float(data)
        self.grad = 0.0
        self.label = str(label) if label else ""
        self.parameter = parameter
        self.frozen = False
        self._op = self._a = self._b = None

    def backward(self) -> None:
        """Add ∂self/∂leaf to each leaf's `.grad`. Other nodes get this pass's gradient alone."""
        backward(self)

    def named(self, label: str) -> Value:
        """Set the label and return this same Value."""
        self.label = str(label)
        return self

    def detach(self) -> Value:
        """A new leaf with the same number, so that no gradient flows back through it."""
        return Value(self.data)

    @property
    def op(self) -> str | None:
        """The name of the op that made this Value, or None for a leaf."""
        return self._op.name if self._op else None

    @property
    def inputs(self) -> tuple[Value, ...]:
        """The operands that are Values, in order. `x * x` has two, and `x * 2` has one."""
        return tuple(operand for operand in self.operands if isinstance(operand, Value))

    @property
    def operands(self) -> tuple[Operand, ...]:
        """All the operands in order, with constants as floats."""
        if self._op is None:
            return ()
        inputs = self._a if self._op.all_partials else (self._a, self._b)
        return tuple([x if a is None else a for a, x in zip(inputs, self.numbers, strict=False)])

    @property
    def numbers(self) -> tuple[float, ...]:
        """The operands' numbers as the forward pass saw them."""
        if self._op is None:
            return ()
        if self._op.all_partials:
            return tuple(self._x)
        return (self._x, self._y) if len(self._op.partials) == 2 else (self._x,)

    # fmt: off
    def __add__(self, other: Operand) -> Value: return _binary(ops.add, self, other)
    def __sub__(self, other: Operand) -> Value: return _binary(ops.sub, self, other)
    def __mul__(self, other: Operand) -> Value: return _binary(ops.mul, self, other)
    def __truediv__(self, other: Operand) -> Value: return _binary(ops.div, self, other)
    def __pow__(self, other: Operand) -> Value: return _binary(ops.power, self, other)
    def __radd__(self, other: float) -> Value: return _binary(ops.add, other, self)
    def __rsub__(self, other: float) -> Value: return _binary(ops.sub, other, self)
    def __rmul__(self, other: float) -> Value: return _binary(ops.mul, other, self)
    def __rtruediv__(self, other: float) -> Value: return _binary(ops.div, other, self)
    def __rpow__(self, other: float) -> Value: return _binary(ops.power, other, self)
    def __neg__(self) -> Value: return _unary(ops.neg, self)
    def __pos__(self) -> Value: return self
    def __abs__(self) -> Value: return _unary(ops.absolute, self)

    def exp(self) -> Value: return _unary(ops.exp, self)
    def log(self) -> Value: return _unary(ops.log, self)
    def sqrt(self) -> Value: return _unary(ops.sqrt, self)
    def sin(self) -> Value: return _unary(ops.sin, self)
    def cos(self) -> Value: return _unary(ops.cos, self)
    def tan(self) -> Value: return _unary(ops.tan, self)
    def tanh(self) -> Value: return _unary(ops.tanh, self)
    def sigmoid(self) -> Value: return _unary(ops.sigmoid, self)
    def softplus(self) -> Value: return _unary(ops.softplus, self)
    def relu(self) -> Value: return _unary(ops.relu, self)
    def leaky_relu(self, leak: Operand = 0.01) -> Value: return _binary(ops.leaky_relu, self, leak)

    # Order compares the numbers. `==` stays identity, so that a Value can be a dict's key.
    def __lt__(self, other: Operand) -> bool: return self.data < number_of(other)
    def __le__(self, other: Operand) -> bool: return self.data <= number_of(other)
    def __gt__(self, other: Operand) -> bool: return self.data > number_of(other)
    def __ge__(self, other: Operand) -> bool: return self.data >= number_of(other)
    def __bool__(self) -> bool: return bool(self.data)
    def __int__(self) -> int: return int(self.data)
    # fmt: on

    def __float__(self) -> NoReturn:
        raise TypeError(
            "a Value does not turn into a float, which would drop its gradient: "
            "write v.exp() for math.exp(v), and so on, or take v.data for the bare number"
        )

    def __format__(self, spec: str) -> str:
        return format(self.data, spec) if spec else repr(self)

    def __repr__(self) -> str:
        label = f", label={self.label!r}" if self.label else ""
        return f"Value(data={self.data!r}, grad={self.grad!r}{label})"

    def __reduce__(self) -> tuple[Any, ...]:
        return reduce_value(self)

    def _apply(self, op: Op, operands: Sequence[Any]) -> Value:
        """A subclass overrides this to give ops another meaning, such as writing a formula."""
        return apply(op, operands)


def number_of(operand: Operand) -> float:
    """The number in a Value or a constant."""
    return operand.data if isinstance(operand, Value) else to_float(operand)


def total(values: Iterable[Operand]) -> Value:
    """The sum of `values` as one node."""
    return apply(ops.total, tuple(values))


def affine(weights: Iterable[Operand], inputs: Iterable[Operand], bias: Operand = 0.0) -> Value:
    """w·x + b as one node."""
    weights, inputs = tuple(weights), tuple(inputs)
    if len(weights) != len(inputs):
        raise ValueError(f"got {len(inputs)} inputs for {len(weights)} weights")
    return apply(ops.affine, (*weights, *inputs, bias))


def apply(op: Op, operands: Sequence[Any]) -> Value:
    """Run `op` forward on any mix of Values and constants, and return the new node."""
    inputs: list[Value | None] = []
    numbers = []
    for operand in operands:
        if type(operand) is not Value:
            if type(operand) is float or not isinstance(operand, Value):
                inputs.append(None)
                numbers.append(to_float(operand))
                continue
            if type(operand)._apply is not Value._apply:
                return operand._apply(op, operands)
        inputs.append(operand)
        numbers.append(operand.data)
    try:
        out = op.forward(*numbers)
    except (ArithmeticError, ValueError):
        out = nan
    node = make_node(op, out, inputs, numbers)
    if not isfinite(out):
        raise forward_error(op, node)
    return node


def make_node(op: Op, out: float, inputs: Sequence[Any], numbers: Sequence[float]) -> Value:
    """A node for a result that is already known. `inputs` has None for each constant."""
    node = _new(Value)
    node.data = node._out = out
    node.grad = 0.0
    node.label = ""
    node._op = op
    if op.all_partials:
        node._a, node._x = tuple(inputs), tuple(numbers)
    else:
        node._a, node._b = (*inputs, None)[:2]
        node._x, node._y = numbers[0], numbers[-1]
    return node


_new = object.__new__


def _unary(op: Op, a: Value) -> Value:
    """`apply` for the commonest case, without its lists. Anything unusual goes the long way."""
    if type(a) is not Value:
        return apply(op, (a,))
    node = _new(Value)
    node._x = a.data
    try:
        node.data = node._out = op.forward(a.data)
    except (ArithmeticError, ValueError):
        return apply(op, (a,))
    node.grad, node.label = 0.0, ""
    node._op, node._a, node._b = op, a, None
    return node if isfinite(node.data) else apply(op, (a,))


def _binary(op: Op, a: Any, b: Any) -> Value:
    """The same short cut for two operands."""
    node = _new(Value)
    if type(a) is Value:
        node._a, node._x = a, a.data
    elif type(a) is float or type(a) is int:
        node._a, node._x = None, to_float(a)
    else:
        return apply(op, (a, b))
    if type(b) is Value:
        node._b, node._y = b, b.data
    elif type(b) is float or type(b) is int:
        node._b, node._y = None, to_float(b)
    else:
        return apply(op, (a, b))
    try:
        node.data = node._out = op.forward(node._x, node._y)
    except (ArithmeticError, ValueError):
        return apply(op, (a, b))
    node.grad, node.label, node._op = 0.0, "", op
    return node if isfinite(node.data) else apply(op, (a, b))
