"""Turns a Layout into page coordinates: a rectangle for each node and a curve for each edge.

Each edge ends in a straight lane of its own, with room for its label, so labels never overlap.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from .layout import FREE, Edge, Layout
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
    pin: int = FREE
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
        counts, widest = [0] * len(shapes), [0.0] * len(shapes)  # of the edges into each node
        for (_, target, _, _), label in zip(edges, labels, strict=True):
            counts[target] += 1
            if label > widest[target]:
                widest[target] = label
        # From here on, "along" follows the edges and "across" runs at right angles to them.
        self._shapes, self._lengths, upright = shapes, list[float](), self._upright
        sizes, pitches, aprons = [], [], []
        for (width, height, pitch, _, _, has_tips), count, label in zip(
            shapes, counts, widest, strict=True
        ):
            apron, spare = _TIP * has_tips, 0
            if label:
                pitch = max(pitch, label + 12 if upright else _LABELLED_LANE)
                apron, spare = apron + (30 if upright else label + 6), 22
            self._lengths.append(height if upright else width)
            pitches.append(pitch)
            aprons.append(apron)
            sizes.append(max(width if upright else height, pitch * count + spare))
        pins = tuple([shape.pin for shape in shapes])
        self._layout = layout = _laid_out(tuple(sizes), tuple(pitches), tuple(edges), gap, pins)

        # Each column has room for its edges to bend, then for their labels, then for its nodes.
        self.columns = [node.column for node in layout.nodes]
        fed, unfed, lanes = ([0.0] * len(layout.columns) for _ in range(3))
        for column, count, length, apron in zip(self.columns, counts, self._lengths, aprons):  # noqa: B905
            longest = fed if count else unfed
            if length > longest[column]:
                longest[column] = length
            if count and apron > lanes[column]:
                lanes[column] = apron
        self._rooms = [
            (min(110, (2.6 + gap / 7) * drop**0.5), apron, max(fed[i], unfed[i] - apron))
            for i, (drop, apron) in enumerate(zip(layout.drops, lanes, strict=True))
        ]
        self.widths: list[float] = list(map(sum, self._rooms))
        self._starts = list(accumulate(self.widths, initial=0.0))
        self._shift = 1 - layout.top
        self._extent = self._starts[-1], 1 + layout.bottom + self._shift
        self.size = self._extent[::-1] if self._upright else self._extent

    def _spans(self) -> list[Point]:
        """Where each node starts and ends. One with no inputs stands at the end of its column."""
        spans = []
        for node, shape, own in zip(self._layout.nodes, self._shapes, self._lengths, strict=True):
            end = self._starts[node.column + 1]
            start = end - (self._rooms[node.column][2] if node.before else own)
            spans.append((start, end if shape.reach is None else start + own))
        return spans

    def rects(self) -> list[tuple[float, float, float, float]]:
        rects = []
        for node, (start, end) in zip(self._layout.nodes, self._spans(), strict=True):
            along = self._extent[0] - end if self._mirrored else start
            across, size, length = node.across - node.size / 2 + self._shift, node.size, end - start
            rects.append(
                (across, along, size, length) if self._upright else (along, across, length, size)
            )
        return rects

    def routes(self, left: float, top: float) -> list[Route]:
        if self._upright or self._mirrored:
            return [self._turned(route, left, top) for route in self._rightward(0, 0)]
        return self._rightward(left, top)

    def _rightward(self, left: float, top: float) -> list[Route]:
        routes, spans, top = [], self._spans(), top + self._shift
        for (source, target, _, _), link, label in zip(
            self._edges, self._layout.arrivals, self._labels, strict=True
        ):
            links = [link]
            while links[-1].tail.node is None:
                links += links[-1].tail.before
            (first, last), reach = spans[source], self._shapes[source].reach
            start = left + (last if reach is None else first + reach), top + links[-1].start
            segments: list[Segment] = []
            for link in reversed(links):
                across, level = top + link.start, top + link.head.across + link.lane
                along = left + self._starts[link.head.column]
                bend, apron, _ = self._rooms[link.head.column]
                if abs(level - across) > 0.2:
                    middle = along + bend / 2
                    segments.append(((along, across),))
                    segments.append(((middle, across), (middle, level), (along + bend, level)))
            tip = along + bend + apron
            segments.append(((tip - 6 * self._shapes[target].has_tips, level),))
            back, lift = (14, 0) if self._upright else (label / 2, 15)
            routes.append(Route(start, segments, (1, 0), (tip - _TIP - back, level - lift)))
        return routes

    def _turned(self, route: Route, left: float, top: float) -> Route:
        def at(point: Point) -> Point:
            along, across = self._extent[0] - point[0] if self._mirrored else point[0], point[1]
            return (left + across, top + along) if self._upright else (left + along, top + across)

        sign = -1 if self._mirrored else 1
        segments: Any = [tuple(map(at, segment)) for segment in route.segments]
        heading = (0, sign) if self._upright else (sign, 0)
        return Route(at(route.start), segments, heading, at(route.label_at))
