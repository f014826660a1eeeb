"""Lays a recording out as instructions for the kernels.

Each value gets a *slot*: a row of numbers, one *lane* for each sample of a block. Ops that are
ready at the same time get neighbouring slots, so that one instruction covers a whole layer.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from autograd_core import Value, ops

from ..dropout import Dropout
from ..module import Module
from .lowering import Dense, Lowered, lower
from .recording import CompileError, Node, Recording
from .rules import CODES
from .vectors import WIDTH

DENSE = -1
_BLOCK_BYTES = 400_000  # values and gradients of a block should stay in the processor's cache


class Tape(NamedTuple):
    """Everything that the kernels need, as arrays."""

    # Each row is (op code, out slot, slot a, slot b, slot count, gradient to a?, gradient to b?)
    # or (DENSE, out slot, input slot, inputs, neurons, place of the matrix, gradient to inputs?).
    code: Any
    loads: Any  # (slot, place) for each parameter that is used outside a dense layer
    dropouts: Any  # (slot, next ticket, tickets for each sample) for each Dropout
    results: Any  # slots
    lanes: int
    values: Any  # slots × lanes
    slopes: Any  # the gradient of each value
    scratch: Any
    weights: Any  # parameters by place, with each matrix row padded to whole vectors
    grads: Any


class Program:
    """The tape for `function(x, y)`, which returns a list of Values, and its parameters' places."""

    def __init__(
        self,
        function: Callable[[list[Value], list[Value]], list[Any]],
        model: Module,
        parameters: Sequence[Value],
        wanted: Sequence[bool],
        widths: tuple[int, int],
        rows: int,
    ) -> None:
        recording = Recording()
        dropouts = [module for module in model.modules() if isinstance(module, Dropout)]
        self.dropouts = [dropout for dropout in dropouts if dropout.training]
        idle = [(dropout, dropout.drawn) for dropout in dropouts if not dropout.training]
        columns = [recording.source() for _ in range(sum(widths))]
        tickets = [recording.source() for _ in self.dropouts]
        streams = [(dropout.first_ticket, dropout.drawn) for dropout in self.dropouts]
        try:
            for dropout, ticket in zip(self.dropouts, tickets, strict=True):
                dropout.first_ticket, dropout.drawn = ticket, 0
            with recording.disguising(parameters) as leaves:
                outputs = function(columns[: widths[0]], columns[widths[0] :])
                results = list(map(recording.node_of, outputs))
                asked = [leaf for leaf, ask in zip(leaves, wanted, strict=True) if ask]
                lowered = lower(recording, leaves, asked, results)
            draws = [dropout.drawn for dropout in self.dropouts]
        finally:
            for dropout, stream in zip(self.dropouts, streams, strict=True):
                dropout.first_ticket, dropout.drawn = stream
        if any(dropout.drawn != drawn for dropout, drawn in idle):
            raise CompileError("forward turns dropout on by itself")

        layout = _Layout(lowered, list(map(recording.node_of, columns + tickets)), leaves)
        result_slots = [layout.slot_for(result) for result in results]
        self.places = np.array([layout.place_of(leaf) for leaf in leaves], dtype=np.int64)
        streams_by_slot = [
            (sum(widths) + i, sum(streams[i]), count) for i, count in enumerate(draws)
        ]

        # Large matrices are read once for each block, so they call for blocks that are not small.
        least = 8 * WIDTH if len(layout.weights) > 8 * layout.slots else 2 * WIDTH
        most = min(128, max(least, _BLOCK_BYTES // (16 * layout.slots) // WIDTH * WIDTH))
        lanes = padded(-(-rows // -(-rows // most)))  # blocks of even size
        # A transposed square may reach past a layer's last input.
        values = aligned((layout.slots + WIDTH) * lanes)
        for slot, constant in layout.constants:
            values[slot * lanes : (slot + 1) * lanes] = constant
        weights = aligned(padded(len(layout.weights)))
        weights[: len(layout.weights)] = layout.weights
        weights[self.places] = [parameter.data for parameter in parameters]
        widest = max((len(layer.inputs) for layer in lowered.layers.values()), default=0)
        self.tape = Tape(
            code=_integers(layout.code, 7),
            loads=_integers(layout.loads, 2),
            dropouts=_integers(streams_by_slot, 3),
            results=np.array(result_slots, dtype=np.int64),
            lanes=lanes,
            values=values,
            slopes=aligned(len(values)),
            scratch=aligned(row_length(widest) * lanes),
            weights=weights,
            grads=aligned(len(weights)),
        )


class _Layout:
    """Gives out slots and places, and writes the instructions, level by level."""

    def __init__(self, lowered: Lowered, sources: list[Node], parameters: list[Node]) -> None:
        self.carrying = lowered.carrying
        self.code: list[list[int]] = []
        self.loads: list[tuple[int, int]] = []
        self.constants: list[tuple[int, float]] = []
        self.weights: list[float] = []
        self.slots = len(sources)
        self._slots = {source: slot for slot, source in enumerate(sources)}
        self._places: dict[Node, int] = {}
        self._matrices: dict[Any, int] = {}
        for layer in {id(layer): layer for layer in lowered.layers.values()}.values():
            self._place_matrix(layer)

        levels: dict[Any, int] = defaultdict(int)
        groups: dict[tuple[Any, ...], list[Node]] = defaultdict(list)
        for node in lowered.nodes:
            level = levels[node] = 1 + max(map(levels.__getitem__, node.operands))
            groups[level, id(lowered.layers[node]) if node in lowered.layers else node.op].append(
                node
            )
        for _, nodes in sorted(groups.items(), key=lambda group: group[0][0]):
            if nodes[0] in lowered.layers:
                self._add_dense(lowered.layers[nodes[0]])
            else:
                self._add_alike(nodes)

    def _new_slots(self, count: int = 1) -> int:
        self.slots += count
        return self.slots - count

    def slot_for(self, operand: Node | float) -> int:
        """A parameter or a constant gets a new slot for each use, to keep runs whole."""
        if operand in self._slots:
            return self._slots[operand]
        if isinstance(operand, Node):
            self.loads.append((self.slots, self.place_of(operand)))
        else:
            self.constants.append((self.slots, operand))
        return self._new_slots()

    def place_of(self, entry: Node | float) -> int:
        if isinstance(entry, Node) and entry in self._places:
            return self._places[entry]
        self.weights.append(0.0 if isinstance(entry, Node) else entry)
        if isinstance(entry, Node):
            self._places[entry] = len(self.weights) - 1
        return len(self.weights) - 1

    def _place_matrix(self, layer: Dense) -> None:
        if layer.rows not in self._matrices:
            self._matrices[layer.rows] = len(self.weights)
            for entries in [*(row[:-1] for row in layer.rows), [row[-1] for row in layer.rows]]:
                for entry in entries:
                    self.place_of(entry)
                self.weights += [0.0] * (row_length(len(entries)) - len(entries))

    def _add_alike(self, nodes: list[Node]) -> None:
        op = nodes[0].op
        if op not in CODES:
            raise CompileError(f"there is no kernel for {op}; make it with define_op")
        firsts = [self.slot_for(node.operands[0]) for node in nodes]
        seconds = [self.slot_for(node.operands[1]) for node in nodes if len(node.operands) > 1]
        start = len(self.code)
        for node, a, b in zip(nodes, firsts, seconds or firsts, strict=True):
            wants = [
                flows and node in self.carrying and operand in self.carrying
                for operand, flows in zip(node.operands, node.flows, strict=True)
            ]
            out = self._slots[node] = self._new_slots()
            last = self.code[-1] if len(self.code) > start else None
            row = [CODES[op], out, a, b, 1, *[*wants, False][:2]]
            if last and last[5:] == row[5:] and [s + last[4] for s in last[1:4]] == row[1:4]:
                last[4] += 1
            else:
                self.code.append(row)

    def _add_dense(self, layer: Dense) -> None:
        carries = not self.carrying.isdisjoint(layer.outputs)
        wants_inputs = carries and not self.carrying.isdisjoint(layer.inputs)
        slots = [self._slots.get(operand, -2) for operand in layer.inputs]
        if min(slots) < 0 or any(after != before + 1 for before, after in pairwise(slots)):
            copies = [Node(ops.identity, (operand,), (True,)) for operand in layer.inputs]
            self.carrying.update(copies if wants_inputs else ())
            self._add_alike(copies)
            slots = [self._slots[copies[0]]]
        out = self._new_slots(len(layer.outputs))
        self._slots.update(zip(layer.outputs, range(out, self.slots), strict=True))
        sizes = len(layer.inputs), len(layer.outputs)
        self.code.append([DENSE, out, slots[0], *sizes, self._matrices[layer.rows], wants_inputs])


def padded(count: int) -> int:
    """`count`, rounded up to whole vectors."""
    return (count + WIDTH - 1) // WIDTH * WIDTH


def row_length(inputs: int) -> int:
    """The places that a matrix row takes. Rows a power of two apart would share cache lines."""
    return padded(inputs) | (WIDTH if inputs > 64 else 0)


def aligned(count: int) -> Any:
    """Zeros that start on a cache line."""
    room = np.zeros(count + WIDTH)
    start = -room.ctypes.data // 8 % WIDTH
    return room[start : start + count]


def _integers(rows: Sequence[Sequence[int]], width: int) -> Any:
    return np.array(rows, dtype=np.int64).reshape(-1, width)
