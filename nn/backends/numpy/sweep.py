"""A `Sweep` plans a program's forward and backward pass as NumPy calls, for one size of block."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from math import prod
from typing import Any

import numpy as np

from autograd_core import ops

from ..memory import aligned, runs_over
from ..nodes import Node, Product, carry
from ..tracing import traced
from .calls import Calls, Held
from .layout import Layout

_CALL_COST = 5000  # a call takes about as long as checking this many numbers


class Sweep:
    """A Sweep runs `lanes` samples. `prepare` is for new rows, and `backward` fills `grads`."""

    def __init__(self, layout: Layout, lanes: int, weights: Any, grads: Any) -> None:
        self.layout, self.lanes, self.weights, self.grads = layout, lanes, weights, grads
        program, self._calls = layout.program, Calls()
        shape = len(layout.contents), lanes
        self.values = values = aligned(prod(shape)).reshape(shape)
        self.slopes = aligned(values.size).reshape(shape)
        for slot, content in enumerate(layout.contents):
            if type(content) is float:
                values[slot] = content
        ends = np.cumsum([len(program.x), 1, len(program.y), len(program.counters)])
        self.x, _, self.y, self.counters, _ = (source.T for source in np.split(values, ends))
        self.results = [layout.slots[result] for result in program.results]
        self.result, self.seed = values[self.results[0]], self.slopes[self.results[0]]
        self.checked = [values[a:b] for a, b in runs_over(layout.checked, _CALL_COST // lanes)]
        self._read_before: dict[Any, Held] = {}
        self._reached = {self.results[0]}
        self._written: set[int] = set()  # the matrices that have their first gradient

        copies, originals = layout.places.copies, layout.places.originals
        early = [batch for batch in layout.batches if batch[0] in program.from_data]
        for batch in early:
            self._apply(batch)
        self.prepare = self._calls.finished()
        if len(copies):
            self._calls.add(lambda: weights.put(copies, weights[originals]))
        for batch in layout.batches[len(early) :]:
            (self._multiply if isinstance(batch[0], Product) else self._apply)(batch)
        self.forward = self._calls.finished()
        self._calls.add(grads.fill, 0.0)
        for batch in reversed(layout.batches):
            if batch[0] in program.carrying:
                (self._multiply_back if isinstance(batch[0], Product) else self._pass_back)(batch)
        if len(copies):
            self._calls.add(lambda: np.add.at(grads, originals, grads[copies]))
        self.backward = self._calls.finished()

    def _read(self, table: Any, slots: Sequence[int], whole: bool = False) -> Held:
        """Return a view if there is one, or a copy. Unless `whole`, it may need broadcasting."""
        slots = slots[:1] if len(set(slots)) == 1 and not whole else slots
        if (key := (id(table), *slots)) not in self._read_before:
            if (array := _view(table, slots)) is None:
                array = np.empty((len(slots), self.lanes))
                self._calls.add(table.take, np.array(slots), 0, array, "clip")
            self._read_before[key] = Held(array)
        return self._read_before[key]

    def _slots(self, nodes: Any) -> list[int]:
        return [self.layout.slots[node] for node in nodes]

    def _operands(self, batch: Sequence[Node]) -> list[Any]:
        """An operand that is the same constant for the whole batch stays a float."""
        return [
            side[0]
            if type(side[0]) is float and len(set(side)) == 1
            else self._read(self.values, self._slots(side))
            for side in _sides(batch)
        ]

    def _apply(self, batch: Sequence[Any]) -> None:
        op, out = batch[0].op, self._read(self.values, self._slots(batch))
        if len(batch[0].operands) <= 2:
            self._calls.assign(out.array, traced(op.forward, *self._operands(batch)), for_good=True)
            return
        # A `carry` is 0, so a sum need not read it.
        sides = [side for side in _sides(batch) if getattr(side[0], "op", None) is not carry]
        terms = self._read(self.values, self._slots(chain(*sides)), whole=True)
        rows, flat = terms.array.reshape(len(sides), -1), out.array.reshape(-1)
        if op is ops.add:
            self._calls.add(np.ones(len(sides)).dot, rows, flat)
        else:
            self._calls.add(np.maximum.reduce, rows, 0, None, flat)

    def _pass_back(self, batch: Sequence[Any]) -> None:
        """This is the chain rule: each operand's gradient gains upstream × local."""
        own, sides = self._slots(batch), _sides(batch)
        wants = self.layout.program.passes_back(batch[0])
        if len(sides) > 2:  # a sum hands its gradient to every term
            targets = self._slots(chain(*(side for side, w in zip(sides, wants, strict=True) if w)))
            self._accumulate(targets, self._read(self.slopes, own * sum(wants)))
            return
        out, upstream = self._read(self.values, own), self._read(self.slopes, own)
        operands, locals_by_side = self._operands(batch), dict[Any, Any]()
        for side, rule, is_wanted in zip(sides, batch[0].op.partials, wants, strict=True):
            if is_wanted:  # a · a has the same operand on both sides
                local = traced(rule, out, *operands)
                other = locals_by_side.get(side)
                locals_by_side[side] = local if other is None else ("add", other, local)
        for side, local in locals_by_side.items():
            self._accumulate(self._slots(side), ("multiply", upstream, local))

    def _accumulate(self, slots: list[int], term: Any) -> None:
        """Add to the gradients of these slots. The first to reach a slot sets it."""
        calls, fresh = self._calls, sorted(set(slots) - self._reached)
        target = _view(self.slopes, slots)
        self._reached.update(slots)
        if target is not None and len(fresh) == len(slots):
            calls.assign(target, term)
        elif target is not None and not fresh:
            calls.assign(target, ("add", Held(target), term))
        elif len(set(slots)) == 1:
            terms, total = np.empty((len(slots), self.lanes)), np.empty((1, self.lanes))
            calls.assign(terms, term)
            calls.add(np.ones((1, len(slots))).dot, terms, total)
            self._reached.difference_update(fresh)
            self._accumulate(slots[:1], Held(total))
        else:
            terms = np.empty((len(slots), self.lanes))
            calls.assign(terms, term)
            if len(fresh) == len(slots):
                calls.add(self.slopes.__setitem__, np.array(slots), terms)
                return
            cells = np.add.outer(np.array(slots) * self.lanes, np.arange(self.lanes))
            if fresh:
                calls.add(self.slopes.__setitem__, np.array(fresh), 0.0)
            calls.add(np.add.at, self.slopes.reshape(-1), cells.reshape(-1), terms.reshape(-1))

    def _factors(self, batch: Sequence[Product], vector: Any, table: Any) -> tuple[Any, Any, Any]:
        """Return W with b as its last column, x above a row of ones, and W x + b."""
        rows, layout = batch[0].rows, self.layout
        place, first = layout.places.starts[batch[0].matrix], layout.slots[batch[0].outputs[0]]
        matrix = vector[place : place + len(rows) * len(rows[0])].reshape(len(rows), -1)
        x = self._read(self.values, layout.inputs_of(batch), whole=True).array
        z = table[first : first + len(rows) * len(batch)]
        return matrix, x.reshape(len(rows[0]), -1), z.reshape(len(rows), -1)

    def _multiply(self, batch: Sequence[Product]) -> None:
        self._calls.product(*self._factors(batch, self.weights, self.values))

    def _multiply_back(self, batch: Sequence[Product]) -> None:
        """The weights get δxᵀ, and the inputs Wᵀδ."""
        W, _, _ = self._factors(batch, self.weights, self.values)
        dW, x, delta = self._factors(batch, self.grads, self.slopes)
        calls = self._calls
        if batch[0].matrix in self._written:
            calls.product(delta, x.T, share := np.empty(dW.shape))
            calls.add(np.add, dW, share, dW)
        else:
            calls.product(delta, x.T, dW)
        self._written.add(batch[0].matrix)
        if any(self.layout.program.passes_back(batch[0])):
            inputs = self.layout.inputs_of(batch)[: -len(batch)]
            dx = _view(self.slopes, inputs) if self._reached.isdisjoint(inputs) else None
            share = np.empty((len(inputs), self.lanes)) if dx is None else dx
            calls.product(W.T[:-1], delta, share.reshape(len(x) - 1, -1))
            if dx is None:
                self._accumulate(inputs, Held(share))
            self._reached.update(inputs)


def _sides(batch: Sequence[Node]) -> list[tuple[Any, ...]]:
    """Return all the first operands, all the second operands, and so on."""
    return list(zip(*(node.operands for node in batch), strict=True))


def _view(table: Any, slots: Sequence[int]) -> Any:
    """Return these rows with no copying, or None if they are not neighbours."""
    run = range(slots[0], slots[0] + len(slots))
    return table[run.start : run.stop] if list(slots) == list(run) else None
