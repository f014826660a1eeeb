"""The backward pass sorts the nodes, then goes from the output back and applies the chain rule."""

from __future__ import annotations

from collections.abc import Iterable
from math import isfinite
from typing import TYPE_CHECKING, Any, NamedTuple

from .errors import gradient_error, step_error

if TYPE_CHECKING:
    from .value import Value

INPUTS_DONE = object()  # on the sort's stack, this lies between a node and its inputs


class Step(NamedTuple):
    """A Step is one use of the chain rule, along the edge between `node` and its `input`."""

    node: Value
    input: Value
    upstream: float  # ∂output/∂node
    local: float  # ∂node/∂input
    contribution: float  # upstream × local
    total: float  # ∂output/∂input so far: the running sum of the contributions


def backpropagate(output: Value, log: list[Step] | None = None) -> dict[Value, float]:
    """Return ∂output/∂node for every node, in topological order."""
    grads = dict.fromkeys(topological_order(output), 0.0)  # a dict keeps its order
    grads[output] = 1.0
    # items() reads each gradient only at its node's turn, when all its users have added theirs.
    chain_rule(reversed(grads.items()), grads, log)
    return grads


def chain_rule(
    turns: Iterable[tuple[Value, float]], grads: dict[Value, float], log: list[Step] | None = None
) -> None:
    """This is all of backprop. On each edge, the input's gradient gains upstream × local."""
    for node, upstream in turns:
        if node.operation is None:
            continue  # a leaf has no inputs
        for operand, local in node.edges():
            if operand is None:
                continue  # a constant has no gradient
            grads[operand] += upstream * local  # +=, since a node may be used many times
            if log is not None:
                log.append(Step(node, operand, upstream, local, upstream * local, grads[operand]))


def topological_order(*outputs: Value) -> list[Value]:
    """List every node that the outputs depend on, each after its inputs."""
    order: list[Value] = []
    seen: set[Value | None] = {None}  # None stands for a constant, which has no place in the order
    stack: list[Any] = list(reversed(outputs))  # a long chain would be too deep for recursion
    while stack:
        node = stack.pop()
        if node is INPUTS_DONE:
            order.append(stack.pop())
        elif node not in seen:
            seen.add(node)
            if node.operation is None:
                order.append(node)
            elif node.terms:
                stack += node, INPUTS_DONE
                stack += node.terms[0][::-1]
            else:
                stack += node, INPUTS_DONE, node.right, node.left
    return order


def backward(output: Value) -> None:
    """Store the gradients in `.grad`, but only once they are all known to be finite."""
    grads = backpropagate(output)
    for node in grads:
        if node.operation is None:
            grads[node] += node.grad  # leaves add up over passes
    if not all(map(isfinite, grads.values())):
        raise gradient_error(steps(output), next(n for n in grads if not isfinite(grads[n])))
    for node, grad in grads.items():
        node.grad = grad


def pass_back(node: Value) -> None:
    """Take one turn of the chain rule, from the `.grad` that the node has now."""
    grads, log = {operand: operand.grad for operand in node.inputs}, list[Step]()
    chain_rule([(node, node.grad)], grads, log)
    for step in log:
        if not isfinite(step.total):
            raise step_error(step)
    for operand, grad in grads.items():
        operand.grad = grad


def steps(output: Value) -> list[Step]:
    """Return the backward pass, a record for each edge. No `.grad` changes; a bad slope is NaN."""
    log: list[Step] = []
    backpropagate(output, log)
    return log
