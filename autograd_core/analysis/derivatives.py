"""These derivatives touch no `.grad`. They come as floats, as Values, or from forward mode."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import isfinite
from typing import Any, Literal, overload

from ..array import Array, values_of
from ..backward import Step, backpropagate, steps, topological_order
from ..errors import gradient_error, step_error
from ..support.checks import kind_of
from ..support.shapes import flattened, nested, shape_of
from ..value import Value
from .slope_nodes import backpropagate_values, dependents


@overload
def gradients(
    output: Value, inputs: Iterable[Value], create_graph: Literal[False] = False
) -> list[float]: ...
@overload
def gradients(
    output: Value, inputs: Iterable[Value], create_graph: Literal[True]
) -> list[Value]: ...
@overload
def gradients(
    output: Value, inputs: Iterable[Value | Array], create_graph: bool = False
) -> list[Any]: ...
def gradients(output: Value, inputs: Iterable[Any], create_graph: bool = False) -> list[Any]:
    """Return ∂output/∂input for each input, and 0 for one that the output does not depend on.

    An Array's gradient is nested lists of its shape. With `create_graph` the gradients are Values
    and Arrays, which can be differentiated again or drawn.
    """
    if isinstance(inputs, Value):
        raise TypeError("the inputs go in a list: gradients(y, [x])")
    inputs = list(inputs)
    require_values(output)
    wanted = nodes_of(*inputs)
    grads: dict[Value, Any] = backpropagate(output)
    for node in wanted:
        if not isfinite(grads.get(node, 0.0)):
            raise gradient_error(steps(output), node)
    if create_graph:
        grads = backpropagate_values(output, wanted)

    def gradient_of(given: Any) -> Any:
        if isinstance(given, Array):
            numbers = nested([grads.get(entry, 0.0) for entry in given.entries], given.shape)
            return Array(numbers) if create_graph else numbers
        grad = grads.get(given, 0.0)
        return Value(grad) if create_graph and not isinstance(grad, Value) else grad

    return list(map(gradient_of, inputs))


def tangent_steps(output: Value | Array, source: Value) -> Iterator[Step]:
    """Run forward mode, and yield one record for each edge that `source` reaches.

    Here `upstream` is ∂input/∂source, and `total` is the running sum for ∂node/∂source.
    """
    known = {source: 1.0}
    for node in dependents(nodes_of(output), [source]):
        if node is source:
            continue
        running = 0.0
        for operand, local in node.edges():
            if operand in known:
                contribution = known[operand] * local
                running += contribution
                yield Step(node, operand, known[operand], local, contribution, running)
        known[node] = running


class Tangents(dict[Any, Any]):
    """This has a derivative for each node. Look an Array up, and it gives those of its entries."""

    zero: Any = 0.0  # the derivative of a constant

    def __missing__(self, array: Any) -> Any:
        if not isinstance(array, Array) or self.keys().isdisjoint(array.entries):
            raise KeyError(array)
        return nested([self.get(entry, self.zero) for entry in array.entries], array.shape)


def tangents(output: Value | Array, source: Value | Array) -> Tangents:
    """Return ∂node/∂source for every node in the graph of `output`, by forward mode.

    That takes a pass for each entry of `source`. Each derivative has the shape of `source`, so
    for vectors `tangents(y, x)[y]` is the Jacobian, with a row for each entry of y.
    """
    order = topological_order(*nodes_of(output)) + nodes_of(source)
    passes = [_one_pass(output, entry) for entry in flattened(source)[1]]
    shape = shape_of(source)
    found = Tangents({n: nested([each.get(n, 0.0) for each in passes], shape) for n in order})
    found.zero = nested([0.0] * len(passes), shape)
    return found


def _one_pass(output: Value | Array, source: Value) -> dict[Value, float]:
    found = {source: 1.0}
    for step in tangent_steps(output, source):
        if not isfinite(step.total):
            raise step_error(step)
        found[step.node] = step.total
    return found


def nodes_of(*things: Value | Array) -> list[Value]:
    """List the Values, and the entries of the Arrays. Anything else is a TypeError."""
    nodes = values_of(*things)
    require_values(*nodes)
    return nodes


def require_values(*candidates: object) -> None:
    """Raise a TypeError unless every candidate is a Value."""
    for candidate in candidates:
        if isinstance(candidate, Value):
            continue
        if isinstance(candidate, Array):
            hint = "pick one entry, or add them up with .sum()"
        elif isinstance(candidate, list | tuple):
            hint = "pick one entry, or add them up with total()"
        elif isinstance(candidate, str):
            hint = "give the node itself, and not its label"
        elif hasattr(candidate, "backward"):
            hint = "build the expression from gradwalk's own autograd_core.Value"
        else:
            hint = "a plain number is a constant, so wrap it in Value() before you compute"
        article = "an" if isinstance(candidate, Array) else "a"
        raise TypeError(f"expected a Value, not {article} {kind_of(candidate)}: {hint}")
