"""This file decides where each number of a program is kept.

Each value gets a *slot*: a row of a matrix, with a column for each sample of a block. A batch of
like nodes gets neighbouring slots, so one call covers a whole layer.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

from autograd_core import ops

from ...support.logits import peak
from ..memory import Places
from ..nodes import Node, Product
from ..program import Program, to_be_checked


class Layout:
    """A Layout gives each value its slot, and each parameter its place in one flat vector."""

    def __init__(self, program: Program) -> None:
        self.program, nodes = program, _with_chains_joined(program)
        self.batches = program.in_batches(nodes)
        self.places = Places(program)
        used = dict.fromkeys(chain(program.results, *(node.operands for node in nodes)))
        # A slot of ones after a product's inputs lets the bias be a column of the matrix.
        last_inputs = {x for node in nodes if isinstance(node, Product) for x in node.operands[-1:]}
        self.contents: list[Any] = [*program.x, 1.0, *program.y, *program.counters]
        for batch in self.batches:
            self.contents += chain(*zip(*(node.outputs for node in batch), strict=True))
            self.contents += [1.0] if self.contents[-1] in last_inputs else []
        self.contents += [operand for operand in used if type(operand) is float]
        self.slots = {content: slot for slot, content in enumerate(self.contents)}
        self.checked = [self.slots[value] for value in to_be_checked(nodes)]

    def inputs_of(self, batch: Sequence[Product]) -> list[int]:
        """Return the slots of x, with a column for each product, and then a row of ones."""
        slots = [
            self.slots[x] for row in zip(*(p.operands for p in batch), strict=True) for x in row
        ]
        after = slots[-1] + 1 if slots else 0
        is_followed = self.contents[after : after + 1] == [1.0]
        return slots + [after if is_followed else len(self.program.x)] * len(batch)


def _with_chains_joined(program: Program) -> list[Node]:
    """a + b + c + … becomes one node, and so does the search for a softmax's largest logit."""
    uses = Counter(chain(program.results, *(node.operands for node in program.nodes)))
    nodes: dict[Node, None] = {}
    for node in program.nodes:
        if node.op in (ops.add, peak):
            left = node.operands[0]
            if left in nodes and left.op is node.op and uses[left] == 1:
                del nodes[left]
                node.operands = (*left.operands, *node.operands[1:])
                node.flows = [*left.flows, *node.flows[1:]]
        nodes[node] = None
    return list(nodes)
