"""The backward pass: visit the nodes from the output back, and apply the chain rule at each."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from math import isfinite, nan
from typing import TYPE_CHECKING, Any, NamedTuple

from .errors import NumericError, describe

if TYPE_CHECKING:
    from .value import Value


def topological_order(output: Value) -> dict[Value, float]:
    """Every node that `output` depends on, each after its inputs, and each mapped to 0.0."""
    done: dict[Value, float] = {}
    stack = [output]  # a stack of our own, since a long chain would exhaust Python's
    while stack:
        node = stack[-1]
        a = node._a
        if type(a) is tuple:
            if node not in done:
                for waiting in reversed(a):
                    if waiting is not None and waiting not in done:
                        stack.append(waiting)
            if stack[-1] is node:
                done[stack.pop()] = 0.0
        elif a is not None and a not in done:
            stack.append(a)
        elif (b := node._b) is not None and b not in done:
            stack.append(b)
        else:
            done[stack.pop()] = 0.0
    return done


def edges(node: Any) -> Iterable[tuple[Value | None, Any]]:
    """Each operand of `node` (None for a constant) with the local derivative ∂node/∂operand.

    A slope that does not exist is NaN. It spoils just the gradients that depend on it.
    """
    op, out, a, x = node._op, node._out, node._a, node._x
    if op.all_partials:
        try:
            return zip(a, op.all_partials(out, *x))  # noqa: B905 (strict costs time per neuron)
        except (ArithmeticError, ValueError):
            return [(operand, nan) for operand in a]
    rules, b = op.partials, node._b
    try:
        by_a = None if a is None else rules[0](out, x, node._y) if rules[1:] else rules[0](out, x)
    except (ArithmeticError, ValueError):
        by_a = nan
    if b is None:
        return ((a, by_a),)
    try:
        return (a, by_a), (b, rules[1](out, x, node._y))
    except (ArithmeticError, ValueError):
        return (a, by_a), (b, nan)


class Step(NamedTuple):
    """One use of the chain rule, along the edge between `node` and its `input`."""

    node: Value
    input: Value
    upstream: float  # ∂output/∂node
    local: float  # ∂node/∂input
    contribution: float  # upstream × local
    total: float  # ∂output/∂input so far: the running sum of the contributions


def backpropagate(
    output: Value, record: Callable[[Step], object] | None = None
) -> dict[Value, float]:
    """∂output/∂node for every node, in topological order. This loop is all of backprop."""
    grads = topological_order(output)
    grads[output] = 1.0
    for node, upstream in reversed(grads.items()):  # by its turn, a node's gradient is complete
        if node._op is None:
            continue
        for operand, local in edges(node):
            if operand is not None:
                grads[operand] += upstream * local
                if record:
                    record(Step(node, operand, upstream, local, upstream * local, grads[operand]))
    return grads


def backward(output: Value) -> None:
    """Store the gradients in `.grad`, but only once they are all known to be finite."""
    grads = backpropagate(output)
    for node in grads:
        if node._op is None:
            grads[node] += node.grad
    if not all(map(isfinite, grads.values())):
        raise gradient_error(output, next(node for node in grads if not isfinite(grads[node])))
    for node, grad in grads.items():
        node.grad = grad


def steps(output: Value) -> list[Step]:
    """The backward pass as one record per edge. It touches no `.grad`; an undefined slope is NaN."""
    recorded: list[Step] = []
    backpropagate(output, recorded.append)
    return recorded


def dependents(output: Value, sources: Iterable[Value]) -> Iterator[Value]:
    """The nodes on some path from one of `sources` to `output`, in topological order."""
    reached = set(sources)
    for node in topological_order(output):
        if node in reached or not reached.isdisjoint(node.inputs):
            reached.add(node)
            yield node


def gradient_error(output: Value, spoiled: Value) -> NumericError:
    """The error that names the first step on the way to `spoiled` where a number went bad."""
    on_the_way = set(dependents(output, [spoiled]))
    for step in steps(output):
        if step.input in on_the_way and not isfinite(step.total):
            return step_error(step)
    return NumericError(f"the gradient summed over passes in {spoiled!r} is not finite", spoiled)


def step_error(step: Step) -> NumericError:
    """The error for a step whose result is not finite."""
    by = f" with respect to {step.input.label:.40}" if step.input.label else ""
    if isfinite(step.local):
        product = f"{step.upstream:.6g} * {step.local:.6g}"
        message = f"the derivative{by} overflows at {describe(step.node)}: {product}"
    else:
        message = f"the slope of {describe(step.node)}{by} is infinite or undefined"
    return NumericError(message, step.node)
