"""What practice mode asks at an array op's step: one entry of the gradient, or else its shape."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import isfinite
from typing import Any

from autograd_core import Array, Value

from .. import palette
from ..graph.array_formulas import formula_of, name_of
from ..graph.arrays import ArrayNode, Quantity, entries_of, nodes_of, shape_of
from ..graph.record import Flow, Record
from ..marking import mistakes
from ..marking.by_hand import Working, around, plus, times
from ..marking.mistakes import Slip, worded
from ..marking.practice import question, shape_question
from ..text.blocks import Block, Equation, Frame, Matrix, Paragraph, equation
from ..text.notation import Math, joined, rounded, sentence, significant
from .entry_sums import Product, partner, products_in, written_sum
from .matrices import Extent, as_term, grid_of, shape_in_brackets

_MOST_ROWS, _MOST_TERMS = 5, 6


def array_questions(
    record: Record, frames: Sequence[Frame], working: Working
) -> dict[int, dict[str, Any]]:
    """By frame, the question for each step from an array op back to one of its operands."""
    nodes, told, found = record.arrays.nodes, Counter[ArrayNode](), {}
    counts = accumulate((len(node.operands) for node in nodes), initial=len(record.nodes))
    first_number = dict(zip(nodes, counts, strict=False))
    for index, frame in enumerate(frames):
        node = frame.node
        if not isinstance(node, ArrayNode) or frame.when < len(record.nodes):
            continue
        flows = [flow for own in node.nodes() for flow in record.flows_at[own]]
        takers = {flow.taker for flow in (*flows, *frame.flows)}
        targets = [o for o in node.operands if not takers.isdisjoint(nodes_of(o))]
        turn, told[node] = told[node], told[node] + 1
        if asked := _Step(record, node, targets[turn % len(targets)], frame).question(working):
            # An op's questions come in turn, and before any of the scalar steps inside it.
            when = min(map(record.when, flows), default=frame.when) - 1 / (turn + 2)
            found[index] = asked | {"number": first_number[node] + turn, "when": when}
    return found


class _Step:
    """A _Step leads from an array op back to the operand `target`."""

    def __init__(self, record: Record, node: ArrayNode, target: Quantity, frame: Frame) -> None:
        self.record, self.node, self.target, self.frame = record, node, target, frame
        self.result = record.names[node.result]
        self.upstream = record.derivative_by(self.result)
        self.formula = formula_of(record, node.result)
        self.opening = sentence(
            "From ", self.result, " = ", self.formula, " back to ", name_of(record, target), "."
        )

    def question(self, working: Working) -> dict[str, Any] | None:
        """Ask for an entry if it takes some work, and the numbers for that fit on the screen."""
        entry = self._entry()
        flows = [flow for flow in self.frame.flows if flow.taker is entry]
        if entry is not None and flows and isfinite(self.record.derivatives[entry]):
            products = products_in(self.record, self.node, entry)
            is_a_copy = [p.slope for p in products] == [1] and len(self.record.arriving[entry]) == 1
            is_a_copy &= self.node.op.form == "sum" and isinstance(self.target, Array)
            if products and not is_a_copy and self._can_be_worked_out(products):
                return self._for_an_entry(entry, flows, products, working)
        return self._for_a_shape(self.target) if isinstance(self.target, Array) else None

    def _entry(self) -> Value | None:
        """Take the entry that the step marks, so that the step then explains the answer."""
        if isinstance(self.target, Value):
            return self.target if self.node.operands.count(self.target) == 1 else None
        lines = [block for block in self.frame.blocks if isinstance(block, Equation)]
        matrices = [part for line in lines for part in line.parts if isinstance(part, Matrix)]
        tags = [last.nodes[i][j] for last in matrices[-1:] for i, j in last.marked]
        return next((self.record.nodes[tag] for tag in tags if tag is not None), None)

    def _can_be_worked_out(self, products: Sequence[Product]) -> bool:
        in_sight = {
            entries_of(thing)[at]
            for thing in (self.node.result, *self.node.operands)
            for row in grid_of(shape_of(thing) or (1,), _MOST_ROWS)
            for at in row
            if isinstance(at, int)
        }
        needed = {own for p in products if p.slope for own in (p.result, partner(p.edge))}
        is_large = any(max(shape_of(o), default=0) > _MOST_ROWS for o in self.node.operands)
        if is_large and self.node.op.form != "entrywise":
            return False
        return len(products) <= _MOST_TERMS and needed - {None} <= in_sight

    def _for_an_entry(
        self, entry: Value, flows: list[Flow], products: list[Product], working: Working
    ) -> dict[str, Any]:
        """An entry's last share completes its gradient, so there the question is for all of it."""
        record, name = self.record, self.record.derivative_name(entry)
        share = sum(flow.step.contribution for flow in flows)
        arriving, edges = record.arriving[entry], {flow.edge for flow in flows}
        is_last = arriving[-1].edge in edges
        earlier = [flow.step.contribution for flow in arriving if flow.edge not in edges]
        so_far = sum(earlier) if is_last else 0.0
        by_hand, as_printed = around(so_far).written_down(), rounded(so_far, record.digits)
        for result, slope, edge in products:
            upstream = record.derivatives[result]
            local = working.local(edge) if edge else around(slope).written_down()
            by_hand = plus(by_hand, times(around(upstream).written_down(), local))
            as_printed += rounded(upstream, record.digits) * rounded(slope, record.digits)
        answer = record.derivatives[entry] if is_last else share
        terms = joined(" ", written_sum(record, entry, products, share, _MOST_TERMS)[0], 99)
        task, said = worded("Work out @", terms), self.opening
        if self.node.result is record.output:  # Its one term would be the answer itself.
            task = worded("Differentiate @ with respect to @", self.formula, record.names[entry])
        hint = sentence(task, ", and add the other shares." if earlier and is_last else ".")
        if isinstance(self.target, Array) and record.arrays.holder.get(entry) is not self.target:
            at = self.target.entries.index(entry)
            place = divmod(at, self.target.shape[1]) if self.target.ndim == 2 else (at,)
            numbered = ", ".join(str(i + 1) for i in place)
            said = worded(f"@ Its entry ({numbered}) is @.", said, record.names[entry])
        if earlier and is_last:
            said = worded("@ Other uses have added @ to @.", said, record.number(so_far), name)
        asked = name if is_last else sentence(self.result, "'s share of ", name)
        slips = self._slips(entry, products, share, so_far)
        given = [Paragraph(said), *self._given(entry, products)]
        right = around(answer, [*by_hand, as_printed])
        return question(asked, record.index[entry], right, slips, hint, given)

    def _given(self, entry: Value, products: Sequence[Product]) -> Iterator[Block]:
        """The picture may have only shapes, so a question brings its numbers."""
        record, node = self.record, self.node
        extent = Extent(_MOST_ROWS, max(4, significant(record.digits)))
        numbers = [record.derivatives.get(entry, 0.0) for entry in entries_of(node.result)]
        upstream = as_term(record, node.result, numbers, palette.GRADIENT, extent)
        yield equation(self.upstream.coloured(palette.GRADIENT), upstream)
        partners = {partner(product.edge) for product in products}
        needed = [o for o in node.operands if not partners.isdisjoint(entries_of(o))]
        if None in partners:
            result = [node.result] if isinstance(node.result, Array) else []
            losses = [
                n for n in record.arrays.nodes if n.op.shortcuts and node.result in n.operands
            ]
            needed = [*node.operands, *result, *(loss.operands[1] for loss in losses)]
        for thing in dict.fromkeys(t for t in needed if isinstance(t, Array | Value)):
            values = list(map(record.value, entries_of(thing)))
            marked = [i for i, own in enumerate(entries_of(thing)) if own is entry]
            term = as_term(record, thing, values, palette.VALUE, extent, marked=marked)
            yield equation(name_of(record, thing), term)

    def _slips(
        self, entry: Value, products: Sequence[Product], share: float, so_far: float
    ) -> Iterator[Slip]:
        record, name = self.record, name_of(self.record, self.target)
        terms = [record.derivatives[p.result] * p.slope for p in products]
        found = list(self._transposed(entry, products))  # Each has its kind, its share and a hint.
        if so_far:
            hint = worded("A share is left out: @ has other uses, and their shares add up.", name)
            found += [(mistakes.MISSED_PATH, wrong, hint) for wrong in (share - so_far, 0.0)]
        if len(terms) > 1:
            hint = worded(
                f"Terms are left out: @ goes into {len(terms)} entries of @, so add them all.",
                record.names[entry],
                self.result,
            )
            found += [(mistakes.MISSED_PATH, term, hint) for term in terms]
        hint = worded("The upstream factor is forgotten: multiply by @.", self.upstream)
        found.append((mistakes.FORGOTTEN_UPSTREAM, sum(p.slope for p in products), hint))
        hint = worded("The sign is wrong in @.", record.derivative_name(entry))
        found.append((mistakes.WRONG_SIGN, -share - 2 * so_far, hint))
        return (Slip(kind, wrong - share, hint) for kind, wrong, hint in found)

    def _transposed(
        self, entry: Value, products: Sequence[Product]
    ) -> Iterator[tuple[str, float, Math]]:
        """A square matrix can be taken the wrong way round, and no shape says so."""
        record, node = self.record, self.node
        for matrix in node.operands if node.op.form in ("product", "weighted sum") else ():
            if len(shape := shape_of(matrix)) < 2 or shape[0] != shape[1]:
                continue
            across = dict(zip(matrix.entries, matrix.T.entries, strict=True))
            if matrix is self.target and isinstance(other := across.get(entry), Value):
                pairs = [(p.result, p.slope) for p in products_in(record, node, other)]
                hint = "That is the entry of the transpose: the gradient is laid out as @ is."
            elif all(partner(p.edge) in across for p in products):
                pairs = [(p.result, record.value(across[partner(p.edge)])) for p in products]
                hint = "A transpose is missing: on the way back, @ is used the other way round."
            else:
                continue
            wrong = sum(record.derivatives[result] * slope for result, slope in pairs)
            yield mistakes.SWAPPED, wrong, worded(hint, name_of(record, matrix))

    def _for_a_shape(self, target: Array) -> dict[str, Any]:
        """In a product, or a convolution that skips nothing, the other shapes fix it."""
        record, node, name = self.record, self.node, name_of(self.record, target)
        known = [t for t in dict.fromkeys([*node.operands, node.result]) if isinstance(t, Array)]
        is_fixed = (
            node.op.form in ("product", "weighted sum") or node.call.settings.get("stride") == 1
        )
        if is_fixed and len(known) > 2:
            known.remove(target)
        facts = [sentence(name_of(record, t), " ", shape_in_brackets(t.shape)) for t in known]
        hint = worded("A gradient has one entry for each entry of @, in the same place.", name)
        slips = [
            (target.shape[::-1], worded("That is the shape of its transpose. @", hint)),
            (shape_of(node.result), worded("That is the shape of @. @", self.upstream, hint)),
        ]
        asked = sentence("the shape of ", record.derivative_by(name))
        given = [Paragraph(self.opening), Paragraph(worded("Shapes: @.", joined(", ", facts)))]
        return shape_question(asked, target.shape, slips, hint, given)
