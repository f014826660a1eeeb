"""`Value`: a number that remembers the op and the inputs that made it.

Start at `class Value`, then read `apply`, which is the whole forward pass. The three helpers before
the class only make quick versions of `apply` for its methods.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from math import isfinite, nan
from typing import Any, NoReturn, TypeAlias

from . import ops
from .backward import backward
from .copying import reduce_value
from .errors import forward_error, to_float
from .op import Op

Operand: TypeAlias = "Value | float"


_new = object.__new__


def _unary(op: Op) -> Callable[[Value], Value]:
    """The method for an op of one operand. It is `apply` for the usual case, with no lists."""
    forward = op.forward

    def method(self: Value) -> Value:
        if type(self) is Value:
            node = _new(Value)
            node._op, node._a, node._b = op, self, None
            node._x = x = self.data
            node.grad, node.label = 0.0, ""
            try:
                node.data = node._out = out = forward(x)
                if type(out) is float and isfinite(out):
                    return node
            except (ArithmeticError, ValueError):
                pass
        return apply(op, (self,))  # the long way, which also explains any error

    method.__name__, method.__qualname__ = op.name, f"Value.{op.name}"
    return method


def _binary(op: Op) -> Callable[[Operand, Operand], Value]:
    """The same for two operands."""
    forward = op.forward

    def method(a: Any, b: Any) -> Value:
        node = _new(Value)
        try:
            if type(a) is Value:
                node._a, x = a, a.data
            elif type(a) in _PLAIN and isfinite(a):
                node._a, x = None, a + 0.0
            else:
                return apply(op, (a, b))
            if type(b) is Value:
                node._b, y = b, b.data
            elif type(b) in _PLAIN and isfinite(b):
                node._b, y = None, b + 0.0
            else:
                return apply(op, (a, b))
            node.data = node._out = out = forward(x, y)
        except (ArithmeticError, ValueError):
            return apply(op, (a, b))
        node._op, node._x, node._y = op, x, y
        node.grad, node.label = 0.0, ""
        return node if type(out) is float and isfinite(out) else apply(op, (a, b))

    return method


def _reflected(op: Op) -> Callable[[Value, float], Value]:
    """For a number on the left, as in 2 - x."""
    method = _binary(op)
    return lambda self, other: method(other, self)


_PLAIN = (float, int)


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
    # gradient. A wide op keeps a list in each of _a and _x. Flat slots spare the other
    # nodes the cost of building lists.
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

    __add__, __radd__ = _binary(ops.add), _reflected(ops.add)
    __sub__, __rsub__ = _binary(ops.sub), _reflected(ops.sub)
    __mul__, __rmul__ = _binary(ops.mul), _reflected(ops.mul)
    __truediv__, __rtruediv__ = _binary(ops.div), _reflected(ops.div)
    __pow__, __rpow__ = _binary(ops.power), _reflected(ops.power)
    __neg__ = _unary(ops.neg)
    __abs__ = _unary(ops.absolute)
    exp = _unary(ops.exp)
    log = _unary(ops.log)
    sqrt = _unary(ops.sqrt)
    sin = _unary(ops.sin)
    cos = _unary(ops.cos)
    tan = _unary(ops.tan)
    tanh = _unary(ops.tanh)
    sigmoid = _unary(ops.sigmoid)
    softplus = _unary(ops.softplus)
    relu = _unary(ops.relu)

    def leaky_relu(self, leak: Operand = 0.01) -> Value:
        """This Value where it is above 0, and `leak` times it elsewhere."""
        return apply(ops.leaky_relu, (self, leak))

    def __pos__(self) -> Value:
        return self

    # fmt: off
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
    if type(weights) is not list or type(inputs) is not list:
        weights, inputs = list(weights), list(inputs)
    if len(weights) != len(inputs):
        hint = "; a data set is a list of rows, as in [[1, 2]]" * (len(inputs) == 1)
        raise ValueError(f"got {len(inputs)} inputs for {len(weights)} weights{hint}")
    return apply(ops.affine, [*weights, *inputs, bias])


def apply(op: Op, operands: Sequence[Any]) -> Value:
    """Run `op` forward on any mix of Values and constants, and return the new node."""
    inputs: list[Value | None] = []
    numbers = []
    for operand in operands:
        if type(operand) is Value:
            inputs.append(operand)
            numbers.append(operand.data)
        elif type(operand) is float and isfinite(operand):
            inputs.append(None)
            numbers.append(operand)
        elif not isinstance(operand, Value):
            inputs.append(None)
            numbers.append(to_float(operand))
        elif type(operand)._apply is Value._apply:
            inputs.append(operand)
            numbers.append(operand.data)
        else:
            return operand._apply(op, operands)
    try:
        out = op.forward(numbers) if op.all_partials else op.forward(*numbers)
        if type(out) is not float:  # some .data was set to an int or a NumPy scalar
            out = op.compute(numbers := list(map(float, numbers)))
    except (ArithmeticError, ValueError):
        out = nan
    if isfinite(out):
        return make_node(op, out, inputs, numbers)
    raise forward_error(op, make_node(op, out, inputs, numbers))


def make_node(op: Op, out: float, inputs: list[Any], numbers: Sequence[Any]) -> Value:
    """A node for a result that is already known. `inputs` has None for each constant."""
    node = _new(Value)
    node.data = node._out = out
    node.grad = 0.0
    node.label = ""
    node._op = op
    if op.all_partials:
        node._a, node._x = inputs, numbers
    else:
        node._a, node._b = (*inputs, None)[:2]
        node._x, node._y = numbers[0], numbers[-1]
    return node
