"""`NumericError`, and the check that keeps anything but a finite real number out of a graph."""

from __future__ import annotations

from collections.abc import Sequence
from math import isfinite
from numbers import Complex, Number, Real
from typing import TYPE_CHECKING, Any

from .naming import printable

if TYPE_CHECKING:
    from .backward import Step
    from .op import Op
    from .value import Value

NO_SUCH_NUMBER = ArithmeticError, ValueError  # what Python raises for 1/0, log(0) or exp(1000)


class NumericError(ArithmeticError):
    """An operation left its domain or overflowed, or a slope that was needed does not exist.

    `node` is the place in the graph where it happened, and `viz.draw(error)` shows it.
    """

    def __init__(self, message: str, node: Value | None = None) -> None:
        super().__init__(message)
        self.node = node

    def __str__(self) -> str:
        return printable(super().__str__())


def to_float(number: Any) -> float:
    """`number` as a finite Python float, or an error that says what is accepted."""
    if type(number) is not float and type(number) is not int:
        if getattr(number, "requires_grad", False):
            raise TypeError(
                "expected a real number, not a PyTorch tensor that tracks gradients: its graph "
                "would be lost here, so give tensor.item() if the bare number is what you want"
            )
        if getattr(number, "shape", None) == ():  # NumPy's scalars, whose bool is not a Number
            number = number.item()
        if not _is_real(number):
            raise TypeError(
                "expected a real number (int, float, bool, Fraction or NumPy scalar), "
                f"not the {kind_of(number)} {number!r:.40}"
            )
    try:
        if isfinite(number):
            return float(number)
    except OverflowError:
        raise ValueError("expected a real number of size below 1.8e308") from None
    raise ValueError(f"expected a finite real number, not {number}")


def to_label(label: object) -> str:
    if isinstance(label, tuple | list | set) or hasattr(label, "grad"):
        raise TypeError(
            "the second argument of Value is its label, and not its children as in micrograd: "
            "to make an op of your own, use define_op"
        )
    return str(label)


def is_array(thing: object) -> bool:
    """Whether this is a NumPy or pandas array, which can hold Values."""
    return hasattr(thing, "__array_ufunc__") and getattr(thing, "ndim", 0) > 0


def kind_of(thing: object) -> str:
    """The name of its class, with its library where that could be mistaken for ours."""
    libraries = [kind.__module__.partition(".")[0] for kind in type(thing).__mro__]
    name = type(thing).__name__
    for library, title in (("torch", "PyTorch"), ("micrograd", "micrograd")):
        if library in libraries:
            return f"{title} {name}"
    is_namesake = name in ("Value", "Module", "MLP", "Layer", "Neuron")
    if is_namesake and {"autograd_core", "nn"}.isdisjoint(libraries):
        return f"{name} of another engine (from {type(thing).__module__})"
    return name


def _is_real(number: object) -> bool:
    # Decimal is a Number that is neither Real nor Complex.
    return isinstance(number, Real if isinstance(number, Complex) else Number)


def describe(node: Value) -> str:
    """An operation with its operands, as in `log(x = 0)`."""
    labels = [getattr(operand, "label", "") for operand in node.operands]
    shown = [
        f"{label:.40} = {number:.6g}" if label else f"{number:.6g}"
        for label, number in zip(labels, node.numbers, strict=True)
    ]
    if len(shown) > 7:
        shown[4:-2] = ["..."]
    name = f"{node.label:.40} = " if node.label else ""
    return f"{name}{node.op}({', '.join(shown)})"


def forward_error(op: Op, node: Value) -> NumericError:
    """The error for a node whose value could not be computed, with the reason."""
    reason = "overflows: the result is too large for a float"
    try:
        result = op.compute(node.numbers)
        undefined = isinstance(result, complex) or result != result
    except OverflowError:
        undefined = False
    except NO_SUCH_NUMBER:
        undefined = True
    if not all(map(isfinite, node.numbers)):
        reason = "has an operand that is not a finite number"
    elif undefined and op.domain:
        reason = f"is undefined: {op.name} needs {op.domain}"
    elif undefined:
        reason = "is undefined"
    return NumericError(f"{describe(node)} {reason}", node)


def gradient_error(steps: Sequence[Step], spoiled: Value) -> NumericError:
    """The error that names the first step on the way to `spoiled` where a number went bad."""
    on_the_way = {spoiled}
    for step in reversed(steps):
        if step.input in on_the_way:
            on_the_way.add(step.node)
    for step in steps:
        if step.input in on_the_way and not isfinite(step.total):
            return step_error(step)
    return NumericError(f"the gradient summed over passes in {spoiled!r} is not finite", spoiled)


def step_error(step: Step) -> NumericError:
    """The error for a chain-rule step whose result is not finite."""
    by = f" with respect to {step.input.label:.40}" if step.input.label else ""
    if isfinite(step.local):
        product = f"{step.upstream:.6g} * {step.local:.6g}"
        message = f"the derivative{by} overflows at {describe(step.node)}: {product}"
    else:
        message = f"the slope of {describe(step.node)}{by} is infinite or undefined"
    return NumericError(message, step.node)
