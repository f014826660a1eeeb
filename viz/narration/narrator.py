"""Tells a View: an array op by its rules, and another closed group as one step each way."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any, cast

from autograd_core import Array, Value

from .. import palette
from ..graph.arrays import Quantity, entries_of, nodes_of, shape_of
from ..graph.clusters import Cluster, Expand, all_but_gates, groups_to_open
from ..graph.record import Flow, Record
from ..graph.view import SHORT, View, size_of
from ..text import digits
from ..text.blocks import EQUALS, Block, Equation, Frame, Matrix, Paragraph, Term, equation
from ..text.notation import DOTS, Math, elided, joined, maths, sentence, sum_of, words
from ..text.tree import as_math
from . import scalar_steps
from .array_steps import ArrayNarrator, Share, amounts_of, example_in
from .matrices import LINE, Extent, Room, as_term, characters, value_term
from .scalar_steps import FORWARD, RESULT, listed, second_phase

_MOST_LISTED = 6
_MOST_SLIDES = 8  # for the given numbers, or for the result
_APART = maths("  ")
_Fact = tuple[Math, Callable[[Extent], list[Term]]]  # a left side, and a way to write the rest


def narrate_all(record: Record, expand: Expand) -> list[Frame]:
    """Tell every step, for a handout. An array op or a layer is one, unless it is expanded."""
    tree = record.tree
    opened = all_but_gates(tree)
    has_matrices = record.arrays.has_array_ops or record.arrays.layer_of
    if expand is not False and has_matrices and size_of(record, tree, opened)[1] > SHORT:
        opened = all_but_gates(tree, or_layers=True)
    opened |= groups_to_open(tree, record.size, expand) or set()
    view = View(record, tree, opened, frames=False)
    return Narrator(view, is_slide=False).frames() if view.closed else scalar_steps.narrate(record)


def _is_a_fork(nodes: Sequence[Value], shares: Sequence[Share]) -> bool:
    return any(sum(node in share.amounts for share in shares) > 1 for node in nodes)


class Narrator:
    def __init__(self, view: View, is_slide: bool = True, line: float = LINE) -> None:
        self.view, self.record = view, view.record
        self._room = Room(self.record.digits, is_slide, line)
        self._arrays = ArrayNarrator(self.record, self._room)
        self._shares: dict[Quantity, list[Share]] = defaultdict(list)
        self._carrier = {  # the array that is shown for an entry
            node: thing
            for things in (*view.carried.values(), self._inner_results())
            for thing in things
            for node in nodes_of(thing)
        }
        self._carried = set(self._carrier.values())

    def _inner_results(self) -> list[Quantity]:
        return [node.result for box in self.view.closed for node in box.array_nodes]

    def frames(self) -> list[Frame]:
        view, record = self.view, self.record
        items = [item for own in view.given.values() for item in own]
        given = sorted((t for item in items for t in view.things_on(item)), key=record.place_of)
        if view.scope.title:
            return self._within_a_group([thing for thing in given if nodes_of(thing)])
        given = given or [node for node in record.nodes if node not in view.inside]
        if record.wrt is None:
            leaving = self._worth_listing(given) or [*record.nodes[:1]]
        else:
            leaving = [*(view.results or record.nodes[-1:])]
        last = None if record.wrt is None else leaving  # a window must end at the output
        first = self._worth_listing(given) if self._room.is_slide else []
        start = [*self._values(first or given, _MOST_SLIDES), *scalar_steps.changed_since(record)]
        tipped = record.tipped[:1] if view.closed else []
        kinks = [Paragraph(scalar_steps.kink_note(record, node)) for node in tipped]
        found = [*self._derivatives(leaving, lines=_MOST_SLIDES), *kinks]
        return [
            *self._by_line(Frame(FORWARD, start, "Start from the given numbers.", when=-1)),
            *self._forward(),
            scalar_steps.seeding(record),
            *self._second_pass(record.flows),
            *self._by_line(Frame(RESULT, found, scalar_steps.closing(record), last, when=10**9)),
        ]

    def _by_line(self, frame: Frame) -> list[Frame]:
        """A second line of matrices would take room from the picture on every slide."""
        lines = [block for block in frame.blocks if isinstance(block, Equation)]
        if not self._room.is_slide or not any(
            isinstance(p, Matrix) for b in lines for p in b.parts
        ):
            return [frame]
        others = [[b for b in frame.blocks if b is line or b not in lines] for line in lines]
        return [frame._replace(blocks=blocks) for blocks in others]

    def _worth_listing(self, given: Sequence[Quantity]) -> list[Quantity]:
        """Constants, and a batch's plain numbers, would crowd the weights off a slide."""
        things, plain = [t for t in given if nodes_of(t)], self.record.arrays.plain_inputs
        rows = [thing for thing in things if plain.issuperset(nodes_of(thing))]
        is_a_batch = self._room.is_slide and any(part.sample for part in self.record.tree.parts())
        return [thing for thing in things if not (is_a_batch and thing in rows)]

    def _within_a_group(self, given: list[Quantity]) -> list[Frame]:
        view, record, title = self.view, self.record, self.view.scope.heading
        flows = sorted((f for node in view.inside for f in record.flows_at[node]), key=record.when)
        reached = given if record.wrt else self._carriers(view.results)
        lit = [node for thing in reached for node in nodes_of(thing)]
        start = record.index[view.scope.nodes()[0]]
        turn = record.when(flows[0]) if flows else len(record.nodes)
        opening = sentence("Inside ", title, ", start from what it is given.")
        arrival = sentence("This much has reached ", title, ".")
        return [
            *self._by_line(Frame(FORWARD, self._values(given, _MOST_SLIDES), opening, when=start)),
            *self._forward(),
            Frame(second_phase(record), self._derivatives(reached, flows), arrival, lit, when=turn),
            *self._second_pass(flows),
        ]

    def _carriers(self, nodes: Sequence[Value]) -> list[Quantity]:
        return list(dict.fromkeys([self._carrier.get(node, node) for node in nodes]))

    def _forward(self) -> Iterator[Frame]:
        view = self.view
        for item, made in groupby(view.scope.nodes(), view.item_of.__getitem__):
            if not isinstance(item, Cluster):
                yield scalar_steps.computing(self.record, next(made))
            elif item.array_nodes:
                yield from map(self._arrays.computing, item.array_nodes)
            else:
                cue, when = sentence("Compute ", item.heading, "."), self.record.index[next(made)]
                yield Frame(FORWARD, self._values(view.carried[item]), cue, item, when=when)

    def _second_pass(self, flows: list[Flow]) -> Iterator[Frame]:
        record = self.record
        for item, group in groupby(flows, lambda flow: self.view.item_of.get(flow.step.node)):
            own = list(group)
            if not isinstance(item, Cluster):
                for flow in own:
                    yield from scalar_steps.passing(record, flow)
                    if len(record.arriving[flow.taker]) > 1 or flow.taker in self._carrier:
                        amounts = {flow.taker: flow.step.contribution}
                        self._note(Share(record.names[flow.giver], amounts))
                        yield from self._sums_after([flow])
                continue
            if record.wrt is not None:
                cue = Paragraph(sentence("On through ", item.heading, "."))
                blocks = [cue, *self._derivatives(self.view.carried[item])]
                yield Frame(second_phase(record), blocks, "", item, own, record.when(own[0]))
                continue
            for node in reversed(item.array_nodes):
                for frame, share in self._arrays.passing(node):
                    self._note(share)
                    yield frame
                if stray := self._arrays.stray_flows(node):
                    yield from self._by_line(self._over(item, stray))
            if not item.array_nodes:
                yield from self._by_line(self._over(item, own))
            yield from self._sums_after([flow for flow in own if self.view.crosses(flow)])

    def _note(self, share: Share) -> None:
        for thing in self._carriers([node for node in share.amounts if isinstance(node, Value)]):
            self._shares[thing].append(share)

    def _over(self, box: Cluster, flows: list[Flow]) -> Frame:
        """Tell all the chain-rule steps inside a closed group as one."""
        record, view = self.record, self.view
        crossing = list(filter(view.crosses, flows))
        amounts, edges = amounts_of(crossing), {flow.edge for flow in crossing}
        self._note(Share(box.heading, amounts))
        handed = self._carriers(sorted(amounts, key=record.index.__getitem__))
        if len(handed) > _MOST_LISTED:  # there is room for just a few, and zeros say least
            handed.sort(key=lambda thing: not any(map(amounts.get, nodes_of(thing))))

        def sign(thing: Quantity) -> Math:
            arriving = (flow for node in nodes_of(thing) for flow in record.arriving[node])
            return EQUALS if all(flow.edge in edges for flow in arriving) else words("gains")

        [output, *others] = view.nodes_of(box)
        upstream = record.derivatives.get(output, 0.0)
        are_few = len(handed) <= 2 and all(isinstance(thing, Value) for thing in handed)
        opening = sentence("Back through ", box.heading, f": {len(flows)} chain-rule steps as one")
        if others or not are_few or upstream == 0:
            told = self._listed(
                self._worth_listing(self._weights_first(handed)) or handed,
                lambda thing: self._gradient(thing, amounts, sign(thing)),
                palette.GRADIENT,
                lines=2,
            )
            blocks = [Paragraph(sentence(opening, ".")), *told]
        else:
            blocks = [Paragraph(sentence(opening, ", upstream × its own slope."))]
            for node in (node for thing in handed for node in nodes_of(thing)):
                share = amounts[node]
                product = scalar_steps.product_in_numbers(record, upstream, share / upstream, share)
                name = record.derivative_name(node).coloured(palette.GRADIENT)
                result = record.number(share).coloured(palette.GRADIENT)
                blocks.append(Equation([name, sign(node), *product, EQUALS, result]))
        return Frame(second_phase(record), blocks, "", box, flows, record.when(flows[0]))

    def _sums_after(self, flows: list[Flow]) -> Iterator[Frame]:
        """Add up the shares of each fork that these steps have completed."""
        record, last = self.record, []
        for flow in flows:
            may_have_shares = flow.turn > 1 or isinstance(self._carrier.get(flow.taker), Array)
            if may_have_shares and flow.turn == len(record.arriving[flow.taker]):
                last.append(flow.taker)
        if not last:
            return
        turn = record.when(flows[-1])
        forks = []
        for thing in self._weights_first(self._carriers(last)):
            nodes = [node for node in nodes_of(thing) if record.arriving[node]]
            shares = self._shares_of(thing)
            is_complete = all(record.when(record.arriving[node][-1]) <= turn for node in nodes)
            is_in_sight = thing in self._carried or self.view.item_of.get(nodes[0]) is thing
            is_in_parts = isinstance(thing, Array) and any(share.view for share in shares)
            if is_complete and is_in_sight and (_is_a_fork(nodes, shares) or is_in_parts):
                forks.append(thing)
        # A bundle may hold dozens of loose values, and the first few show how it goes.
        loose = [thing for thing in forks if isinstance(thing, Value)]
        for thing in (t for t in forks if isinstance(t, Array) or t in loose[:3]):
            arriving = [flow for node in nodes_of(thing) for flow in record.arriving[node]]
            lit = thing if isinstance(thing, Value) else nodes_of(thing)
            yield Frame(second_phase(record), self._sum(thing), "", lit, arriving, turn)

    def _sum(self, thing: Quantity) -> list[Block]:
        record, shares = self.record, self._shares_of(thing)[::-1]
        if isinstance(thing, Value):
            users = (flow.step.node for flow in record.arriving[thing])
            if not any(isinstance(self.view.item_of.get(user), Cluster) for user in users):
                return scalar_steps.gathering(record, thing, briefly=self._room.is_slide)
        name = record.names[thing]
        whole = record.derivative_by(name).coloured(palette.GRADIENT)
        total = [record.derivatives.get(entry, 0.0) for entry in entries_of(thing)]
        sources = joined(", ", [as_math(share.source) for share in shares], 8)
        opening = sentence(name, f" is used in {len(shares)} places, so its shares add up.")

        def one_entry(entry: Value) -> list[Math | None]:
            parts = [share.amounts.get(entry, 0.0) for share in shares]
            result = record.derivatives.get(entry, 0.0)
            shown = digits.if_any([[part] for part in parts], result, record.digits)
            left, right = record.derivative_name(entry), record.number(result)
            written = sum_of(parts, shown, 8 if isinstance(thing, Array) else 6) if shown else None
            return [left.coloured(palette.GRADIENT), written, right.coloured(palette.GRADIENT)]

        if isinstance(thing, Value):
            return [Paragraph(opening), equation(*one_entry(thing))]
        views = list(dict.fromkeys(share.view for share in shares if share.view))
        back = " each gradient goes back to the entry that it came from."
        if not _is_a_fork(thing.values(), shares):
            said = sentence(name, " was used through ", joined(", ", views, 3), ", so", back)
            return [Paragraph(said), *self._derivatives([thing])]
        if views:
            opening = sentence(opening, " Through ", joined(", ", views, 3), ",", back)

        def matrix(numbers: list[float], extent: Extent, **more: Any) -> Math | Matrix:
            return as_term(record, thing, numbers, palette.GRADIENT, extent, **more)

        uncut = [extent for extent in self._room.extents if extent.most >= max(thing.shape)]
        for extent in uncut if len(shares) <= _MOST_LISTED else ():
            terms: list[Term] = []
            for share in shares:
                numbers = [share.amounts.get(entry, 0.0) for entry in thing.entries]
                terms += maths("+"), matrix(numbers, extent, note=sentence("from ", share.source))
            line = equation(whole, terms[1:], matrix(total, extent))
            if characters(line.parts) <= self._room.width:
                return [Paragraph(opening), line]
        # A sum with some of its terms left out would not add up, so one entry stands for all.
        at = example_in(thing, total, record.index) or 0
        line = equation(whole, self._room.fitted(lambda e: [matrix(total, e, marked=[at])]))
        summed = Equation([words("One entry:"), *equation(*one_entry(thing.entries[at])).parts])
        return [Paragraph(sentence(opening, " They come from ", sources, ".")), line, summed]

    def _shares_of(self, thing: Quantity) -> list[Share]:
        """Inside a group, a fork may have branches that the view does not tell."""
        nodes = nodes_of(thing) if self.view.scope.title else []
        arriving = (flow for node in nodes for flow in self.record.arriving[node])
        beyond = amounts_of(flow for flow in arriving if flow.step.node not in self.view.inside)
        return [Share("outside", beyond), *self._shares[thing]] if beyond else self._shares[thing]

    def _weights_first(self, things: Sequence[Quantity]) -> list[Quantity]:
        return sorted(things, key=lambda thing: self.record.kind(thing) != "parameter")

    def _values(self, things: Sequence[Quantity], lines: int = 1) -> list[Block]:
        record = self.record

        def fact(thing: Quantity) -> _Fact:
            if isinstance(thing, Value):
                return record.names[thing], lambda _: [EQUALS, record.shown(thing)]
            return record.names[thing], lambda extent: [EQUALS, value_term(record, thing, extent)]

        return self._listed(things, fact, palette.VALUE, lines)

    def _derivatives(
        self, things: Sequence[Quantity], to_come: Sequence[Flow] = (), lines: int = 1
    ) -> list[Block]:
        """Give each as it stands before the steps `to_come`."""
        record, later = self.record, {flow.edge for flow in to_come}
        things = [thing for thing in things if not record.wanted.isdisjoint(nodes_of(thing))]
        is_crowded = len(things) > _MOST_LISTED or any(isinstance(t, Array) for t in things)

        def fact(thing: Quantity) -> _Fact:
            nodes = nodes_of(thing) if later else []
            arriving = [flow for node in nodes for flow in record.arriving[node]]
            so_far = [flow for flow in arriving if flow.edge not in later]
            if len(so_far) == len(arriving):
                return self._gradient(thing, record.derivatives, EQUALS)
            return self._gradient(thing, amounts_of(so_far), EQUALS, maths("+ …"))

        ordered = self._weights_first(things) if is_crowded else things
        return self._listed(ordered, fact, palette.GRADIENT, lines)

    def _gradient(
        self, thing: Quantity, amounts: dict[Value, float], sign: Math, *more: Math
    ) -> _Fact:
        record = self.record

        def rest(extent: Extent) -> list[Term]:
            numbers = [amounts.get(entry, 0.0) for entry in entries_of(thing)]
            return [sign, as_term(record, thing, numbers, palette.GRADIENT, extent), *more]

        return record.derivative_by(record.names[thing]), rest

    def _listed(
        self,
        things: Sequence[Quantity],
        fact: Callable[[Quantity], _Fact],
        colour: str,
        lines: int = 1,
    ) -> list[Block]:
        """A handout has them all. Slides have the first few, on so many `lines`."""
        room = self._room
        if not any(isinstance(thing, Array) for thing in things):
            kept = elided([*things], _MOST_LISTED if room.is_slide else len(things), None)
            facts = (None if thing is None else fact(thing) for thing in kept)
            told = [[own[0], *own[1](room.extents[0])] if own else [DOTS] for own in facts]
            return listed([joined(" ", cast(list[Math], own)) for own in told], colour)
        shown = list(map(fact, things[: lines * _MOST_LISTED] if room.is_slide else things))
        # Small arrays stay whole, with three digits or more, even if that takes more slides.
        longest = max(size for thing in things for size in shape_of(thing))
        for extent in room.extents[:2] if longest <= room.extents[0].most else room.extents:
            rows, widest = _in_rows(
                [[left.coloured(colour), *rest(extent)] for left, rest in shown], room.line
            )
            if widest <= room.line and (len(rows) <= min(lines, 2) or not room.is_slide):
                break
        if room.is_slide and (rows[lines:] or len(shown) < len(things)):
            rows = rows[:lines]
            rows[-1] += _APART, DOTS
        return list(map(Equation, rows))


def _in_rows(lines: Sequence[list[Term]], room: float) -> tuple[list[list[Term]], int]:
    """Set as many side by side as fit. Give the rows, and the width of the widest."""
    rows: list[list[Term]] = []
    widths: list[int] = []
    for line in lines:
        width = characters(line)
        if rows and widths[-1] + width + 2 <= room:
            rows[-1] += _APART, *line
            widths[-1] += characters([_APART]) + width
        else:
            rows.append(line)
            widths.append(width)
    return rows, max(widths)
