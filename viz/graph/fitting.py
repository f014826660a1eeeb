"""Chooses how much of a graph to show: the most that a room can read, at its full size."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypeAlias

from ..canvas import diagram
from ..canvas.folding import Folded, folded, with_short_wires, zoom
from ..canvas.scene import Point
from ..canvas.wiring import Wired
from .boxes import as_boxes
from .circuit import GAP, Circuit
from .clusters import Cluster, in_stages, with_runs_merged
from .cues import Cues
from .record import Record
from .view import View

Expand: TypeAlias = bool | str | Sequence[str] | None
STYLES = (None, "boxes", "circuit")
_MOST_BOXES, _MOST_ITEMS = 14, 90  # more than these cannot fit a slide, so they are not tried
_LEAST_GATE, _LEAST_BOX = (90, 42), (215, 80)  # with its share of the wires
# A walkthrough opens all its groups if it is then short, and otherwise just enough to stay brief.
_SHORT, _BRIEF = 22, 16


class Fit(NamedTuple):
    view: View
    cues: Cues
    drawing: Wired | Folded
    is_boxes: bool = False
    is_summary: bool = False  # whether it has boxes that are no groups of the user's


def check_style(style: str | None) -> None:
    if style not in STYLES:
        raise ValueError(f'style must be "circuit" or "boxes", not {style!r}')


def groups_to_open(record: Record, expand: Expand) -> set[Cluster] | None:
    """Those that `expand` asks for and those around them, or None to leave it to `Fitter`."""
    every = list(record.tree.all_below())
    if expand is None or isinstance(expand, bool):
        return None if expand is None else set(every)
    wanted = {expand} if isinstance(expand, str) else set(map(str, expand))
    known = record.tree.aliases.union(*(c.aliases | c.dissolved for c in [record.tree, *every]))
    if unknown := sorted(wanted - known):
        titles = ", ".join(list(dict.fromkeys(cluster.title for cluster in every))[:20])
        raise ValueError(f"there is no group {unknown[0]!r}: this graph has {titles or 'none'}")
    return {
        c for c in every if any((d.aliases | d.dissolved) & wanted for d in [c, *c.all_below()])
    }


class Fitter:
    """`cues(view)` says what to show in a view. A film is not folded: a window follows it."""

    def __init__(
        self,
        record: Record,
        cues: Callable[[View], Cues],
        page: Point,
        style: str | None,
        is_film: bool,
    ) -> None:
        self.record, self.cues, self.page = record, cues, page
        self.style, self.is_film = style, is_film

    def best(self, scope: Cluster, opened: set[Cluster] | None = None) -> Fit:
        """`opened` are the groups to open, if the user has chosen."""
        every = set(scope.all_below())
        flat = Cluster("", scope.nodes())
        is_whole = scope is self.record.tree and opened in (None, every)
        if is_whole and (self.style == "boxes" or not flat.members):
            return self._boxes(flat)
        is_small = len(self.record.nodes) <= _MOST_BOXES and (opened or not every)
        suits_boxes = is_whole and is_small and self.style is None
        suits_boxes = suits_boxes and self._might_fit(View(self.record, flat), _LEAST_BOX)
        if suits_boxes and self._fits(fit := self._boxes(flat, fold=False)):
            return fit
        if opened is not None:
            view = View(self.record, scope, opened)
            return self._legible(view, terse=True) or self._anyhow(view)
        return self._by_itself(scope)

    def _fits(self, fit: Fit) -> bool:
        return zoom(fit.drawing, self.page) >= 1

    def _might_fit(self, view: View, least: Point) -> bool:
        """A bound that spares most of the layouts that would fail."""
        across, down = len(view.columns) * least[0], max(view.columns) * least[1]
        return across <= self.page[0] and down <= self.page[1]

    def _by_itself(self, scope: Cluster) -> Fit:
        record = self.record
        whole = View(record, scope, set(scope.all_below()))
        may_open_all = not whole.opened or not self.is_film or whole.steps <= _SHORT
        if may_open_all and (fit := self._legible(whole, terse=not whole.opened)):
            return fit
        view = View(record, scope, self._around_focus(scope)) if whole.opened else whole
        if whole.opened and (fit := self._legible(view, terse=True)):
            return self._opened_further(fit)
        in_rows = None if self.is_film else self._anyhow(view)
        if in_rows and self._fits(in_rows):
            return in_rows
        for summary in self._summaries(scope):
            if fit := self._legible(View(record, summary, self._around_focus(summary)), terse=True):
                return fit._replace(is_summary=True)
        return in_rows or self._anyhow(view)

    def _around_focus(self, scope: Cluster) -> set[Cluster]:
        focus = self.record.focus
        return {c for c in scope.all_below() if focus is not None and focus in set(c.nodes())}

    def _summaries(self, scope: Cluster) -> Iterator[Cluster]:
        if merged := with_runs_merged(scope):
            yield merged
        for count, left_out in () if self.is_film else ((3, 3), (2, 3), (2, 1), (1, 3), (1, 0)):
            yield in_stages(scope, count, left_out)

    def _opened_further(self, fit: Fit) -> Fit:
        """Level by level: all the groups of one name at a time."""
        level = fit.view.closed
        while level:
            before = fit.view.opened
            for _, alike in groupby(sorted(level, key=lambda c: c.name), lambda c: c.name):
                view = View(self.record, fit.view.scope, fit.view.opened.union(alike))
                if not (self.is_film and view.steps > _BRIEF):
                    fit = self._legible(view) or fit
            level = [c for c in fit.view.closed if fit.view.home[c] in fit.view.opened - before]
        if not self.is_film and len(fit.view.closed) == 1 and fit.view.size < 8:
            # One closed box is a poor picture, so its inside may be folded.
            [box], scope = fit.view.closed, fit.view.scope
            members = [m for own in scope.members for m in (box.members if own is box else [own])]
            if box in scope.members:
                inner = self._by_itself(Cluster("", members))
                fit = inner if self._fits(inner) and not inner.is_summary else fit
        return fit

    def _circuit(
        self, view: View, cues: Cues, rows: int, digits: int, shares: bool = False
    ) -> Circuit:
        return Circuit(view, cues, rows, digits, self.style == "boxes", shares)

    def _legible(self, view: View, terse: bool = False) -> Fit | None:
        """The view with as much detail as fits. A `terse` one may leave its tables out."""
        if view.size > _MOST_ITEMS or not self._might_fit(view, _LEAST_GATE):
            return None
        cues, digits = self.cues(view), self.record.digits
        fewer = 3 if digits == 4 else digits  # any other number was the user's choice
        has_tables = any(len(view.nodes_of(i)) > 1 for i in view.home if i not in view.opened)
        forks = (f.taker for f in view.edges if len(self.record.arriving[f.taker]) > 1)
        has_forks = any(
            len(view.nodes_of(view.item_of[node])) == 1 for node in forks if node in view.item_of
        )
        wants_shares = has_forks and cues.slopes and not self.is_film
        details = [(9, digits), (9, fewer), (4, fewer), *[(0, fewer)] * terse]
        for rows, shown in dict.fromkeys(details if has_tables else details[:2]):
            for shares in (True, False)[not wants_shares :]:
                circuit = self._circuit(view, cues, rows, shown, shares)
                drawing = Wired(circuit.parts, circuit.wires, gap=GAP)
                if zoom(drawing, self.page) >= 1:
                    return Fit(view, cues, drawing)
                if zoom(drawing, self.page) < 0.7:  # the shares are not what is in the way
                    break
            if zoom(drawing, self.page) < (0.3 if has_tables else 0.85):
                break
        return None

    def _anyhow(self, view: View) -> Fit:
        cues = self.cues(view)
        if self.is_film:
            circuit = self._circuit(view, cues, 4, self.record.digits)
            return Fit(view, cues, with_short_wires(circuit.parts, circuit.wires, self.page, GAP))
        for rows in (9, 4)[: 1 + bool(view.closed)]:
            circuit = self._circuit(view, cues, rows, self.record.digits)
            whole = Wired(circuit.parts, circuit.wires, gap=GAP)
            if self._fits(fit := Fit(view, cues, folded(whole, self.page, GAP))):
                break
        return fit

    def _boxes(self, flat: Cluster, fold: bool = True) -> Fit:
        cues = self.cues(view := View(self.record, flat))
        whole = as_boxes(cues).wired()
        drawing: Wired | Folded = whole
        if fold and zoom(whole, self.page) < 1:
            if self.is_film:
                drawing = with_short_wires(whole.parts, whole.wires, self.page, diagram.GAP)
            else:
                drawing = folded(whole, self.page, diagram.GAP)
        return Fit(view, cues, drawing, is_boxes=True)
