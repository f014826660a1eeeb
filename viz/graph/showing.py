"""A walkthrough's Show for a given room, and the further ones that a click on a group leads to."""

from __future__ import annotations

from functools import cache, partial
from typing import Any

from ..canvas.diagram import as_scene
from ..canvas.scene import Point
from ..canvas.story import Show
from ..documents.picture import captioned
from ..text.blocks import Frame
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
        self._frames: dict[View, list[Frame]] = {}
        self._fitter = Fitter(record, self._cues, self.page, style, is_film=True)
        self._rounded = cache(partial(ways_of_rounding, record))
        self._insides: dict[Cluster, Show] = {}

    def _cues(self, view: View) -> Cues:
        self._frames[view] = narrate_view(view)
        return Cues(self.record).follow(self._frames[view])

    def show(self, scope: Cluster, opened: set[Cluster] | None, may_close: bool = True) -> Show:
        view, cues, drawing, *_ = self._fitter.best(scope, opened)
        frames, film = self._frames[view], as_scene(drawing)
        if film.height + 50 < self.page[1] and 700 < film.width <= self.page[0]:
            film = captioned(film, cues.key(slopes=True), margin=0)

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
