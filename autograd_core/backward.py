"""The backward pass: visit the nodes from the output back, and apply the chain rule at each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import isfinite, nan
from typing import TYPE_CHECKING, Any, NamedTuple

from .errors import NumericError, step_error
from .op import Rule

if TYPE_CHECKING:
    from .value import Value


def topological_order(output: Value) -> dict[Value, float]:
    """Every node that `output` depends on, each after its inputs, and each mapped to 0.0."""
    done: dict[Value, float] = {}
    stack = [output]  # a stack of our own, since a long chain would exhaust Python's
    while stack:
        node = stack[-1]
        a = node._a
        if type(a) is list:
            if node not in done:
                for waiting in a[::-1]:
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


def backpropagate(output: Value) -> dict[Value, float]:
    """∂output/∂node for every node, in topological order. This loop is all of backprop: each
    input's gradient gains upstream × local, where `upstream` is its user's gradient."""
    grads = topological_order(output)
    grads[output] = 1.0
    for node, upstream in reversed(grads.items()):  # by its turn, a node's gradient is complete
        op = node._op
        if op is None:
            continue
        a = node._a
        try:
            if op.all_partials:
                for operand, local in zip(a, op.all_partials(node._out, node._x)):  # noqa: B905
                    if operand is not None:
                        grads[operand] += upstream * local
            elif len(op.partials) == 1:
                grads[a] += upstream * op.partials[0](node._out, node._x)
            elif (b := node._b) is None:
                grads[a] += upstream * op.partials[0](node._out, node._x, node._y)
            else:
                local = op.partials[1](node._out, node._x, node._y)
                if a is not None:
                    grads[a] += upstream * op.partials[0](node._out, node._x, node._y)
                grads[b] += upstream * local
        except (ArithmeticError, ValueError):  # a rule failed, before anything was added
            for operand, local in edges(node):
                grads[operand] += upstream * local
    return grads


def backward(output: Value) -> None:
    """Store the gradients in `.grad`, but only once they are all known to be finite."""
    grads = backpropagate(output)
    for node, grad in grads.items():
        if node._op is None:
            grads[node] = grad = grad + node.grad
        if not isfinite(grad):
            raise gradient_error(output, node)
    for node, grad in grads.items():
        node.grad = grad


def edges(node: Any) -> list[tuple[Value, Any]]:
    """Each input of `node` with its local derivative, ∂node/∂input.

    A slope that does not exist is NaN. It spoils just the gradients that depend on it.
    """
    op, out = node._op, node._out
    if op.all_partials:
        slopes = _or_else([nan] * len(node._a), op.all_partials, out, node._x)
        return [edge for edge in zip(node._a, slopes, strict=True) if edge[0] is not None]
    rules = zip((node._a, node._b), op.partials, strict=False)
    return [(a, _or_else(nan, rule, out, *node.numbers)) for a, rule in rules if a is not None]


def _or_else(failure: Any, rule: Rule, *arguments: Any) -> Any:
    try:
        return rule(*arguments)
    except (ArithmeticError, ValueError):
        return failure


class Step(NamedTuple):
    """One use of the chain rule, along the edge between `node` and its `input`."""

    node: Value
    input: Value
    upstream: float  # ∂output/∂node
    local: float  # ∂node/∂input
    contribution: float  # upstream × local
    total: float  # ∂output/∂input so far: the running sum of the contributions


def steps(output: Value) -> list[Step]:
    """The backward pass as one record per edge. No `.grad` changes, and a bad slope is NaN."""
    grads = backpropagate(output)
    sums, recorded = dict.fromkeys(grads, 0.0), []
    for node, upstream in reversed(grads.items()):
        for operand, local in edges(node) if node._op else ():
            sums[operand] += upstream * local
            recorded.append(Step(node, operand, upstream, local, upstream * local, sums[operand]))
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
