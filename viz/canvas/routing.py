"""Turns a Layout into page coordinates: a rectangle for each node and a curve for each edge.

Each edge ends in a straight lane of its own, with room for its label, so labels never overlap.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from .layout import Edge, Layout, Link, Spot
from .scene import Curve, Point

DIRECTIONS = ("LR", "RL", "TB", "BT")
_LABELLED_LANE, _TIP = 27, 12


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
    curve: Curve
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
        lengths, sizes, pitches, aprons = [], [], [], []
        for shape, widths in zip(shapes, inputs, strict=True):
            along, across = shape[1::-1] if self._upright else shape[:2]
            widest = max(widths, default=0)
            pitch = max(shape.pitch, widest and (widest + 12 if self._upright else _LABELLED_LANE))
            lengths.append(along)
            pitches.append(pitch)
            sizes.append(max(across, pitch * len(widths) + (bool(widest) and 22)))
            aprons.append(
                _TIP * shape.has_tips + (widest and (30 if self._upright else widest + 6))
            )
        self._layout = layout = Layout(sizes, pitches, edges, gap, [shape.pin for shape in shapes])

        self._shape_of = dict(zip(layout.nodes, shapes, strict=True))
        self._length_of = dict(zip(layout.nodes, lengths, strict=True))
        apron_of = dict(zip(layout.nodes, aprons, strict=True))
        self._column_of = {spot: i for i, column in enumerate(layout.columns) for spot in column}
        self._bends, self._aprons, self._lengths = [], [], []
        for column in layout.columns:
            fed = [spot for spot in column if spot.before]
            drops = [abs(k.start - s.across - k.lane) for s in fed for k in s.before]
            self._bends.append(min(110, (2.6 + gap / 7) * max(drops) ** 0.5) if drops else 0)
            apron = max((apron_of.get(spot, 0) for spot in fed), default=0)
            self._aprons.append(apron)
            own = (self._length_of.get(s, 0) - apron * (not s.before) for s in column)
            self._lengths.append(max(0, *own))
        self.widths = list(map(sum, zip(self._bends, self._aprons, self._lengths, strict=True)))
        self.columns = [self._column_of[node] for node in layout.nodes]
        self._starts = list(accumulate(self.widths, initial=0.0))
        levels = [s.across + side * (s.size / 2 + 1) for s in self._column_of for side in (-1, 1)]
        self._shift = -min(levels)
        self._extent = self._starts[-1], max(levels) + self._shift
        self.size = self._extent[::-1] if self._upright else self._extent
        self.rects = list(map(self._rect, layout.nodes))

    def _on_page(self, along: float, across: float) -> Point:
        along = self._extent[0] - along if self._mirrored else along
        return (across + self._shift, along) if self._upright else (along, across + self._shift)

    def _span(self, node: Spot) -> Point:
        """Where it starts and ends. One with no inputs stands at the end of its column."""
        column, own = self._column_of[node], self._length_of[node]
        end = self._starts[column + 1]
        if not node.before:
            return end - own, end
        start = end - self._lengths[column]
        return start, end if self._shape_of[node].reach is None else start + own

    def _rect(self, node: Spot) -> tuple[float, float, float, float]:
        start, end = self._span(node)
        x, y = self._on_page(start, node.across - node.size / 2)
        other_x, other_y = self._on_page(end, node.across + node.size / 2)
        return min(x, other_x), min(y, other_y), abs(other_x - x), abs(other_y - y)

    def routes(self) -> list[Route]:
        return list(map(self._route, self._layout.arrivals, self._labels))

    def _route(self, arrival: Link, label: float) -> Route:
        links = [arrival]
        while not links[-1].tail.is_node:
            links += links[-1].tail.before
        source = links[-1].tail
        (left, right), reach = self._span(source), self._shape_of[source].reach
        start = right if reach is None else left + reach, links[-1].start
        segments: list[Any] = []
        for link in reversed(links):
            column, across = self._column_of[link.head], link.start
            along, level = self._starts[column], link.head.across + link.lane
            if abs(level - across) > 0.2:
                middle, end = along + self._bends[column] / 2, along + self._bends[column]
                segments += [((along, across),), ((middle, across), (middle, level), (end, level))]
        tip = self._starts[column] + self._bends[column] + self._aprons[column]
        segments.append(((tip - 6 * self._shape_of[arrival.head].has_tips, level),))
        segments = [[self._on_page(*point) for point in part] for part in segments]
        sign = -1 if self._mirrored else 1
        if self._upright:
            heading, label_at = (0, sign), self._on_page(tip - _TIP - 14, level)
        else:
            heading, label_at = (sign, 0), self._on_page(tip - _TIP - label / 2, level - 13)
        return Route(Curve(self._on_page(*start), segments), heading, label_at)
