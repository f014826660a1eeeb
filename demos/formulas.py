"""Reads a formula and its values from the command line."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from autograd_core import Value, parse, parse_values, spelling, topological_order


class Formula(NamedTuple):
    output: Value
    nodes: dict[str, Value]

    def node(self, name: str | None) -> Value | None:
        if name is not None and spelling(name) not in self.nodes:
            raise ValueError(
                f"the formula has no {name}: it has {', '.join(list(self.nodes)[:20])}"
            )
        return None if name is None else self.nodes[spelling(name)]


def read_formula(text: str, words: Sequence[str], parameters: str) -> Formula:
    leaves = parse_values(" ".join(words))
    output = parse(text.strip(), leaves)
    order = topological_order(output)
    if unused := [name for name, leaf in leaves.items() if leaf not in order]:
        raise ValueError(
            f"{output.label} does not use {', '.join(unused)}: check the spelling, or leave it out"
        )
    formula = Formula(output, {spelling(node.label): node for node in order})
    for node in map(formula.node, parameters.replace(",", " ").split()):
        assert node is not None
        node.parameter = True
    return formula
