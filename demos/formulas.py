"""Reads a formula and its values from the command line."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from autograd_core import FormulaError, NumericError, Value, parse
from autograd_core.backward import topological_order
from autograd_core.parser import spelling
from autograd_core.tokens import NAME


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
    leaves = _read_values(" ".join(words))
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


def _read_values(text: str) -> dict[str, Value]:
    """`a=2 b=1`, however the shell split it: also `a = 2, b = 1/3`."""
    before, *pieces = re.split(rf"(?:^|(?<=[\s,;]))({NAME})\s*=", text)
    if before.strip():
        raise ValueError(
            f"expected a value such as x=2, not {before.strip()!r}; put the formula in quotes"
        )
    leaves = {}
    for name, typed in zip(pieces[::2], pieces[1::2], strict=True):
        if name in leaves:
            raise ValueError(f"{name} is given twice")
        if not typed.strip(" ,;"):
            raise ValueError(f"{name} has no value: give it one, as in {name}=1")
        try:
            leaves[name] = Value(parse(typed.strip(" ,;").replace(";", ",")).data)
        except (FormulaError, NumericError) as error:
            raise ValueError(f"the value of {name} is not a number: {error}") from None
    return leaves
