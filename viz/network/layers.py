"""Reads from a pass's graph whether it was layers in a row, as the δ equations suppose."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from autograd_core import Value, ops
from nn import Dropout, Layer, LayerCall, Neuron, as_row
from nn.activations import name_of

from ..text.notation import Math, clean, in_layer, indexed, name


class LayerPass:
    """This is one call of a layer. Its pass fills in z and a, and with a target the rest."""

    z: Sequence[float] = ()
    a: Sequence[float] = ()
    slope: Sequence[float] = ()  # g′(z)
    delta: Sequence[float] = ()  # ∂L/∂z
    by_output: Sequence[float] = ()  # ∂L/∂a
    by_weight: Sequence[Sequence[float]] = ()

    def __init__(self, call: LayerCall, number: int, keep: float) -> None:
        """`number` counts from 1, and `keep` is what dropout scaled the inputs by."""
        self.call, self.number, self.scale = call, number, [keep] if keep != 1 else []
        self.neurons = call.owner.neurons if isinstance(call.owner, Layer) else [call.owner]
        self.activation = call.owner.activation
        self.activation_name = clean(name_of(self.activation))
        self.weights: list[list[Value]] = [neuron.w for neuron in self.neurons]
        self.biases: list[Value] = [neuron.b for neuron in self.neurons if neuron.b is not None]
        self.W = [[weight.data for weight in row] for row in self.weights]
        self.b = [bias.data for bias in self.biases]

    def symbol(self, letter: str, *indices: int) -> Math:
        """Give a name such as W⁽²⁾, or with indices w⁽²⁾₃₁."""
        return indexed(in_layer(name(letter), self.number), *indices)


def layers_in_a_row(
    calls: list[LayerCall],
    x: list[float],
    output: Any,
    losses: list[Value],
    parameters: list[Value],
) -> list[LayerPass]:
    """List the layers, if each took just what the last gave and nothing else had a parameter."""
    layers: list[LayerPass] = []
    every, unused = set(parameters), set(parameters)
    for call in calls:
        inputs, keeps = zip(*map(_before_dropout, call.inputs), strict=True)
        is_fed = _are_same(inputs, layers[-1].call.a) if layers else _are_given(inputs, x, every)
        layer = LayerPass(call, len(layers) + 1, keeps[0])
        if not is_fed or len(set(keeps)) > 1 or not _has_one_activation(layer):
            return []
        own = [*(weight for row in layer.weights for weight in row), *layer.biases]
        is_shared = len(unused.intersection(own)) < len(own)
        if is_shared or len(call.z) != len(layer.W) or _reach(call.a, call.z, every):
            return []
        unused.difference_update(own)
        layers.append(layer)
    if not layers or not _are_same(as_row(output), calls[-1].a):
        return []
    # A cross-entropy may work from the last z, to stay exact.
    return [] if _reach(losses, [*calls[-1].a, *calls[-1].z], every) else layers


def _has_one_activation(layer: LayerPass) -> bool:
    each = "linear" if layer.activation == "softmax" else layer.activation
    return all(type(n).forward is Neuron.forward and n.activation == each for n in layer.neurons)


def _before_dropout(node: Any) -> tuple[Any, float]:
    """Give what a Dropout was handed, and the factor by which it scaled that."""
    group = getattr(node, "group", None)
    while group is not None and group.owner is None:
        group = group.parent
    if group and isinstance(group.owner, Dropout) and node.operation is ops.mul:
        return node.operands[0], node.numbers[1]
    return node, 1.0


def _are_same(these: Sequence[Any], those: Sequence[Value]) -> bool:
    return list(map(id, these)) == list(map(id, those))


def _are_given(inputs: Sequence[Any], x: list[float], parameters: set[Value]) -> bool:
    nodes = [entry for entry in inputs if isinstance(entry, Value)]
    is_made = any(node.operation or node in parameters for node in nodes)
    return not is_made and [e.data if isinstance(e, Value) else e for e in inputs] == x


def _reach(ends: Sequence[Any], stops: Collection[Value], parameters: set[Value]) -> bool:
    """Say whether a path leads back from `ends` to a parameter without passing one of `stops`."""
    seen, waiting = set(stops), list(ends)
    while waiting:
        if (node := waiting.pop()) not in seen:
            if not isinstance(node, Value) or node in parameters:
                return True
            seen.add(node)
            waiting += node.inputs
    return False
