"""This file lays a program out as instructions for the kernels.

Each value gets a *slot*: a row of numbers, one *lane* for each sample of a block. Ops that are
ready at the same time get neighbouring slots, so that one instruction covers a whole layer.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from autograd_core import ops

from ..memory import Places, aligned, runs_over
from ..nodes import NO_BIAS, Node, Product
from ..program import Program, to_be_checked
from ..recording import CompileError
from .rules import CODES
from .vectors import WIDTH

DENSE = -1
SETS, ADDS = 1, 2  # how a gradient is passed on, where 0 is not at all
_MOST_LANES = 120 + 3 * WIDTH  # a whole number of the widest tiles
_BLOCK_BYTES = 400_000  # values and gradients of a block should stay in the processor's cache


class Tape(NamedTuple):
    """A Tape is everything that the kernels need, as arrays."""

    # Each row is (op code, out slot, slot a, slot b, slot count, gradient to a, gradient to b, 0)
    # or (DENSE, out slot, input slot, inputs, neurons, gradient to inputs, to weights, place).
    code: Any
    copies: Any  # (place, place of the original) for each copy of a parameter
    dropouts: Any  # (slot, counter, draws for each sample) for each Dropout
    results: Any  # slots
    checked: Any  # (start, stop) for each run of slots where a bad number could hide
    lanes: int
    values: Any  # slots × lanes
    slopes: Any  # the gradient of each value
    needs_clearing: bool  # whether the first gradient to reach some slot is one that ADDS
    ones: Any
    weights: Any  # parameters by place, with each matrix row padded to whole vectors
    grads: Any
    in_matrices: int  # how many places, which come first


def laid_out(program: Program, rows: int) -> tuple[Tape, Any]:
    """Return the tape for batches of this many rows, and the place of each parameter."""
    places = Places(program, _arranged)
    layout = _Layout(program, places.starts)
    result_slots = [layout.slot_for(result) for result in program.results]
    checked = map(layout.slot_for, to_be_checked(program.nodes))
    first_counter = len(program.x) + len(program.y)
    lanes = _lanes(rows, layout.slots, places.size)
    values = aligned(layout.slots * lanes + WIDTH)  # a vector may reach past a layer's last input
    for slot, constant in layout.constants:
        values[slot * lanes : (slot + 1) * lanes] = constant
    needs_clearing = layout.plan_gradients(result_slots[0]) or lanes == 1
    tape = Tape(
        code=_integers(layout.code, 8),
        copies=np.column_stack([places.copies, places.originals]),
        dropouts=_integers([(s, 0, n) for s, n in enumerate(program.draws, first_counter)], 3),
        results=np.array(result_slots, dtype=np.int64),
        checked=_integers(runs_over(checked, 32 // lanes), 2),
        lanes=lanes,
        values=values,
        slopes=aligned(len(values)),
        needs_clearing=needs_clearing,
        ones=np.ones(lanes),
        weights=aligned(padded(places.size)),
        grads=aligned(padded(places.size)),
        in_matrices=places.in_matrices,
    )
    return tape, places.of_parameters


def _arranged(matrix: Any) -> Any:
    """Return W with each row padded to whole vectors, and then b, padded too."""
    neurons, inputs = matrix[:, :-1].shape
    block = np.full(neurons * row_length(inputs) + padded(neurons), NO_BIAS)
    W, b = np.split(block, [neurons * row_length(inputs)])
    W.reshape(neurons, -1)[:, :inputs], b[:neurons] = matrix[:, :-1], matrix[:, -1]
    return block


def _lanes(rows: int, slots: int, places: int) -> int:
    """Choose blocks of even size. A large matrix is read for each, so it calls for large ones."""
    least = _MOST_LANES if places > 8 * slots else 16
    most = min(_MOST_LANES, max(least, _BLOCK_BYTES // (16 * slots)))
    lanes = padded(-(-rows // -(-rows // most)))
    lanes += 0 if lanes % 64 else WIDTH  # slots a power of two apart would share cache lines
    return lanes if rows > 1 else 1


class _Layout:
    """This gives out slots, and writes the instructions, level by level."""

    def __init__(self, program: Program, starts: list[int]) -> None:
        self.program, sources = program, program.x + program.y + program.counters
        self.code: list[list[int]] = []
        self.constants: list[tuple[int, float]] = []
        self.slots = len(sources)
        self._slots: dict[Any, int] = {source: slot for slot, source in enumerate(sources)}
        for batch in program.batches:
            if isinstance(batch[0], Product):
                for product in batch:
                    self._add_product(product, starts[product.matrix])
            else:
                self._add_alike(batch, program.passes_back(batch[0]))

    def _new_slots(self, count: int = 1) -> int:
        self.slots += count
        return self.slots - count

    def slot_for(self, operand: Any) -> int:
        """A constant gets a new slot for each use, to keep runs whole."""
        if operand in self._slots:
            return self._slots[operand]
        self.constants.append((self.slots, operand))
        return self._new_slots()

    def _add_alike(self, nodes: list[Node], wants: Sequence[bool]) -> None:
        op = nodes[0].op
        if op not in CODES:
            raise CompileError(f"there is no kernel for {op}; make it with define_op")
        firsts = [self.slot_for(node.operands[0]) for node in nodes]
        seconds = [self.slot_for(node.operands[1]) for node in nodes if len(node.operands) > 1]
        start = len(self.code)
        for node, a, b in zip(nodes, firsts, seconds or firsts, strict=True):
            out = self._slots[node] = self._new_slots()
            last = self.code[-1] if len(self.code) > start else None
            row = [CODES[op], out, a, b, 1, *[*wants, False][:2], 0]
            if last and [s + last[4] for s in last[1:4]] == row[1:4]:
                last[4] += 1
            else:
                self.code.append(row)

    def _add_product(self, product: Product, place: int) -> None:
        wants_inputs = any(self.program.passes_back(product))
        slots = [self._slots.get(operand, -2) for operand in product.operands] or [0]
        if min(slots) < 0 or any(after != before + 1 for before, after in pairwise(slots)):
            copies = [Node(ops.identity, (operand,)) for operand in product.operands]
            self._add_alike(copies, [wants_inputs])
            slots = [self._slots[copies[0]]]
        sizes = len(product.operands), len(product.outputs)
        out = self._new_slots(sizes[1])
        self._slots.update(zip(product.outputs, range(out, self.slots), strict=True))
        self.code.append([DENSE, out, slots[0], *sizes, wants_inputs, True, place])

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
    """Return `count`, rounded up to whole vectors."""
    return (count + WIDTH - 1) // WIDTH * WIDTH


def row_length(inputs: int) -> int:
    """Count a matrix row's places. Rows a power of two apart would share cache lines."""
    return padded(inputs) | (8 if inputs > 64 else 0)


def _integers(rows: Sequence[Sequence[int]], width: int) -> Any:
    return np.array(rows, dtype=np.int64).reshape(-1, width)
