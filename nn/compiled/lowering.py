"""Rewrites a recording so that just two kinds of work are left for the kernels: ops of one or two
operands, and dense layers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, compress
from typing import Any, NamedTuple

from autograd_core import Op, ops

from .recording import Node, Recording

carry = Op(
    "carry",
    "0, with the slope that it is given",
    lambda a, slope: 0.0,
    lambda out, a, slope: slope,
    lambda out, a, slope: 0.0,
)


class Dense(NamedTuple):
    """Neurons that share their inputs. A row is one neuron's weights, then its bias."""

    inputs: tuple[Any, ...]
    rows: tuple[tuple[Any, ...], ...]
    outputs: list[Node]


class Lowered(NamedTuple):
    nodes: list[Node]
    layers: dict[Node, Dense]  # for each affine node that is left
    carrying: set[Node]  # the nodes that a gradient passes through


def lower(
    recording: Recording, parameters: Sequence[Node], wanted: Sequence[Node], results: list[Any]
) -> Lowered:
    """`wanted` are the parameters whose gradients are needed."""
    written = recording.start_lowering()
    layers = _find_layers(written, set(parameters))
    carrying = _between(written, layers, wanted, results)
    for node in written:
        if node.op and node.op.all_partials and node not in layers:
            _open_up(recording, node, carrying)
        recording.nodes.append(node)
    # What the user's code computes must all run, but the rules' spare terms need not.
    needed = set(written)
    for node in reversed(recording.nodes):
        if node in needed and node not in layers:  # whose operands are all written
            needed.update(node.operands)
    nodes = [node for node in recording.nodes if node in needed]
    return Lowered(nodes, layers, _between(nodes, layers, wanted, results))


def _between(
    nodes: list[Node], layers: dict[Node, Dense], sources: Sequence[Node], results: list[Any]
) -> set[Node]:
    """The sources, and the nodes on a path that a gradient takes from a result back to one."""
    varying, reached = set(sources), set(results)
    for node in nodes:
        if not varying.isdisjoint(compress(node.operands, node.flows)):
            varying.add(node)
    for node in filter(reached.__contains__, reversed(nodes)):
        layer = layers.get(node)
        reached.update(layer.inputs if layer else compress(node.operands, node.flows))
    return (varying & reached).union(sources)


def _find_layers(nodes: list[Node], parameters: set[Node]) -> dict[Node, Dense]:
    by_inputs = defaultdict(list)
    for node in nodes:
        if node.op is ops.affine and len(node.operands) > 1:
            count = len(node.operands) // 2
            weights, inputs, bias = (
                node.operands[:count],
                node.operands[count:-1],
                node.operands[-1],
            )
            if not parameters.issuperset(weights):
                weights, inputs = inputs, weights
            if parameters.issuperset(weights) and (bias in parameters or type(bias) is float):
                by_inputs[tuple(inputs)].append((node, (*weights, bias)))
    layers: dict[Node, Dense] = {}
    matrices, placed = set(), set[Node]()
    for inputs, members in by_inputs.items():
        layer = Dense(inputs, tuple(row for _, row in members), [node for node, _ in members])
        entries = [*filter(parameters.__contains__, chain(*layer.rows))]
        # A parameter has one place in memory, so a matrix is shared whole or not at all.
        unshared = len(set(entries)) == len(entries) and placed.isdisjoint(entries)
        if unshared or layer.rows in matrices:
            matrices.add(layer.rows)
            placed.update(entries)
            layers |= dict.fromkeys(layer.outputs, layer)
    return layers


def _open_up(recording: Recording, node: Node, carrying: set[Node]) -> None:
    """Record the wide op's own rules, and turn `node` into a copy of what they give."""
    op = node.op
    assert op and op.all_partials
    result = recording.opened(op, node.operands)
    # Sums and products need no help. Any other op states its own slopes, and those are used.
    if op not in (ops.affine, ops.total):
        result = value = recording.emit(ops.identity, [result], flows=(False,))
        operands = list(map(recording.probe_of, node.operands))
        slopes = op.all_partials(value, operands) if node in carrying else ()
        for operand, slope in zip(node.operands, slopes, strict=False):
            if operand in carrying:
                pair = [recording.probe_of(operand), slope]
                result = result + recording.emit(carry, pair, flows=(True, False))
    node.op, node.operands, node.flows = ops.identity, (recording.node_of(result),), (True,)
