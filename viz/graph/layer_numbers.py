"""Numbers the layers of a model that is made of several nets, or of loose Layers, right through."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from autograd_core import Group, Value
from autograd_core.naming import LOWERED, RAISED, superscript

_OF_A_LAYER = re.compile(f"([wbza])[{RAISED}]*([{LOWERED},]+)")


def renumbered(nodes: Sequence[Value]) -> dict[Value, str]:
    """New labels, if two layers would otherwise both have a w₁₁. `nodes` are in their order."""
    labels = [node.label for node in nodes if node.parameter]
    if len(set(labels)) == len(labels):
        return {}
    calls: dict[Group, list[Value]] = defaultdict(list)
    for node in nodes:
        neuron = node.group if node.operation else None
        if neuron and neuron.name == "neuron" and neuron.parent and neuron.parent.name == "layer":
            calls[neuron.parent] += [*(i for i in node.inputs if i.parameter), node]
    numbers, count = dict[Value, int](), 0
    for members in calls.values():
        number = next((numbers[node] for node in members if node in numbers), count + 1)
        numbers |= dict.fromkeys(members, number)
        count = max(count, number)
    for node in nodes:
        if node.op == "softmax" and node.inputs[0] in numbers:  # it follows its layer's neurons
            numbers[node] = numbers[node.inputs[0]]
    found = ((node, _OF_A_LAYER.fullmatch(node.label)) for node in numbers if count > 1)
    return {node: m[1] + superscript(numbers[node]) + m[2] for node, m in found if m}
