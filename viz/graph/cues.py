"""`Cues`: which numbers a picture shows and what is lit, in a still or frame by frame."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import isfinite
from typing import Any, TypeVar

from autograd_core import Value

from .. import palette
from ..canvas.scene import ALWAYS, Spot, during, since
from ..canvas.wiring import ALARM, DOWNSTREAM, FOCUS, Cell, Look, Span
from ..text.blocks import Frame
from ..text.digits import shown_value
from ..text.notation import clean, number
from .record import Flow, Record

Edge = tuple[Value, int]  # a node, and a position among its inputs
Entry = TypeVar("Entry")
_PLAIN = Look()


class Cues:
    """With `stored`, those are the gradients to show. Each node in `notes` is marked."""

    def __init__(
        self,
        record: Record,
        grads: bool = True,
        stored: Mapping[Value, float] | None = None,
        notes: Mapping[Value, str] | None = None,
    ) -> None:
        self.record, self.grads, self.stored = record, grads, stored
        self.names_all = False  # even the gates that have no name of the user's
        self.is_film, self.slopes = False, grads and stored is None
        self.notes = {node: clean(note, 48) for node, note in (notes or {}).items()}
        self.looks: dict[object, list[Look]] = {node: [ALARM] for node in self.notes}
        self._downstream: set[Edge] = set()
        self.lit: dict[object, list[int]] = defaultdict(list)  # by node, group or edge: the frames
        self.told: dict[Edge, int] = {}  # the frame in which each edge's slope is worked out
        self.spots: dict[object, list[Spot]] = defaultdict(list)  # for a window
        self._appears: dict[Value, int] = {}
        self._sums: dict[Value, dict[int, Flow]] = defaultdict(dict)
        self.frames: Sequence[Frame] = ()
        self._second_pass = 0
        self._room = 86 * record.is_steady  # for any number of three digits

    def highlight(self, focus: Value) -> None:
        """Light a node, and all that is downstream of it."""
        downstream = {focus}
        self.looks.setdefault(focus, []).append(FOCUS)
        for flow in reversed(self.record.edges):
            if flow.step.input in downstream:
                downstream.add(flow.step.node)
                self._downstream.add(flow.edge)

    def follow(self, frames: Sequence[Frame]) -> Cues:
        """Make it a film: numbers appear as the frames reach them, and nothing moves."""
        self.is_film, self.frames = True, frames
        self._second_pass = next(i for i, f in enumerate(frames) if f.phase != frames[0].phase)
        lit, spots = self.lit, self.spots
        for now, (_, _, _, thing, flows, _) in enumerate(frames):
            if thing is None:
                continue
            giver = flows[0].giver if len(flows) == 1 else None
            if now < self._second_pass:
                flows = []
                for node in (thing,) if isinstance(thing, Value) else thing.nodes():
                    self._appears[node] = now
                    flows += self.record.edges_into[node]
            elif giver is not None or not isinstance(thing, Value):
                for flow in flows:
                    if flow.turn > 1 and flow.taker not in self._sums:  # it began outside the view
                        before = self.record.arriving[flow.taker][flow.turn - 2]
                        self._sums[flow.taker][self._second_pass] = before
                    self._sums[flow.taker][now], self.told[flow.edge] = flow, now
            for each in thing if isinstance(thing, list) else (thing,):
                lit[each].append(now)
                spots[each].append((now, 1))
            for flow in flows:
                lit[flow.edge].append(now)
            for flow in flows[:12]:  # where a gradient comes from matters most of all
                spots[flow.step.node].append((now, 0 if flow.step.node is giver else 3))
                spots[flow.step.input].append((now, 3))
        return self

    def spots_of(self, *things: object) -> list[Spot]:
        return _joined(self.spots, things) if self.is_film else []

    def lit_in(self, *things: object) -> list[int]:
        """The frames that light any of these nodes, groups or edges."""
        return _joined(self.lit, things) if self.is_film else []

    def tags_of(self, node: Value | None) -> dict[str, Any]:
        """For a shape or a number that stands for it, so that it can be clicked."""
        if node is None:
            return {}
        return {"node": self.record.index[node], "name": self.record.names[node].text}

    def marks_on(self, *things: object) -> list[Look]:
        """In a still, what is painted over a shape that stands for these."""
        return _joined(self.looks, things) if self.looks else []

    def wire_looks(self, edges: Iterable[Edge]) -> list[Look]:
        return [_PLAIN] if self._downstream.isdisjoint(edges) else [_PLAIN, DOWNSTREAM]

    def value(self, node: Value, digits: int) -> Cell:
        value, frames = self.record.value(node), since(self._appears.get(node, 0))
        colour = palette.VALUE if isfinite(value) else palette.ALARM
        return [Span(shown_value(value, digits).text, colour, 0, frames, "value", self._room)]

    def derivative(self, node: Value, digits: int, lead: str = "", terms: str = "") -> Cell:
        """The finished one in bold, and before that any running sums."""
        if not self.grads:
            return []
        total = self.record.derivatives[node] if self.stored is None else self.stored.get(node, 0.0)
        cell, start = [], self._second_pass
        if sums := self._sums.get(node):
            last = self.record.arriving[node][-1]
            for (start, flow), stop in zip(sums.items(), [*sums, ALWAYS.stop][1:], strict=True):
                if flow is not last:
                    text = lead + number(flow.step.total, digits).text + (" + …" if lead else "…")
                    frames = range(start, stop)
                    cell.append(Span(text, palette.MUTED, 0, frames, "partial", self._room))
            if flow is not last:
                return cell
        text, colour = lead + terms + number(total, digits).text, _colour(total, palette.GRADIENT)
        cell.append(Span(text, colour, len(text), since(start), "finished", self._room))
        return cell

    def local(self, flow: Flow, text: str, briefly: bool) -> Cell:
        """In a film, from its frame on, or `briefly` in that frame alone."""
        if not self.slopes or (self.is_film and flow.edge not in self.told):
            return []
        frames = (during if briefly else since)(self.told.get(flow.edge, 0))
        return [Span(text, _colour(flow.step.local, palette.LOCAL), 0, frames, "local", self._room)]

    def note(self, node: Value) -> Cell:
        return [Span(self.notes[node], palette.ALARM)] if self.notes.get(node) else []

    def key(self, slopes: bool, shares: bool = False) -> list[tuple[str, str, str]]:
        """The legend's entries."""
        kinds = self.record.kinds_given
        entries = [("box", fill, kind) for kind, fill in palette.FILLS.items() if kind in kinds]
        entries.append(("text", palette.VALUE, "value"))
        derivative = "gradient" if self.record.wrt is None else "tangent"
        entries += [("bold", palette.GRADIENT, derivative)] * self.grads
        entries += [("text", palette.GRADIENT, "a branch's share of it")] * shares
        sums = (flow for own in self._sums.values() for flow in own.values())
        if any(flow is not self.record.arriving[flow.taker][-1] for flow in sums):
            entries.append(("text", palette.MUTED, "sum so far…"))
        return entries + [("text", palette.LOCAL, "local derivative")] * (slopes and self.slopes)


def _joined(lists: Mapping[object, list[Entry]], keys: Sequence[object]) -> list[Entry]:
    if len(keys) == 1:
        return lists.get(keys[0], [])
    return list(dict.fromkeys([entry for key in keys for entry in lists.get(key, ())]))


def _colour(number: float, usual: str) -> str:
    return usual if isfinite(number) else palette.ALARM
