"""Which nodes a picture is about, and twins of them in which a neuron's sum is written out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any

from autograd_core import Group, Value, make_node, ops, topological_order
from autograd_core.naming import subscript

from ..limits import TooLargeError
from .layer_numbers import layer_around

MAX_BOXES, MAX_EDGES = 2000, 6000
_inputs = attrgetter("inputs")


def selected(outputs: Sequence[Value], focus: Value | None, depth: int | None) -> set[Value]:
    """All the nodes, or those within `depth` edges before or after the focus."""
    if depth is not None and depth not in range(10**6):
        raise ValueError(f"depth must be a whole number, 0 or more, not {depth!r}")
    if focus is None or depth is None:
        return _within_reach(set(outputs), _inputs, depth)
    users = defaultdict(list)
    for node in topological_order(*outputs):
        for operand in node.inputs:
            users[operand].append(node)
    return _within_reach({focus}, _inputs, depth) | _within_reach({focus}, users.__getitem__, depth)


def _within_reach(
    start: set[Value], neighbours: Callable[[Value], Iterable[Value]], depth: int | None
) -> set[Value]:
    found, frontier, distance = set(start), start, 0
    while frontier and distance != depth and len(found) <= 10 * MAX_BOXES:
        frontier = {near for node in frontier for near in neighbours(node)} - found
        found |= frontier
        distance += 1
    return found


def can_expand(kept: set[Value], wanted: bool | None) -> bool:
    """Whether to write sums out. With None, that is if there is room."""
    edges = sum(operand in kept for node in kept for operand in node.inputs)
    products = sum(len(node.numbers) // 2 for node in kept if _opens(node, kept))
    for expand in (True, False) if wanted is None else (wanted,):
        size = len(kept) + products * expand, edges + products * expand
        if size[0] <= MAX_BOXES and size[1] <= MAX_EDGES:
            return expand
    over = "over " * (len(kept) > 10 * MAX_BOXES)
    raise TooLargeError(
        f"this graph is too large to show: {over}{size[0]:,} nodes and {size[1]:,} edges, where "
        f"the limits are {MAX_BOXES:,} and {MAX_EDGES:,}. Show a part with depth=2 (around "
        "focus=node), one sample, one box per neuron with expand=False, or a coarser level with "
        "draw_network(model) or explain_network(...)"
    )


def _opens(node: Value, kept: set[Value]) -> bool:
    return node.operation is ops.affine and kept.issuperset(node.inputs)


def twins_of(
    output: Value, kept: set[Value], expand: bool, name_inputs: bool
) -> dict[Value, Value]:
    """With `expand`, each shown `affine` is its products and their sum. With `name_inputs`, the
    plain numbers that a neuron was given are leaves x₁, x₂, …"""
    twins: dict[Value, Value] = {}
    if not (expand or name_inputs) or not any(_opens(node, kept) for node in kept):
        return twins
    given: dict[tuple[object, int, float], Value] = {}
    for node in topological_order(output):
        if node.operation is None:
            continue
        op, numbers, group = node.operation, list(node.numbers), node.group
        inputs: list[Any] = [
            twins.get(o, o) if isinstance(o, Value) else None for o in node.operands
        ]
        if node in kept and _opens(node, kept):
            count, in_neuron = len(numbers) // 2, group is not None and group.name == "neuron"
            for i in range(count, 2 * count) if name_inputs and in_neuron else ():
                if inputs[i] is None and group:
                    layer = layer_around(group) or group
                    leaf = Value(numbers[i], "x" + subscript(i - count + 1))
                    leaf.group = layer.parent
                    inputs[i] = given.setdefault((layer, i, numbers[i]), leaf)
            if expand:
                if not in_neuron:
                    group = Group("affine")
                    group.parent = node.group
                op, (inputs, numbers) = ops.total, _terms(inputs, numbers, group)
        twins[node] = make_node(op, node.result, inputs, numbers).named(node.label)
        twins[node].group = group
    return twins


def _terms(
    inputs: list[Any], numbers: list[float], group: Group | None
) -> tuple[list[Any], list[float]]:
    count, nodes, products = len(numbers) // 2, [], []
    for i in range(count):
        pair, (w, x) = inputs[i:-1:count], numbers[i:-1:count]
        product = make_node(ops.mul, w * x, pair, (w, x))
        product.group = group
        nodes.append(None if pair[0] is None and pair[1] is None else product)
        products.append(w * x)
    has_bias = inputs[-1] is not None or bool(numbers[-1])
    return nodes + inputs[-1:] * has_bias, products + numbers[-1:] * has_bias
