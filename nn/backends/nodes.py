"""These are the nodes of a recording. A constant among their operands is a plain float."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

from autograd_core import Op, ops

from ..support.logits import no_gradient

NO_BIAS = -1

detach = Op("detach", "a itself, with no gradient", operator.pos, no_gradient)
carry = Op(
    "carry",
    "0, with the slope that it is given",
    lambda a, slope: 0.0,
    lambda out, a, slope: slope,
    no_gradient,
)


class Leaf:
    """A Leaf has no op of its own: it is a column of the data, or an entry of a product."""

    __slots__ = ()


class Node:
    """A Node is one recorded op. `flows` says which of its operands a gradient may pass back to."""

    __slots__ = ("flows", "op", "operands")

    def __init__(self, op: Op, operands: Sequence[Any]) -> None:
        self.op, self.operands = op, operands
        self.flows = [rule is not no_gradient for rule in op.partials] or [True] * len(operands)

    @property
    def outputs(self) -> Sequence[Leaf | Node]:
        return (self,)


class Product(Node):
    """A Product is W x + b, and its operands are x. It is the only node that reads parameters.

    Each row has a neuron's weights and then its bias, as positions in the list of parameters.
    """

    __slots__ = ("matrix", "outputs", "rows")
    outputs: list[Leaf]
    matrix: int  # products that have the same rows get the same number

    def __init__(self, inputs: Sequence[Any]) -> None:
        super().__init__(ops.affine, inputs)
        self.rows: list[tuple[int, ...]] = []
        self.outputs = []
