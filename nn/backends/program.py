"""A `Program` is what a model does to one sample, in the form that each back end starts from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import compress
from typing import Any

from autograd_core import Value, ops

from ..dropout import Dropout
from .nodes import Leaf, Node, Product, detach
from .recording import CompileError, Recording

# If an operand of one of these is not finite, then nor is its result.
_PASS_BAD_NUMBERS_ON = ops.add, ops.sub, ops.mul, ops.neg, ops.affine, detach


class Program:
    """This is the recording of `function(x, y)`, which returns a list of Values.

    `wanted` says which parameters need the gradient of the first result. With `open_rates`, each
    dropout's rate is an input.
    """

    def __init__(
        self,
        function: Callable[[list[Value], list[Value]], list[Any]],
        parameters: Sequence[Value],
        wanted: Sequence[bool],
        dropouts: Sequence[Dropout],
        widths: tuple[int, int],
        open_rates: bool = False,
    ) -> None:
        recording = Recording(parameters, wanted)
        self.size, self.dropouts, self.node_of = len(parameters), dropouts, recording.node_of
        counts = *widths, len(dropouts), len(dropouts) if open_rates else 0
        self.x, self.y, self.counters, self.rates = sources = [
            [Leaf() for _ in range(count)] for count in counts
        ]
        x, y, counters, rates = (list(map(recording.tracer_of, leaves)) for leaves in sources)
        with recording.borrowing_parameters(), _drawing_from(dropouts, counters, rates):
            self.results = recording.nodes_of(function(x, y))
            self.draws = [dropout.drawn for dropout in dropouts]  # for each sample

        self.nodes = _needed(recording.nodes, {*recording.asked_for, *self.results})
        self.carrying = _carrying(self.nodes, recording.varying, self.results[0])
        self.from_data: set[Any] = {*self.x, *self.y}  # and what is computed from those alone
        self.matrices: dict[Any, int] = {}  # each has its rows, and a number
        for node in self.nodes:
            if isinstance(node, Product):
                node.matrix = self.matrices.setdefault(tuple(node.rows), len(self.matrices))
            elif all(type(each) is float or each in self.from_data for each in node.operands):
                self.from_data.add(node)

    def passes_back(self, node: Node) -> tuple[bool, ...]:
        """Say for each operand whether it gets a gradient from this node."""
        return tuple(
            flows and node in self.carrying and operand in self.carrying
            for operand, flows in zip(node.operands, node.flows, strict=True)
        )

    @cached_property
    def batches(self) -> list[list[Any]]:
        return self.in_batches(self.nodes)

    def in_batches(self, nodes: Sequence[Node]) -> list[list[Any]]:
        """Group the nodes that are alike and ready together, so that one instruction covers them.

        Those that are computed from the data alone come first.
        """
        levels: dict[Any, int] = defaultdict(int)
        batches: dict[tuple[Any, ...], list[Node]] = defaultdict(list)
        for node in nodes:
            sources = tuple(map(levels.__getitem__, node.operands))
            level = 1 + max(sources, default=0)
            levels.update(dict.fromkeys(node.outputs, level))
            makers = tuple([getattr(operand, "op", type(operand)) for operand in node.operands])
            kind = node.matrix if isinstance(node, Product) else (node.op, sources, makers)
            gradients = node in self.carrying, self.passes_back(node)
            batches[node not in self.from_data, level, kind, gradients].append(node)
        return [batches[key] for key in sorted(batches, key=lambda key: key[:2])]


def _needed(nodes: list[Node], values: set[Any]) -> list[Node]:
    """All that was asked for must run, since it may fail. The rules' spare terms need not."""
    for node in reversed(nodes):
        if not values.isdisjoint(node.outputs):
            values.update(node.operands)
    return [node for node in nodes if not values.isdisjoint(node.outputs)]


def _carrying(nodes: list[Node], varying: set[Any], result: Any) -> set[Any]:
    """Return what lies on a path by which the result's gradient reaches a wanted parameter."""
    reached = varying & {result}
    for node in reversed(nodes):
        if not reached.isdisjoint(node.outputs):
            reached.update([node], varying.intersection(compress(node.operands, node.flows)))
    return reached


def to_be_checked(nodes: Sequence[Node]) -> list[Any]:
    """Return the values where a bad number could hide, as an infinity does behind a tanh."""
    passed_on = {each for n in nodes if n.op in _PASS_BAD_NUMBERS_ON for each in n.operands}
    return [output for node in nodes for output in node.outputs if output not in passed_on]


@contextmanager
def _drawing_from(
    dropouts: Sequence[Dropout], counters: list[Any], rates: list[Any]
) -> Iterator[None]:
    """Inside the block, each dropout counts its draws on from a tracer."""
    settings = [(dropout.first_counter, dropout.drawn, dropout.rate) for dropout in dropouts]
    try:
        for dropout, counter in zip(dropouts, counters, strict=True):
            dropout.first_counter, dropout.drawn = counter, 0
        for dropout, rate in zip(dropouts, rates, strict=False):
            dropout.rate = rate
        yield
        if any(dropout.drawn and not dropout.training for dropout in dropouts):
            raise CompileError("forward turns dropout on by itself")
    finally:
        for dropout, kept in zip(dropouts, settings, strict=True):
            dropout.first_counter, dropout.drawn, dropout.rate = kept
