"""Turns a Layout into page coordinates: a rectangle for each node and a curve for each edge.

Each edge ends in a straight lane of its own, with room for its label, so labels never overlap.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import accumulate
from typing import NamedTuple

from .layout import Edge, Layout, Link
from .scene import Point, Segment

DIRECTIONS = ("LR", "RL", "TB", "BT")
_LABELLED_LANE, _TIP = 27, 12.0
# A net's neurons and a batch's samples are alike, and so is one graph with fewer digits.
_laid_out = lru_cache(maxsize=32)(Layout)


def check_direction(direction: str) -> None:
    if direction not in DIRECTIONS:
        raise ValueError(f"direction must be one of {', '.join(DIRECTIONS)}, not {direction!r}")


class Shape(NamedTuple):
    width: float
    height: float
    pitch: float = 22  # between the edges that arrive
    reach: float | None = None  # where its edges leave. With none, it fills its column
    pin: int = 0  # −1 holds it in the first column, and 1 in the last
    has_tips: bool = True  # whether its edges need room for arrowheads


class Route(NamedTuple):
    start: Point
    segments: list[Segment]
    heading: Point  # at its end
    label_at: Point  # the label's middle


class Routing:
    """`labels` are the widths of the edges' labels."""

    def __init__(
        self,
        shapes: Sequence[Shape],
        edges: Sequence[Edge],
        labels: Sequence[float],
        direction: str = "LR",
        gap: float = 10,
    ) -> None:
        self._upright, self._mirrored = direction in ("TB", "BT"), direction in ("RL", "BT")
        self._edges, self._labels = edges, labels
        inputs: list[list[float]] = [[] for _ in shapes]
        for edge, label in zip(edges, labels, strict=True):
            inputs[edge.target].append(label)
        # From here on, "along" follows the edges and "across" runs at right angles to them.
        self._shapes = shapes
        self._lengths = [shape.height if self._upright else shape.width for shape in shapes]
        sizes, pitches, aprons = [], [], []
        for shape, widths in zip(shapes, inputs, strict=True):
            pitch, apron, spare = shape.pitch, _TIP * shape.has_tips, 0
            if widths and (widest := max(widths)):
                pitch = max(pitch, widest + 12 if self._upright else _LABELLED_LANE)
                apron, spare = apron + (30 if self._upright else widest + 6), 22
            pitches.append(pitch)
            aprons.append(apron)
            sizes.append(
                max(shape.width if self._upright else shape.height, pitch * len(widths) + spare)
            )
        pins = tuple([shape.pin for shape in shapes])
        self._layout = layout = _laid_out(tuple(sizes), tuple(pitches), tuple(edges), gap, pins)

        # Each column has room for its edges to bend, then for their labels, then for its nodes.
        self._rooms: list[tuple[float, float, float]] = []
        for column in layout.columns:
            drop = apron = fed = unfed = 0.0
            for spot in column:
                for link in spot.before:
                    drop = max(drop, abs(link.start - spot.across - link.lane))
                if spot.node is not None and spot.before:
                    apron, fed = max(apron, aprons[spot.node]), max(fed, self._lengths[spot.node])
                elif spot.node is not None:
                    unfed = max(unfed, self._lengths[spot.node])
            bend = min(110, (2.6 + gap / 7) * drop**0.5)
            self._rooms.append((bend, apron, max(fed, unfed - apron)))
        self.widths: list[float] = list(map(sum, self._rooms))
        self.columns = [node.column for node in layout.nodes]
        self._starts = list(accumulate(self.widths, initial=0.0))
        self._shift = 1 - min(c[0].across - c[0].size / 2 for c in layout.columns)
        bottom = 1 + max(c[-1].across + c[-1].size / 2 for c in layout.columns)
        self._extent = self._starts[-1], bottom + self._shift
        self.size = self._extent[::-1] if self._upright else self._extent

    def _on_page(self, along: float, across: float, left: float = 0, top: float = 0) -> Point:
        along, across = self._extent[0] - along if self._mirrored else along, across + self._shift
        return (left + across, top + along) if self._upright else (left + along, top + across)

    def _span(self, index: int) -> Point:
        """Where a node starts and ends. One with no inputs stands at the end of its column."""
        node, own = self._layout.nodes[index], self._lengths[index]
        end = self._starts[node.column + 1]
        if not node.before:
            return end - own, end
        start = end - self._rooms[node.column][2]
        return start, end if self._shapes[index].reach is None else start + own

    def rect(self, index: int) -> tuple[float, float, float, float]:
        node, (start, end) = self._layout.nodes[index], self._span(index)
        x, y = self._on_page(end if self._mirrored else start, node.across - node.size / 2)
        return (x, y, node.size, end - start) if self._upright else (x, y, end - start, node.size)

    def routes(self, left: float, top: float) -> list[Route]:
        edges = zip(self._edges, self._layout.arrivals, self._labels, strict=True)
        return [self._route(*edge, left, top) for edge in edges]

    def _route(self, edge: Edge, arrival: Link, label: float, left: float, top: float) -> Route:
        links, at = [arrival], partial(self._on_page, left=left, top=top)
        while links[-1].tail.node is None:
            links += links[-1].tail.before
        (first, last), reach = self._span(edge.source), self._shapes[edge.source].reach
        start = at(last if reach is None else first + reach, links[-1].start)
        segments: list[Segment] = []
        for link in reversed(links):
            across, level = link.start, link.head.across + link.lane
            along, (bend, apron, _) = self._starts[link.head.column], self._rooms[link.head.column]
            if abs(level - across) > 0.2:
                middle = along + bend / 2
                segments.append((at(along, across),))
                segments.append((at(middle, across), at(middle, level), at(along + bend, level)))
        tip = along + bend + apron
        segments.append((at(tip - 6 * self._shapes[edge.target].has_tips, level),))
        sign = -1 if self._mirrored else 1
        if self._upright:
            return Route(start, segments, (0, sign), at(tip - _TIP - 14, level))
        return Route(start, segments, (sign, 0), at(tip - _TIP - label / 2, level - 15))
