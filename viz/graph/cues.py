"""`Cues`: which numbers a picture shows and what is lit, in a still or frame by frame."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import isfinite

from autograd_core import Value

from .. import palette
from ..canvas.scene import ALWAYS, during, since
from ..canvas.wiring import ALARM, DOWNSTREAM, FOCUS, Cell, Look, Span
from ..text import digits as digits_of
from ..text.blocks import Frame
from ..text.notation import clean, number
from .record import Flow, Record

Edge = tuple[Value, int]  # a node, and a position among its inputs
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
        self.is_film, self.slopes = False, grads and stored is None
        self.notes = {node: clean(note, 48) for node, note in (notes or {}).items()}
        self.looks: dict[object, list[Look]] = defaultdict(
            list, {node: [ALARM] for node in self.notes}
        )
        self.lit: dict[Edge, list[range]] = defaultdict(list)
        self.told: dict[Edge, int] = {}  # the frame in which each edge's slope is worked out
        self.spots: dict[object, list[tuple[int, int]]] = defaultdict(list)  # for a window
        self._appears: dict[Value, int] = {}
        self._sums: dict[Value, dict[int, Flow]] = defaultdict(dict)
        self.frames: Sequence[Frame] = ()
        self._second_pass = 0
        self._room = 86 * record.is_steady  # for any number of three digits

    def highlight(self, focus: Value) -> None:
        """Light a node, and all that is downstream of it."""
        downstream = {focus}
        self.looks[focus].append(FOCUS)
        for flow in reversed(self.record.edges):
            if flow.step.input in downstream:
                downstream.add(flow.step.node)
                self.lit[flow.edge].append(ALWAYS)

    def follow(self, frames: Sequence[Frame]) -> Cues:
        """Make it a film: numbers appear as the frames reach them, and nothing moves."""
        self.is_film, self.frames = True, frames
        self._second_pass = next(i for i, f in enumerate(frames) if f.phase != frames[0].phase)
        for now, frame in enumerate(frames):
            if frame.node is None:
                continue
            self.looks[frame.node].append(FOCUS.at(during(now)))
            edges = [flow.edge for flow in frame.flows]
            if now < self._second_pass:
                made = [frame.node] if isinstance(frame.node, Value) else frame.node.nodes()
                self._appears |= dict.fromkeys(made, now)
                edges = [(n, position) for n in made for position in range(len(n.inputs))]
            elif len(frame.flows) == 1 or not isinstance(frame.node, Value):
                for flow in frame.flows:
                    self._sums[flow.taker][now], self.told[flow.edge] = flow, now
            for edge in edges:
                self.lit[edge].append(during(now))
            self.spots[frame.node].append((now, 1))
            for node, position in edges[:12]:  # where a gradient comes from matters most of all
                is_giver = len(frame.flows) == 1 and node is frame.flows[0].giver
                self.spots[node].append((now, 0 if is_giver else 3))
                self.spots[node.inputs[position]].append((now, 3))
        return self

    def spots_of(self, *things: object) -> list[tuple[int, int]]:
        if not self.is_film:
            return []
        return sorted({spot for thing in things for spot in self.spots.get(thing, ())})

    def wire_looks(self, flows: Iterable[Flow]) -> list[Look]:
        if not self.lit:
            return [_PLAIN]
        times = {frames: None for flow in flows for frames in self.lit.get(flow.edge, ())}
        return [_PLAIN, *map(DOWNSTREAM.at, times)]

    def value(self, node: Value, digits: int) -> Cell:
        value, frames = self.record.value(node), since(self._appears.get(node, 0))
        text = number(value, digits_of.for_value(value, digits)).text
        return [Span(text, _colour(value, palette.VALUE), 0, frames, "value", self._room)]

    def derivative(self, node: Value, digits: int, lead: str = "", terms: str = "") -> Cell:
        """The finished one in bold, and before that any running sums."""
        if not self.grads:
            return []
        total = self.record.derivatives[node] if self.stored is None else self.stored.get(node, 0.0)
        sums, cell = list(self._sums.get(node, {}).items()), []
        is_finished = not sums or sums[-1][1] is self.record.arriving[node][-1]
        for i, (start, flow) in enumerate(sums[: len(sums) - is_finished], 1):
            text = lead + number(flow.step.total, digits).text + (" + …" if lead else "…")
            frames = range(start, sums[i][0]) if i < len(sums) else since(start)
            cell.append(Span(text, palette.MUTED, 0, frames, "partial", self._room))
        if is_finished:
            text, colour = (
                lead + terms + number(total, digits).text,
                _colour(total, palette.GRADIENT),
            )
            frames = since(sums[-1][0] if sums else self._second_pass)
            cell.append(Span(text, colour, len(text), frames, "finished", self._room))
        return cell

    def local(self, flow: Flow, text: str, briefly: bool) -> Cell:
        """In a film, from its frame on, or `briefly` in that frame alone."""
        if not self.slopes or (self.is_film and flow.edge not in self.told):
            return []
        frames = (during if briefly else since)(self.told.get(flow.edge, 0))
        return [Span(text, _colour(flow.step.local, palette.LOCAL), 0, frames, "local", self._room)]

    def note(self, node: Value) -> Cell:
        return [Span(self.notes[node], palette.ALARM)] if self.notes.get(node) else []

    def key(self, slopes: bool) -> list[tuple[str, str, str]]:
        """The legend's entries."""
        kinds = set(map(self.record.kind, self.record.nodes)) & {"input", "parameter"}
        entries = [("box", fill, kind) for kind, fill in palette.FILLS.items() if kind in kinds]
        entries.append(("text", palette.VALUE, "value"))
        derivative = "gradient" if self.record.wrt is None else "tangent"
        entries += [("text", palette.GRADIENT, derivative)] * self.grads
        return entries + [("text", palette.LOCAL, "local derivative")] * (slopes and self.slopes)


def _colour(number: float, usual: str) -> str:
    return usual if isfinite(number) else palette.ALARM
