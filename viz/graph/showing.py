"""A walkthrough's Show for a given room, and the further ones that a click on a group leads to."""

from __future__ import annotations

from functools import cache, cached_property, partial
from typing import Any

from autograd_core import Value

from ..canvas.scene import Point
from ..canvas.story import Show
from ..documents.picture import captioned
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
        fitter = Fitter(self.record, cache(_cues), self.page, self.style, True, self._settled)
        view, cues, drawing, *_ = fitter.best(scope, opened)
        has_key = drawing.height + 54 < self.page[1] and 700 < drawing.width <= self.page[0]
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


def _cues(view: View) -> Cues:
    return Cues(view.record).follow(narrate_view(view))
