"""Numbers the parts of a model that is made of several nets, or of loose Layers or Neurons."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from autograd_core import Group, Value
from autograd_core.naming import LOWERED, RAISED, subscript, superscript

_OF_A_LAYER = re.compile(f"([wbza])[{RAISED}]*([{LOWERED},]+)")
_OF_A_NEURON = re.compile(f"w[{LOWERED}]+|[bza]")


def layer_around(neuron: Group) -> Group | None:
    return neuron.parent if neuron.parent and neuron.parent.name == "layer" else None


def renumbered(nodes: Sequence[Value]) -> dict[Value, str]:
    """New labels, if two parts would otherwise both have a w₁₁. `nodes` are in their order."""
    labels = [node.label for node in nodes if node.parameter]
    if len(set(labels)) == len(labels):
        return {}
    layers: dict[Group, list[Value]] = defaultdict(list)
    neurons: dict[Group, list[Value]] = defaultdict(list)
    for node in nodes:
        if node.operation and (neuron := node.group) and neuron.name == "neuron":
            layer = layer_around(neuron)
            members = layers[layer] if layer else neurons[neuron]
            members += [*(i for i in node.inputs if i.parameter), node]
    layer_of, neuron_of = _numbered(layers.values()), _numbered(neurons.values())
    for node in nodes:
        if node.op == "softmax" and node.inputs[0] in layer_of:  # it follows its layer's neurons
            layer_of[node] = layer_of[node.inputs[0]]
    found = {}
    for node, number in layer_of.items():
        if match := _OF_A_LAYER.fullmatch(node.label):
            found[node] = match[1] + superscript(number) + match[2]
    for node, number in neuron_of.items():
        if _OF_A_NEURON.fullmatch(node.label):
            index = [int(normalize("NFKC", node.label[1:]))] if node.label[1:] else []
            found[node] = node.label[0] + subscript(number, *index)
    return found


def _numbered(calls: Iterable[list[Value]]) -> dict[Value, int]:
    """Calls that share a weight are of one part. There are no numbers if all are."""
    numbers, count = dict[Value, int](), 0
    for members in calls:
        number = next((numbers[node] for node in members if node in numbers), count + 1)
        numbers |= dict.fromkeys(members, number)
        count = max(count, number)
    return numbers if count > 1 else {}
