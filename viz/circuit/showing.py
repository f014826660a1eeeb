"""A walkthrough's Show for a given room, and the further ones that a click on a group leads to."""

from __future__ import annotations

from functools import cache, cached_property, partial
from heapq import nlargest
from typing import Any

from autograd_core import Value

from ..canvas.scene import Point
from ..canvas.story import Show
from ..canvas.typesetting import caption
from ..documents.picture import captioned
from ..graph.arrays import ancestors, nodes_of
from ..graph.clusters import Cluster
from ..graph.record import Record
from ..graph.view import View
from ..marking.by_hand import Working
from ..narration.matrices import LINE, characters
from ..narration.narrator import Narrator
from ..narration.practice import questions, ways_of_rounding
from ..narration.remarks import Remarks
from ..text.blocks import Equation, Frame, Matrix, Paragraph
from ..text.notation import sentence, text_of
from .annotations import Annotations
from .fitting import Fitter
from .trials import Page

_PANEL = 160  # the usual height of a step's sentence and arithmetic
_CHARACTER = 15.5  # the width of one in the arithmetic
_MOST_INSIDE = 60  # scalar nodes of an array op. A larger one opens into those of one entry


class Showing:
    def __init__(self, record: Record, room: Point, style: str | None, remarks: Remarks) -> None:
        self.record, self.style, self.remarks = record, style, remarks
        self.page = room[0] - 4, room[1] - _PANEL - 4
        self._room = cache(partial(_room_beside, self.page))

    @cached_property
    def _rounded(self) -> Working:
        return ways_of_rounding(self.record)

    def _annotated(self, view: View) -> Annotations:
        narrator = Narrator(view, line=min(LINE, self.page[0] / _CHARACTER))
        frames = self.remarks.added_to(narrator.frames(), not view.scope.title)
        return Annotations(view.record).follow(frames)

    def show(self, scope: Cluster, opened: set[Cluster] | None, may_close: bool = True) -> Show:
        record = self.record
        # The inside of a group of scalars is only for the player, which makes room by itself.
        room = self._room if scope is record.tree or scope.all_array_nodes() else None
        page = Page(self.page, self._annotated, is_animated=True, room_beside=room)
        view, shown, drawing, gates = Fitter(record, page, self.style).best(scope, opened)
        width, height = page.room(shown)
        has_key = drawing.height + 54 < height and 700 < drawing.width <= width
        has_slopes = not view.inside.isdisjoint(view.home)  # they stand under scalar gates
        key = shown.key(has_slopes, heat_maps=bool(gates and gates.has_heat_maps))
        animation = captioned(drawing, key if has_key else [], margin=1)

        def asked() -> dict[int, dict[str, Any]]:
            return questions(record, shown.frames, self._rounded)

        insides = {box.key: _to_look_into(record, box) for box in view.closed if box.key}
        inside = {key: partial(self.show, box, set(), False) for key, box in insides.items() if box}
        framed = [box for box in view.members if box is not view.scope]
        closed = {
            box.key: partial(self.show, view.scope, {*view.opened} - {box, *box.all_below()}, False)
            for box in (framed if may_close and len(framed) <= 12 else ())
        }
        return Show(shown.frames, animation, scope.heading, asked, inside, closed)


def _room_beside(page: Point, shown: Annotations) -> Point:
    """A picture has less room beside an unusually long step."""
    if shown.record.is_steady and not shown.record.arrays.has_array_ops:
        return page  # it must not hang on the numbers
    width, height = page
    # A step on one number has a fixed form, which the usual panel is made for.
    others = [f for f in shown.frames if not isinstance(f.node, Value) or len(f.flows) > 1]
    longest = nlargest(3, others, _bulk)
    panel = 16 + max((caption(f.caption(), width - 30).height for f in longest), default=0)
    return width, height - max(0, panel - _PANEL)


def _to_look_into(record: Record, box: Cluster) -> Cluster | None:
    """A large gate opens into the nodes of one entry, if even those are not too many."""
    nodes = box.nodes()
    if not box.calls or len(nodes) <= _MOST_INSIDE:
        return box
    own = dict.fromkeys(nodes)
    results = [node for node in nodes_of(box.array_nodes[-1].result) if node in own]
    # An entry with no gradient would show only zeros.
    first = sorted(results, key=lambda node: not record.derivatives.get(node))[:1]
    entry = Cluster(box.title, ancestors(first, own))
    entry.written = sentence("one entry of ", box.heading)
    return entry if 0 < len(entry.members) <= _MOST_INSIDE else None


def _bulk(frame: Frame) -> int:
    """Estimate how much of a slide the step's arithmetic takes."""
    parts = [part for block in frame.blocks if isinstance(block, Equation) for part in block.parts]
    rows = max((len(part.rows) for part in parts if isinstance(part, Matrix)), default=0)
    said = sum(len(text_of(b.text)) for b in frame.blocks if isinstance(b, Paragraph))
    return characters(parts) + 40 * rows + said // 3
