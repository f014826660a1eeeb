"""A walkthrough's Show for a given room, and the further ones that a click on a group leads to."""

from __future__ import annotations

from functools import cache, partial
from typing import Any

from ..canvas.scene import Point
from ..canvas.story import Show
from ..documents.picture import captioned
from .clusters import Cluster
from .cues import Cues
from .fitting import Fitter
from .group_narration import narrate_view
from .practice import questions, ways_of_rounding
from .record import Record
from .view import View

_PANEL = 160  # the usual height of a step's sentence and arithmetic


class Showing:
    def __init__(self, record: Record, room: Point, style: str | None) -> None:
        self.record, self.page = record, (room[0] - 4, room[1] - _PANEL - 4)
        self._fitter = Fitter(record, cache(self._cues), self.page, style, is_film=True)
        self._rounded = cache(partial(ways_of_rounding, record))
        self._insides: dict[Cluster, Show] = {}

    def _cues(self, view: View) -> Cues:
        return Cues(self.record).follow(narrate_view(view))

    def show(self, scope: Cluster, opened: set[Cluster] | None, may_close: bool = True) -> Show:
        view, cues, drawing, *_ = self._fitter.best(scope, opened)
        has_key = drawing.height + 54 < self.page[1] and 700 < drawing.width <= self.page[0]
        film = captioned(drawing, cues.key(slopes=True) if has_key else [], margin=1)
        frames = cues.frames

        def extras() -> dict[str, Any]:
            ends = ((view.item_of[f.step.input], view.item_of[f.step.node]) for f in view.edges)
            edges = {(view.number_of(a), view.number_of(b)) for a, b in set(ends)}
            return {
                "questions": questions(self.record, frames, self._rounded()),
                "edges": sorted(edges, key=lambda e: e[::-1]),
            }

        def closed() -> dict[str, Show]:
            closable = (
                sorted(view.opened, key=view.number_of)
                if may_close and len(view.opened) <= 12
                else ()
            )
            return {
                box.key: self.show(view.scope, set(view.opened) - {box, *box.all_below()}, False)
                for box in closable
            }

        return Show(
            frames,
            film,
            scope.title,
            extras,
            lambda: {box.key: self._inside(box) for box in view.closed},
            closed,
        )

    def _inside(self, box: Cluster) -> Show:
        if box not in self._insides:
            self._insides[box] = self.show(box, set(), may_close=False)
        return self._insides[box]
