"""A walkthrough's Show for a given room, and the further ones that a click on a group leads to."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property, partial
from heapq import nlargest
from typing import Any

from autograd_core import Value

from ..canvas.folding import zoom
from ..canvas.scene import Point
from ..canvas.story import Show
from ..canvas.typesetting import caption
from ..documents.picture import captioned
from ..text.blocks import Equation, Frame
from .clusters import Cluster
from .cues import Cues
from .fitting import Fitter
from .gates import Detail
from .group_narration import narrate_view
from .practice import questions, ways_of_rounding
from .record import Record
from .view import View

_PANEL = 160  # the usual height of a step's sentence and arithmetic


class Showing:
    def __init__(self, record: Record, room: Point, style: str | None) -> None:
        self.record, self.style = record, style
        self.page = room[0] - 4, room[1] - _PANEL - 4
        self._settled: dict[object, Detail] = {}

    @cached_property
    def _rounded(self) -> dict[Value, set[float]]:
        return ways_of_rounding(self.record)

    def show(self, scope: Cluster, opened: set[Cluster] | None, may_close: bool = True) -> Show:
        cues_of, page = cache(_cues), self.page
        fit = Fitter(self.record, cues_of, page, self.style, True, self._settled).best(
            scope, opened
        )
        if scope is self.record.tree and page[1] - 110 < fit.drawing.height <= page[1]:
            page = page[0], page[1] - max(0, _panel_for(fit.cues.frames, page[0]) - _PANEL)
            if fit.drawing.height > page[1]:  # an unusually long step has taken some of its room
                lower = Fitter(self.record, cues_of, page, self.style, True).best(scope, opened)
                fit = lower if zoom(lower.drawing, page) >= 1 else fit
        view, cues, drawing, *_ = fit
        has_key = drawing.height + 54 < page[1] and 700 < drawing.width <= self.page[0]
        film = captioned(drawing, cues.key(slopes=True) if has_key else [], margin=1)
        frames = cues.frames

        def extras() -> dict[str, Any]:
            numbers = {item: view.number_of(item) for item in view.home}
            ends = {(view.item_of[f.step.node], view.item_of[f.step.input]) for f in view.edges}
            edges = sorted({(numbers[head], numbers[tail]) for head, tail in ends})
            return {
                "questions": questions(self.record, frames, self._rounded),
                "edges": [(tail, head) for head, tail in edges],
            }

        inside = {box.key: partial(self.show, box, set(), False) for box in view.closed}
        closable = view.opened if may_close and len(view.opened) <= 12 else ()
        closed = {
            box.key: partial(self.show, view.scope, {*view.opened} - {box, *box.all_below()}, False)
            for box in sorted(closable, key=view.number_of)
        }
        return Show(frames, film, scope.title, extras, inside, closed)


def _panel_for(frames: Sequence[Frame], width: float) -> float:
    """The height of the steps that have the most arithmetic."""

    def length(frame: Frame) -> int:
        return sum(len(p[0]) for b in frame.blocks if isinstance(b, Equation) for p in b.parts)

    return max(caption(f.caption(), width - 30).height for f in nlargest(2, frames, length)) + 16


def _cues(view: View) -> Cues:
    return Cues(view.record).follow(narrate_view(view))
