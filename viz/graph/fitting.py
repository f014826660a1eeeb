"""Chooses how much of a graph to show: the most that a room can read, at its full size."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from math import prod
from typing import NamedTuple, TypeAlias

from ..canvas import diagram
from ..canvas.folding import BETWEEN_BANDS, Folded, folded, with_short_wires, zoom
from ..canvas.scene import Point
from ..canvas.wiring import Part, Wired
from .boxes import as_boxes
from .circuit import GAP, Circuit
from .clusters import Cluster
from .cues import Cues
from .gates import Detail
from .record import Record
from .summaries import in_stages, in_stages_around, with_runs_merged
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
        self._measured: dict[Cues, dict[object, Part]] = defaultdict(dict)
        self._too_large: set[object] = set()

    def best(self, scope: Cluster, opened: set[Cluster] | None = None) -> Fit:
        """`opened` are the groups to open, if the user has chosen."""
        every, record = set(scope.all_below()), self.record
        view = View(record, scope, every if opened is None else opened)
        if scope is record.tree and not view.closed:
            if self.style == "boxes" or not scope.members:
                return self._boxes(view)
            is_small = len(record.nodes) <= _MOST_BOXES and (opened or not every)
            might_fit = is_small and self.style is None and self._might_fit(view, _LEAST_BOX)
            if might_fit and self._fits(fit := self._boxes(view, fold=False)):
                return fit
        if opened is not None:
            return self._legible(view, terse=True) or self._anyhow(view)
        return self._by_itself(view)

    def _fits(self, fit: Fit) -> bool:
        return zoom(fit.drawing, self.page) >= 1

    def _might_fit(self, view: View, least: Point) -> bool:
        """A bound that spares most of the layouts that would fail."""
        across, down = len(view.columns) * least[0], max(view.columns) * least[1]
        return across <= self.page[0] and down <= self.page[1]

    def _might_fold(self, view: View) -> bool:
        area = sum(_LEAST_GATE[0] * (_LEAST_GATE[1] * n + BETWEEN_BANDS) for n in view.columns)
        return area <= prod(self.page) and max(view.columns) * _LEAST_GATE[1] <= self.page[1]

    def _by_itself(self, whole: View) -> Fit:
        """`whole` has every group open."""
        record, scope = self.record, whole.scope
        may_open_all = not whole.opened or not self.is_film or whole.steps <= _SHORT
        if may_open_all and (fit := self._legible(whole, terse=not whole.opened)):
            return fit
        view = View(record, scope, self._around_focus(scope)) if whole.opened else whole
        if whole.opened and (fit := self._legible(view, terse=True)):
            return self._opened_further(fit)
        may_fold = not self.is_film and self._might_fold(view)
        in_rows = self._anyhow(view) if may_fold else None
        if in_rows and self._fits(in_rows):
            return in_rows
        if record.focus is not None and not self.is_film:
            summary = in_stages_around(scope, {record.focus, *record.users[record.focus]})
            near = View(record, summary)
            if self._might_fold(near) and self._fits(around := self._anyhow(near)):
                return around._replace(is_summary=True)
        for summary, terse in self._summaries(scope):
            if fit := self._legible(View(record, summary), terse):
                return fit._replace(is_summary=True)
        return in_rows or self._anyhow(view)

    def _around_focus(self, scope: Cluster) -> set[Cluster]:
        focus = self.record.focus
        return {c for c in scope.all_below() if focus is not None and focus in set(c.nodes())}

    def _summaries(self, scope: Cluster) -> Iterator[tuple[Cluster, bool]]:
        """Each with whether it may be terse. The inputs' gradients matter more than stages do."""
        if merged := with_runs_merged(scope):
            yield merged, True
        if not self.is_film:
            yield in_stages(scope, 2, left_out=3), False
            yield in_stages(scope, 1, left_out=3), False
            yield in_stages(scope, 1, left_out=0), True

    def _opened_further(self, fit: Fit) -> Fit:
        """Level by level: all the groups of one kind at a time."""
        level = fit.view.closed
        while level:
            before = fit.view.opened
            for _, alike in groupby(sorted(level, key=lambda c: c.kind), lambda c: c.kind):
                view = View(self.record, fit.view.scope, fit.view.opened.union(alike))
                if not (self.is_film and view.steps > _BRIEF):
                    fit = self._legible(view) or fit
            level = [c for c in fit.view.closed if fit.view.home[c] in fit.view.opened - before]
        if not self.is_film and len(fit.view.closed) == 1 and fit.view.size < 8:
            # One closed box is a poor picture, so its inside may be folded.
            [box], scope = fit.view.closed, fit.view.scope
            members = [m for own in scope.members for m in (box.members if own is box else [own])]
            if box in scope.members:
                inner = self.best(Cluster("", members))
                fit = inner if self._fits(inner) and not inner.is_summary else fit
        return fit

    def _circuit(self, view: View) -> Circuit:
        cues = self.cues(view)
        return Circuit(view, cues, self.style == "boxes", self._measured[cues])

    def _legible(self, view: View, terse: bool = False) -> Fit | None:
        """The view with as much detail as fits. A `terse` one may leave its tables out."""
        is_hopeless = view.size > _MOST_ITEMS or not self._might_fit(view, _LEAST_GATE)
        if is_hopeless or (view.scope, view.opened, terse) in self._too_large:
            return None
        circuit, tried = self._circuit(view), dict[Detail, Wired]()
        for detail in self._details(view, circuit.cues, terse):
            if all(self._might_shrink(tried[fuller], fuller, detail) for fuller in tried):
                tried[detail] = Wired(*circuit.outermost(detail), gap=GAP)
                if zoom(tried[detail], self.page) >= 1:
                    return Fit(view, circuit.cues, tried[detail])
        self._too_large.add((view.scope, view.opened, terse))
        return None

    def _details(self, view: View, cues: Cues, terse: bool) -> list[Detail]:
        """From the fullest to the barest."""
        digits = self.record.digits
        fewer = 3 if digits == 4 else digits  # any other number was the user's choice
        sizes = [(9, digits), (9, fewer)]
        if any(view.is_vector(item) for item in view.home if item not in view.opened):
            sizes += [(4, fewer), *[(0, fewer)] * terse]
        uses = Counter(flow.step.input for flow in view.edges)
        has_forks = any(uses[n] > 1 and not view.is_vector(view.item_of[n]) for n in uses)
        shares = (True, False) if has_forks and cues.slopes and not self.is_film else (False,)
        return [Detail(*size, share) for size in dict.fromkeys(sizes) for share in shares]

    def _might_shrink(self, drawing: Wired, before: Detail, after: Detail) -> bool:
        """Whether it could fit with less detail, going by the most that each cut can save."""
        across = down = 0.8 if after.shares < before.shares else 1.0
        if after.digits < before.digits:
            across *= 0.91
        if after.rows < before.rows:
            across, down = across * (0.95 if after.rows else 0.55), down * 0.3
        return drawing.width * across <= self.page[0] and drawing.height * down <= self.page[1]

    def _anyhow(self, view: View) -> Fit:
        circuit, digits = self._circuit(view), self.record.digits
        if self.is_film:
            parts, wires = circuit.outermost(Detail(4, digits))
            return Fit(view, circuit.cues, with_short_wires(parts, wires, self.page, GAP))
        for rows in (9, 4)[: 1 + bool(view.closed)]:
            whole = Wired(*circuit.outermost(Detail(rows, digits)), gap=GAP)
            if self._fits(fit := Fit(view, circuit.cues, folded(whole, self.page, GAP))):
                break
        return fit

    def _boxes(self, view: View, fold: bool = True) -> Fit:
        if view.opened:  # boxes have no frames round them
            view = View(self.record, Cluster("", view.scope.nodes()))
        cues = self.cues(view)
        whole = as_boxes(cues).wired()
        drawing: Wired | Folded = whole
        if fold and zoom(whole, self.page) < 1:
            if self.is_film:
                drawing = with_short_wires(whole.parts, whole.wires, self.page, diagram.GAP)
            else:
                drawing = folded(whole, self.page, diagram.GAP)
        return Fit(view, cues, drawing, is_boxes=True)
