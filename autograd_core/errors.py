"""`NumericError`, and the check that keeps anything but a finite real number out of a graph."""

from __future__ import annotations

from math import isfinite
from numbers import Complex, Number, Real
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .backward import Step
    from .op import Op
    from .value import Value


class NumericError(ArithmeticError):
    """An operation left its domain or overflowed, or a slope that was needed does not exist.

    `node` is the place in the graph where it happened, and `viz.draw(error)` shows it.
    """

    def __init__(self, message: str, node: Value | None = None) -> None:
        super().__init__(message)
        self.node = node


def to_float(number: Any) -> float:
    """`number` as a finite Python float, or an error that says what is accepted."""
    if type(number) is not float:
        if getattr(number, "shape", None) == ():  # NumPy's scalars, whose bool is not a Number
            number = number.item()
        if type(number) is not int and not _is_real(number):
            raise TypeError(
                "expected a real number (int, float, bool, Fraction or NumPy scalar), "
                f"not the {type(number).__name__} {number!r:.40}"
            )
        try:
            number = float(number)
        except OverflowError:
            raise ValueError("expected a real number of size below 1.8e308") from None
    if not isfinite(number):
        raise ValueError(f"expected a finite real number, not {number}")
    return float(number)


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
    except (ArithmeticError, ValueError):
        undefined = True
    if not all(map(isfinite, node.numbers)):
        reason = "has an operand that is not a finite number"
    elif undefined and op.domain:
        reason = f"is undefined: {op.name} needs {op.domain}"
    elif undefined:
        reason = "is undefined"
    return NumericError(f"{describe(node)} {reason}", node)


def step_error(step: Step) -> NumericError:
    """The error for a chain-rule step whose result is not finite."""
    by = f" with respect to {step.input.label:.40}" if step.input.label else ""
    if isfinite(step.local):
        product = f"{step.upstream:.6g} * {step.local:.6g}"
        message = f"the derivative{by} overflows at {describe(step.node)}: {product}"
    else:
        message = f"the slope of {describe(step.node)}{by} is infinite or undefined"
    return NumericError(message, step.node)
