"""The backward pass: sort the nodes, then go from the output back and apply the chain rule."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import filterfalse
from math import isfinite
from typing import TYPE_CHECKING, Any, NamedTuple

from .errors import gradient_error, step_error

if TYPE_CHECKING:
    from .value import Value


class Step(NamedTuple):
    """One use of the chain rule, along the edge between `node` and its `input`."""

    node: Value
    input: Value
    upstream: float  # ∂output/∂node
    local: float  # ∂node/∂input
    contribution: float  # upstream × local
    total: float  # ∂output/∂input so far: the running sum of the contributions


def backpropagate(output: Value, log: list[Step] | None = None) -> dict[Value, float]:
    """∂output/∂node for every node, in topological order."""
    grads = topological_order(output)  # a dict keeps its order, and every gradient starts at 0
    grads[output] = 1.0
    # items() reads each gradient only at its node's turn, when all its users have added theirs.
    chain_rule(reversed(grads.items()), grads, log)
    return grads


def chain_rule(
    turns: Iterable[tuple[Value, float]], grads: dict[Value, float], log: list[Step] | None = None
) -> None:
    """All of backprop. On each edge, the input's gradient gains upstream × local."""
    for node, upstream in turns:
        if node.operation is None:
            continue  # a leaf has no inputs
        for operand, local in node.edges():
            if operand is None:
                continue  # a constant has no gradient
            grads[operand] += upstream * local  # +=, since a node may be used many times
            if log is not None:
                log.append(Step(node, operand, upstream, local, upstream * local, grads[operand]))


def topological_order(*outputs: Value) -> dict[Value, float]:
    """Every node that the outputs depend on, each after its inputs, and each mapped to 0.0."""
    done: dict[Any, float] = {None: 0.0}  # a constant is never waited for
    waiting: list[Any] = [None, *outputs[::-1]]  # a long chain would be too deep for recursion
    opened = set()
    node = waiting.pop()
    while node is not None:
        if node.left not in done:
            waiting.append(node)
            node = node.left
        elif node.right not in done:
            waiting.append(node)
            node = node.right
        elif node.terms and node not in opened:  # a wide op, whose inputs all go on the stack
            opened.add(node)
            waiting += node, *filterfalse(done.__contains__, node.terms[0][::-1])
            node = waiting.pop()
        else:
            done[node] = 0.0
            node = waiting.pop()
    del done[None]
    return done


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
    """One turn of the chain rule, from the `.grad` that the node has now."""
    grads, log = {operand: operand.grad for operand in node.inputs}, list[Step]()
    chain_rule([(node, node.grad)], grads, log)
    for step in log:
        if not isfinite(step.total):
            raise step_error(step)
    for operand, grad in grads.items():
        operand.grad = grad


def steps(output: Value) -> list[Step]:
    """The backward pass as one record per edge. No `.grad` changes, and a bad slope is NaN."""
    log: list[Step] = []
    backpropagate(output, log)
    return log
