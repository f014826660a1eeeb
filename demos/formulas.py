"""This file reads a formula and its values from the command line."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from autograd_core import Array, Value, parse, parse_values, spelling, topological_order, values_of


class Formula(NamedTuple):
    output: Value
    nodes: dict[str, Any]  # each Value and Array, by its name

    def node(self, name: str | None) -> Any:
        if name is not None and spelling(name) not in self.nodes:
            raise ValueError(
                f"the formula has no {name}: it has {', '.join(list(self.nodes)[:20])}"
            )
        return None if name is None else self.nodes[spelling(name)]

    def nodes_named(self, names: str) -> list[Any]:
        """Find those in a list such as "w, b"."""
        return list(map(self.node, names.replace(",", " ").split()))


def read_formula(text: str, words: Sequence[str], parameters: str) -> Formula:
    from viz import functions_in

    leaves = parse_values(" ".join(words))
    output = parse(text.strip(), leaves, functions_in(text))
    if isinstance(output, Array):
        raise ValueError(
            f"backprop starts from one number, and the formula gives shape {output.shape}: end "
            "it with one, as in f = sum(q) or f = q[0]"
        )
    order = topological_order(output)
    groups = dict.fromkeys(node.group for node in order if node.group)
    calls = [call for group in groups for call in group.array_calls()]
    arrays = [a for call in calls for a in (*call.operands, call.result) if isinstance(a, Array)]
    # Class indices are no nodes, but the loss records an array of their name.
    used = {*order, *(array.label for array in arrays)}
    if unused := [
        name for name, leaf in leaves.items() if used.isdisjoint([name, *values_of(leaf)])
    ]:
        raise ValueError(
            f"{output.label} does not use {', '.join(unused)}: check the spelling, or leave it out"
        )
    named = (thing for thing in (*leaves.values(), *arrays, *order) if thing.label)
    formula = Formula(output, {spelling(thing.label): thing for thing in named})
    for node in formula.nodes_named(parameters):
        node.parameter = True
    return formula
