"""A `Trial` lays one view out in ever less detail, and skips only what cannot fit its page."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from math import prod
from typing import NamedTuple

from ..canvas.folding import Folded, folded, with_short_wires, zoom
from ..canvas.scene import Point
from ..canvas.wiring import Wired
from ..graph.clusters import Cluster
from ..graph.record import Record
from ..graph.view import View, size_of
from .annotations import Annotations
from .details import LEAST_GATE, NOTHING, Contents, Detail, Tables, tiers
from .gates import Gates, Shelf
from .wiring import GAP, Circuit


class Fit(NamedTuple):
    view: View
    shown: Annotations
    drawing: Wired | Folded
    gates: Gates | None = None  # of a circuit


class Page(NamedTuple):
    size: Point
    annotate: Callable[[View], Annotations]  # says what to show in a view
    is_animated: bool = False
    room_beside: Callable[[Annotations], Point] | None = None  # what the steps leave of the page

    def room(self, shown: Annotations) -> Point:
        return self.room_beside(shown) if self.room_beside else self.size

    def has_room_for(self, fit: Fit) -> bool:
        return zoom(fit.drawing, self.room(fit.shown)) >= 1


def in_any_form(trials: Sequence[Trial]) -> Iterator[Fit]:
    """In each tier of detail, one line comes before bands."""
    hopeful = [trial for trial in trials if trial.has_a_chance]
    for own_tiers in zip(*(trial.tiers for trial in hopeful), strict=True):
        pairs = list(zip(hopeful, own_tiers, strict=True))
        for trial, details in pairs:
            yield from trial.first(details, is_folded=False)
        for trial, details in reversed(pairs):  # fewer gates need fewer flags
            is_windowed = trial.page.is_animated and not trial.view.closed
            if details and not details[0].shares and not is_windowed:
                yield from (trial.unframed or trial).first(details, is_folded=True)


class Trial:
    """A Trial makes its view and its annotations only when it first needs them."""

    def __init__(
        self,
        record: Record,
        page: Page,
        as_boxes: bool,
        gates: int,
        view: Callable[[], View],
        shown: Callable[[], Annotations] | None = None,
    ) -> None:
        self.record, self.page, self._as_boxes, self._gates = record, page, as_boxes, gates
        # These hold no reference to the trial, so that a failed one is freed at once.
        self._view = made = cache(view)
        self._shown = shown or cache(lambda: page.annotate(made()))
        self._lines: dict[object, tuple[Wired, Gates]] = {}  # by how they look
        self._tried: dict[object, Fit | None] = {}
        # A gate's wires take about as much room again as it does.
        self.has_a_chance = 2 * gates * prod(LEAST_GATE) <= prod(page.size)

    @property
    def view(self) -> View:
        return self._view()

    @property
    def shown(self) -> Annotations:
        return self._shown()

    def _of(self, view: Callable[[], View], gates: int) -> Trial:
        """Make a trial of another view, which shows the same numbers in the same frames."""
        return Trial(self.record, self.page, self._as_boxes, gates, view, self._shown)

    def with_the_steps_kept(self, scope: Cluster) -> Trial:
        return self._of(partial(View, self.record, scope), size_of(self.record, scope, ())[0])

    def with_weights_aside(self) -> Trial:
        view = self._view
        return self._of(lambda: view().with_weights_aside(), self._gates)

    @cached_property
    def unframed(self) -> Trial | None:
        """A frame cannot be cut into bands, so this is the same without any that it has."""
        scope, opened = self.view.scope, self.view.opened
        if not opened:
            return None
        return self._of(partial(View, self.record, scope, opened, frames=False), self._gates)

    @cached_property
    def _contents(self) -> Contents:
        return Contents(self.view)

    @cached_property
    def _circuit(self) -> Circuit:
        return Circuit(self.view, self.shown, self._as_boxes)

    @cached_property
    def _plain_tiers(self) -> list[list[Detail]]:
        return tiers(self.record.digits, self._contents.has_arrays, False)

    @property
    def tiers(self) -> list[list[Detail]]:
        if self.page.is_animated or not (self.shown.slopes and self.view.has_forks):
            return self._plain_tiers
        return tiers(self.record.digits, self._contents.has_arrays, True)

    def in_one_line(self) -> Iterator[Fit]:
        for details in self.tiers if self.has_a_chance else ():
            yield from self.first(details, is_folded=False)

    def with_all_numbers(self) -> Iterator[Fit]:
        """Give the view in one line, if it fits there with every table whole."""
        if self.has_a_chance and self._laid_out(self._plain_tiers[1][-1], is_folded=False):
            yield from self.in_one_line()

    def first(self, details: Sequence[Detail], is_folded: bool) -> Iterator[Fit]:
        """Give the first that fits, if any does. None does unless the barest does."""
        if details and (fullest := self._laid_out(details[0], is_folded)):
            yield fullest
        elif details and self._laid_out(details[-1], is_folded):
            yield next(filter(None, (self._laid_out(detail, is_folded) for detail in details)))

    def _laid_out(self, detail: Detail, is_folded: bool) -> Fit | None:
        tables = self._contents.tables(detail)
        has_numbers = any(table.rows for own in tables.values() for table in own)
        look = *tables.values(), detail.digits, has_numbers and detail.array_digits, detail.shares
        if (look, is_folded) not in self._tried:
            fit = None
            if self._might_fit(tables, detail, is_folded):
                if look not in self._lines:
                    self._lines[look] = self._line(Gates(self.view, self.shown, detail, tables))
                line, gates = self._lines[look]
                fit = self._fit(line, gates, is_folded and line.height <= self.page.size[1])
            self._tried[look, is_folded] = fit if fit and self.page.has_room_for(fit) else None
        return self._tried[look, is_folded]

    def _might_fit(self, tables: Tables, detail: Detail, is_folded: bool) -> bool:
        (width, height), area = self._contents.least_size(tables, detail.digits)
        size = self.page.size
        is_small_enough = area <= prod(size) if is_folded else width <= size[0]
        # The room that the steps leave is asked for last, since they must be told to find it.
        return is_small_enough and height <= size[1] and height <= self.page.room(self.shown)[1]

    def _line(self, gates: Gates) -> tuple[Wired, Gates]:
        return Wired(*self._circuit.outermost(gates), gap=GAP), gates

    def _fit(self, line: Wired, gates: Gates, is_folded: bool) -> Fit:
        size, aside = self.page.size, self.view.aside
        # In a still, a leaf's one wire would seem to bring its whole gradient.
        shows_forks = not self.page.is_animated
        drawing = folded(line, size, GAP, shows_forks) if is_folded else line
        if aside:
            drawing = Folded([Shelf(list(map(gates.on_the_shelf, aside)), size[0]), drawing])
        return Fit(self.view, self.shown, drawing, gates)

    def anyhow(self) -> Fit:
        """Where nothing fits, the picture is larger than its page, or has a window."""
        digits, is_animated = self.record.digits, self.page.is_animated
        detail = Detail(digits, digits, 4 if is_animated else 9)
        if is_animated and self._contents.has_arrays:  # the step has the numbers
            detail = detail._replace(numbers_of=NOTHING, heat_maps_of=NOTHING)
        gates = Gates(self.view, self.shown, detail, self._contents.tables(detail))
        if not is_animated:
            return self._fit(*self._line(gates), is_folded=True)
        drawing = with_short_wires(*self._circuit.outermost(gates), self.page.room(self.shown), GAP)
        return Fit(self.view, self.shown, drawing, gates)
