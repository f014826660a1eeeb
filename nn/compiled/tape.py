"""Lays a recording out as instructions for the kernels.

Each value gets a *slot*: a row of numbers, one *lane* for each sample of a block. Ops that are
ready at the same time get neighbouring slots, so that one instruction covers a whole layer.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import filterfalse, groupby, pairwise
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
SETS, ADDS = 1, 2  # how a gradient is passed on, where 0 is not at all
_MOST_LANES = 120 + 3 * WIDTH  # a whole number of the widest tiles
_BLOCK_BYTES = 400_000  # values and gradients of a block should stay in the processor's cache


class Tape(NamedTuple):
    """Everything that the kernels need, as arrays."""

    # Each row is (op code, out slot, slot a, slot b, slot count, gradient to a, gradient to b, 0)
    # or (DENSE, out slot, input slot, inputs, neurons, gradient to inputs, to weights, place).
    code: Any
    loads: Any  # (slot, place) for each parameter that is used outside a dense layer
    dropouts: Any  # (slot, next ticket, tickets for each sample) for each Dropout
    results: Any  # slots
    checked: Any  # (first slot, count) for each run where a bad number could hide
    lanes: int
    values: Any  # slots × lanes
    slopes: Any  # the gradient of each value
    needs_clearing: bool  # whether the first gradient to reach some slot is one that ADDS
    ones: Any
    weights: Any  # parameters by place, with each matrix row padded to whole vectors
    grads: Any
    in_matrices: int  # how many places, which come first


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

        layout = _Layout(lowered, list(map(recording.node_of, columns + tickets)))
        result_slots = [layout.slot_for(result) for result in results]
        layout.place([*filterfalse(layout.places.__contains__, leaves)])
        self.places = np.array([*map(layout.places.__getitem__, leaves)], dtype=np.int64)
        streams_by_slot = [
            (sum(widths) + i, sum(streams[i]), count) for i, count in enumerate(draws)
        ]

        lanes = _lanes(rows, layout.slots, layout.size)
        # A vector may reach past a layer's last input.
        values = aligned(layout.slots * lanes + WIDTH)
        for slot, constant in layout.constants:
            values[slot * lanes : (slot + 1) * lanes] = constant
        weights = aligned(padded(layout.size))
        weights[[*layout.fixed]] = [*layout.fixed.values()]
        weights[self.places] = [parameter.data for parameter in parameters]
        needs_clearing = layout.plan_gradients(result_slots[0]) or lanes == 1
        self.tape = Tape(
            code=_integers(layout.code, 8),
            loads=_integers(layout.loads, 2),
            dropouts=_integers(streams_by_slot, 3),
            results=np.array(result_slots, dtype=np.int64),
            checked=_integers(layout.runs_to_check(), 2),
            lanes=lanes,
            values=values,
            slopes=aligned(len(values)),
            needs_clearing=needs_clearing,
            ones=np.ones(lanes),
            weights=weights,
            grads=aligned(len(weights)),
            in_matrices=layout.in_matrices,
        )


def _lanes(rows: int, slots: int, places: int) -> int:
    """Blocks of even size. Large matrices are read once for each, so they call for large ones."""
    least = _MOST_LANES if places > 8 * slots else 16
    most = min(_MOST_LANES, max(least, _BLOCK_BYTES // (16 * slots)))
    lanes = padded(-(-rows // -(-rows // most)))
    lanes += 0 if lanes % 64 else WIDTH  # slots a power of two apart would share cache lines
    return lanes if rows > 1 else 1


class _Layout:
    """Gives out slots and places, and writes the instructions, level by level."""

    def __init__(self, lowered: Lowered, sources: list[Node]) -> None:
        self.carrying = lowered.carrying
        self.code: list[list[int]] = []
        self.loads: list[tuple[int, int]] = []
        self.constants: list[tuple[int, float]] = []
        self.places: dict[Node, int] = {}
        self.fixed: dict[int, float] = {}  # the biases that are constants, by place
        self.size = 0  # in places
        self.slots = len(sources)
        self._safe = set(range(self.slots))
        self._slots = {source: slot for slot, source in enumerate(sources)}
        self._matrices: dict[Any, int] = {}
        for dense in {id(layer): layer for layer in lowered.layers.values()}.values():
            self._place_matrix(dense)
        self.in_matrices = self.size

        levels: dict[Any, int] = defaultdict(int)
        groups: dict[tuple[Any, ...], list[Node]] = defaultdict(list)
        for node in lowered.nodes:
            layer = lowered.layers.get(node)
            operands = layer.inputs if layer else node.operands
            level = levels[node] = 1 + max(map(levels.__getitem__, operands))
            groups[level, id(layer) if layer else node.op].append(node)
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
            self.place([] if operand in self.places else [operand])
            self.loads.append((self.slots, self.places[operand]))
        else:
            self.constants.append((self.slots, operand))
        return self._new_slots()

    def place(self, entries: Sequence[Any], room: int = 0) -> None:
        self.places.update(zip(entries, range(self.size, self.size + len(entries)), strict=True))
        self.size += room or len(entries)

    def _place_matrix(self, layer: Dense) -> None:
        if layer.rows not in self._matrices:
            self._matrices[layer.rows] = self.size
            for row in layer.rows:
                self.place(row[:-1], row_length(len(layer.inputs)))
            biases = [row[-1] for row in layer.rows]
            self.fixed |= {at: b for at, b in enumerate(biases, self.size) if type(b) is float}
            self.place(biases, padded(len(biases)))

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
            row = [CODES[op], out, a, b, 1, *[*wants, False][:2], 0]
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
        self._safe.update(range(slots[0], slots[0] + len(layer.inputs)))
        out = self._new_slots(len(layer.outputs))
        self._slots.update(zip(layer.outputs, range(out, self.slots), strict=True))
        sizes = len(layer.inputs), len(layer.outputs)
        place = self._matrices[layer.rows]
        self.code.append([DENSE, out, slots[0], *sizes, wants_inputs, True, place])

    def runs_to_check(self) -> list[tuple[int, int]]:
        """The data is finite, and a layer passes any bad input on to its outputs."""
        runs = groupby(range(self.slots), self._safe.__contains__)
        return [(first, 1 + len(rest)) for is_safe, (first, *rest) in runs if not is_safe]

    def plan_gradients(self, result: int) -> bool:
        """The first gradient to reach a slot or a matrix sets it, which saves clearing them all.

        Returns whether that fails, because a run is the first at only some of its slots.
        """
        reached: set[Any] = {result}
        fails = False
        for row in reversed(self.code):
            code, _, a, b, count, _, _, place = row
            runs = range(a, a + count), range(b, b + count)
            targets = (range(a, a + b), [(DENSE, place)]) if code == DENSE else runs
            for field, target in enumerate(targets, 5):
                if row[field]:
                    row[field] = SETS if reached.isdisjoint(target) else ADDS
                    fails |= row[field] == ADDS and not reached.issuperset(target)
                    reached.update(target)
        return fails


def padded(count: int) -> int:
    """`count`, rounded up to whole vectors."""
    return (count + WIDTH - 1) // WIDTH * WIDTH


def row_length(inputs: int) -> int:
    """The places that a matrix row takes. Rows a power of two apart would share cache lines."""
    return padded(inputs) | (8 if inputs > 64 else 0)


def aligned(count: int) -> Any:
    """Zeros that start on a cache line."""
    room = np.zeros(count + 8)
    start = -room.ctypes.data // 8 % 8
    return room[start : start + count]


def _integers(rows: Sequence[Sequence[int]], width: int) -> Any:
    return np.array(rows, dtype=np.int64).reshape(-1, width)
