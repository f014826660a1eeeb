"""Chooses how much of a graph to show: the most that a room can read, at its full size."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby
from math import prod
from typing import NamedTuple, TypeAlias

from ..canvas import diagram
from ..canvas.folding import BETWEEN_BANDS, Folded, folded, with_short_wires, zoom
from ..canvas.scene import Point
from ..canvas.wiring import Part, Wired
from .boxes import as_boxes
from .circuit import FRAME, GAP, Circuit
from .clusters import Cluster
from .cues import Cues
from .gates import FEW, Detail
from .record import Record
from .summaries import by_names, in_branches, in_stages_around, unframed, with_runs_merged
from .view import View

Expand: TypeAlias = bool | str | Sequence[str] | None
STYLES = (None, "boxes", "circuit")
_MOST_BOXES, _MOST_ITEMS = 14, 90  # more than these cannot fit a slide, so they are not tried
_MOST_ROWS = 9  # of a table
_MOST_CLOSED = 8  # boxes side by side, in a picture that is too large in any case
_LEAST_GATE, _ROOMY_GATE, _LEAST_BOX = (90, 50), (220, 60), (215, 80)  # with its share of the wires
# A walkthrough opens all its groups if it is then short, and otherwise just enough to stay brief.
_SHORT, _BRIEF = 22, 16


class Fit(NamedTuple):
    view: View
    cues: Cues
    drawing: Wired | Folded
    is_boxes: bool = False
    detail: Detail | None = None  # of a circuit that fits
    unframed: Collection[Cluster] = ()  # groups that are open, but have no frame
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


def _has_few_weights(view: View) -> bool:
    return 0 < sum(view.bundle_sizes("parameter")) <= FEW


class Fitter:
    """`cues(view)` says what to show in a view. A film is folded only between groups.

    Fitters that share `settled` give like groups, such as a batch's samples, the same detail.
    """

    def __init__(
        self,
        record: Record,
        cues: Callable[[View], Cues],
        page: Point,
        style: str | None,
        is_film: bool,
        settled: dict[object, Detail] | None = None,
    ) -> None:
        self.record, self.cues, self.page = record, cues, page
        self.style, self.is_film = style, is_film
        self._measured: dict[Cues, dict[object, Part]] = defaultdict(dict)
        self._settled = {} if settled is None else settled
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
            return self._as_chosen(view)
        return self._by_itself(view)

    def _fits(self, fit: Fit) -> bool:
        return zoom(fit.drawing, self.page) >= 1

    def _might_fit(self, view: View, least: Point) -> bool:
        """A bound that spares most of the layouts that would fail."""
        down = max([items * least[1] + frames * FRAME for items, frames in view.columns])
        return len(view.columns) * least[0] <= self.page[0] and down <= self.page[1]

    def _might_fold(self, view: View) -> bool:
        heights = [items * _LEAST_GATE[1] for items, _ in view.columns]
        area = _LEAST_GATE[0] * (sum(heights) + BETWEEN_BANDS * len(heights))
        return area <= prod(self.page) and max(heights) <= self.page[1]

    def _in_any_form(self, view: View) -> Fit | None:
        """In one line, unless only bands fit, or only bands show the numbers of a few weights."""

        def shows_weights(fit: Fit | None) -> bool:
            return bool(
                fit and fit.detail and (fit.detail.rows or "parameter" in fit.detail.spared)
            )

        line = self._legible(view, terse=True)
        if line and (shows_weights(line) or not _has_few_weights(view)):
            return line
        bands = self._in_bands(view)
        return bands if shows_weights(bands) else line or bands

    def _as_chosen(self, view: View) -> Fit:
        """With the user's groups open, even if that takes a summary of the others."""
        record, opened = self.record, view.opened
        if fit := self._in_any_form(view):
            return fit
        if not opened or not view.closed:
            return self._anyhow(view)
        if scope := with_runs_merged(view.scope, opened):
            merged = View(record, scope, opened)
            if fit := self._in_any_form(merged):
                return fit
        if not self.is_film:
            room = self.page[0], self.page[1] - 48  # for a note that names them
            lower = Fitter(record, self.cues, room, self.style, is_film=False)
            fit = lower._in_bands(View(record, unframed(scope or view.scope, opened)))
        if fit:
            return fit._replace(unframed=opened)
        return self._anyhow(merged if scope and len(view.closed) > _MOST_CLOSED else view)

    def _by_itself(self, whole: View) -> Fit:
        """`whole` has every group open."""
        record, scope = self.record, whole.scope
        is_small = whole.steps <= _SHORT if self.is_film else self._might_fit(whole, _ROOMY_GATE)
        if (is_small or not whole.opened) and (fit := self._legible(whole, not whole.opened)):
            return fit
        view = View(record, scope, self._around_focus(scope)) if whole.opened else whole
        # Groups of one kind open together, so their closed view is needed only if that fails.
        is_one_kind = len({box.kind for box in view.closed}) == 1
        fit = self._opened_further(view) if is_one_kind else None
        if not fit and (fit := self._in_any_form(view)) and isinstance(fit.drawing, Wired):
            fit = self._opened_further(view) or fit
        if fit:
            return self._into_a_lone_box(fit) if isinstance(fit.drawing, Wired) else fit
        if view.opened and record.focus is not None:  # a focus shows at a closed group's border
            closed = View(record, scope)
            is_seen = record.focus in closed.nodes_of(closed.item_of[record.focus])
            if is_seen and (fit := self._in_any_form(closed)):
                return fit
        return self._summarised(scope) or self._anyhow(view)

    def _around_focus(self, scope: Cluster) -> set[Cluster]:
        focus = self.record.focus
        return set() if focus is None else {c for c in scope.all_below() if focus in c.nodes()}

    def _summarised(self, scope: Cluster) -> Fit | None:
        record, focus = self.record, self.record.focus

        def summaries() -> Iterator[Fit | None]:
            is_hidden = focus is not None and focus.op is not None
            if not is_hidden and (merged := with_runs_merged(scope)):
                yield self._in_any_form(View(record, merged))
            if self.is_film:
                return
            if (not is_hidden or focus in scope.members) and (named := by_names(scope, record)):
                yield self._in_any_form(View(record, named))
            for kept in ({focus, *record.users[focus]}, {focus}) if focus is not None else ():
                near = View(record, in_stages_around(scope, kept))
                yield self._legible(near, terse=len(kept) == 1) or self._in_bands(near)
            for left_out in () if is_hidden else (5, 3, 0):
                yield self._legible(View(record, in_branches(scope, left_out)), terse=not left_out)

        fit = next(filter(None, summaries()), None)
        return fit and fit._replace(is_summary=True)

    def _opened_further(self, view: View) -> Fit | None:
        """Level by level: all the groups of one kind at a time."""
        fit, level, fullest = None, view.closed, (_MOST_ROWS, self.record.digits)
        while level:
            before = view.opened
            for _, alike in groupby(sorted(level, key=lambda c: c.kind), lambda c: c.kind):
                wider = View(self.record, view.scope, view.opened.union(alike))
                is_tight = fit and fit.detail and fit.detail[:2] != fullest
                is_too_much = (
                    wider.steps > _BRIEF if self.is_film else is_tight and not wider.closed
                )
                if not is_too_much and (found := self._legible(wider)):
                    fit, view = found, wider
            level = [c for c in view.closed if view.home[c] in view.opened - before]
        return fit

    def _into_a_lone_box(self, fit: Fit) -> Fit:
        """One closed box is a poor picture, so its inside may be folded, or have a window."""
        if len(fit.view.closed) != 1 or fit.view.size >= 8:
            return fit
        [box], scope = fit.view.closed, fit.view.scope
        if self.is_film:
            view = View(self.record, scope, fit.view.opened | {box})
            return self._anyhow(view) if box.parts() and view.steps <= 2 * _SHORT else fit
        inner = self.best(unframed(scope, {box})) if box in scope.members else fit
        return inner if self._fits(inner) and not inner.is_summary else fit

    def _circuit(self, view: View) -> Circuit:
        cues = self.cues(view)
        return Circuit(view, cues, self.style == "boxes", self._measured[cues])

    def _legible(self, view: View, terse: bool = False) -> Fit | None:
        """The view with as much detail as fits. A `terse` one may leave its tables out."""
        is_hopeless = view.size > _MOST_ITEMS or not self._might_fit(view, _LEAST_GATE)
        if is_hopeless or (view.scope, view.opened, terse) in self._too_large:
            return None
        circuit, tried = self._circuit(view), dict[Detail, Wired]()
        details = self._details(view, circuit.cues, terse)
        kind = view.scope.kind, len(view.item_of), *view.columns
        if view.scope.title and self._settled.get(kind) in details:
            details = details[details.index(self._settled[kind]) :]
        for detail in details:
            if all(self._might_shrink(tried[fuller], fuller, detail) for fuller in tried):
                tried[detail] = Wired(*circuit.outermost(detail), gap=GAP)
                if zoom(tried[detail], self.page) >= 1:
                    self._settled[kind] = detail
                    return Fit(view, circuit.cues, tried[detail], detail=detail)
        self._too_large.add((view.scope, view.opened, terse))
        return None

    def _details(self, view: View, cues: Cues, terse: bool) -> list[Detail]:
        """From the fullest to the barest."""
        digits = self.record.digits
        fewer = 3 if digits == 4 else digits  # any other number was the user's choice
        sizes = [(_MOST_ROWS, digits), (_MOST_ROWS, fewer)]
        if view.vectors:
            sizes += [(4, fewer), *[(0, fewer)] * terse]
        shares = (
            (True, False) if cues.slopes and not self.is_film and view.has_forks() else (False,)
        )
        details = [Detail(*size, share) for size in dict.fromkeys(sizes) for share in shares]
        if not details[-1].rows:
            spared = ("parameter",) * _has_few_weights(view)
            inputs = ("input",) * any(size <= FEW for size in view.bundle_sizes("input"))
            for kinds in filter(None, dict.fromkeys([spared + inputs, spared])):
                details.insert(-len(shares), Detail(0, fewer, spared=kinds))
        return details

    def _might_shrink(self, drawing: Wired, before: Detail, after: Detail) -> bool:
        """Whether it could fit with less detail, going by the most that each cut can save."""
        across = down = 0.8 if after.shares < before.shares else 1.0
        if after.digits < before.digits:
            across *= 0.91
        if (after.rows, after.spared) < (before.rows, before.spared):
            across, down = across * (0.95 if after.rows else 0.55), down * 0.3
        return drawing.width * across <= self.page[0] and drawing.height * down <= self.page[1]

    def _in_bands(self, view: View) -> Fit | None:
        """The view folded, with as much detail as then fits."""
        if (self.is_film and not view.closed) or not self._might_fold(view):
            return None
        circuit = self._circuit(view)
        for detail in (d for d in self._details(view, circuit.cues, terse=True) if not d.shares):
            # In a still, a leaf's one wire would seem to bring its whole gradient.
            whole = Wired(*circuit.outermost(detail), gap=GAP)
            drawing = folded(whole, self.page, GAP, shows_forks=not self.is_film)
            if zoom(drawing, self.page) >= 1:
                return Fit(view, circuit.cues, drawing, detail=detail)
            if not view.closed and zoom(drawing, self.page) < 0.85:  # fewer digits will not do it
                break
        return None

    def _anyhow(self, view: View) -> Fit:
        circuit = self._circuit(view)
        parts, wires = circuit.outermost(
            Detail(4 if self.is_film else _MOST_ROWS, self.record.digits)
        )
        if self.is_film:
            return Fit(view, circuit.cues, with_short_wires(parts, wires, self.page, GAP))
        whole = Wired(parts, wires, gap=GAP)
        return Fit(view, circuit.cues, folded(whole, self.page, GAP, shows_forks=True))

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
