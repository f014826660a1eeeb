"""Turns a Layout into page coordinates: a rectangle for each node and a curve for each edge.

Each edge ends in a straight lane of its own, with room for its label, so labels never overlap. A
graph too long for its page is folded into bands, like lines of text.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import dist
from typing import Any, NamedTuple

from .layout import Layout, Link, Spot
from .scene import Curve, Point, Segment

DIRECTIONS = ("LR", "RL", "TB", "BT")
_LANE, _TIP, _RETURN_GAP = 22, 14, 9


def check_direction(direction: str) -> None:
    if direction not in DIRECTIONS:
        raise ValueError(f"direction must be one of {', '.join(DIRECTIONS)}, not {direction!r}")


class Route(NamedTuple):
    curve: Curve
    heading: Point  # at its end
    label_at: Point  # the label's middle


class _Band(NamedTuple):
    columns: range
    low: float
    high: float
    leaving: list[Spot]  # the spots whose edges go on into the next band


class Routing:
    """`boxes` are (width, height), and `labels` are the widths of the edges' labels.

    `page` is the (width, height) to fold toward, for a graph that runs across.
    """

    def __init__(
        self,
        boxes: Sequence[Point],
        edges: Sequence[tuple[int, int]],
        labels: Sequence[float],
        direction: str,
        page: Point,
        gap: float,
    ) -> None:
        self._upright, self._mirrored = direction in ("TB", "BT"), direction in ("RL", "BT")
        inputs: list[list[float]] = [[] for _ in boxes]
        for (_, target), label in zip(edges, labels, strict=True):
            inputs[target].append(label)
        # From here on, "along" follows the edges and "across" runs at right angles to them.
        lengths, sizes, pitches, aprons = [], [], [], []
        for box, widths in zip(boxes, inputs, strict=True):
            along, across = box[::-1] if self._upright else box
            widest = max(widths, default=0)
            pitch = max(_LANE, widest + 12) if self._upright else _LANE
            lengths.append(along)
            pitches.append(pitch)
            sizes.append(max(across, pitch * len(widths)))
            aprons.append(_TIP + (widest and (24 if self._upright else widest + gap / 2)))
        self._layout = layout = Layout(sizes, pitches, edges, gap)

        apron_of = dict(zip(layout.nodes, aprons, strict=True))
        length_of = dict(zip(layout.nodes, lengths, strict=True))
        self._column_of = {spot: i for i, column in enumerate(layout.columns) for spot in column}
        self._bends, self._aprons, self._lengths = [], [], []
        for column in layout.columns:
            fed = [spot for spot in column if spot.before]
            drops = [abs(k.tail.across - s.across - k.lane) for s in fed for k in s.before]
            self._bends.append(min(120, (2.5 + gap / 6) * max(drops) ** 0.5) if drops else 0)
            apron = max((apron_of.get(spot, 0) for spot in fed), default=0)
            self._aprons.append(apron)
            self._lengths.append(max(length_of.get(s, 0) - apron * (not s.before) for s in column))
        self._widths = list(map(sum, zip(self._bends, self._aprons, self._lengths, strict=True)))
        self._place_bands(self._fold(page) if not self._upright else self._bands(1))

        self.rects = [self._rect(node, length_of[node]) for node in layout.nodes]
        self.routes = [self._route(*pair) for pair in zip(layout.arrivals, labels, strict=True)]
        self.size = self._extent[::-1] if self._upright else self._extent

    def _bands(self, count: int) -> list[_Band]:
        columns, share = self._layout.columns, sum(self._widths) / count
        # Cut near each even share, and rather where few lines have to come round.
        costs: dict[int, tuple[float, int]] = {}
        for cut, end in enumerate(accumulate(self._widths[:-1]), 1):
            nearest = round(end / share)
            cost = abs(end - nearest * share) + 90 * len(columns[cut - 1])
            if 0 < nearest < count:
                costs[nearest] = min((cost, cut), costs.get(nearest, (cost, cut)))
        cuts = [0, *(cut for _, cut in costs.values()), len(columns)]
        bands: list[_Band] = []
        for first, stop in pairwise(cuts):
            spots = [spot for column in columns[first:stop] for spot in column]
            levels = [spot.across + side * spot.size / 2 for spot in spots for side in (-1, 1)]
            levels += [spot.across for spot in bands[-1].leaving] if bands else []
            leaving = [spot for spot in columns[stop - 1] if spot.after]
            bands.append(_Band(range(first, stop), min(levels) - 12, max(levels) + 4, leaving))
        return bands

    def _measure(self, bands: list[_Band]) -> tuple[float, float, float]:
        """The length, the breadth, and the margin that the returning lines need at each end."""
        margin = max(len(band.leaving) for band in bands) * _RETURN_GAP + 12 * (len(bands) > 1)
        length = max(sum(self._widths[i] for i in band.columns) for band in bands) + 2 * margin
        breadth = sum(band.high - band.low + _gutter(band) for band in bands)
        return length + 4, breadth, margin + 2

    def _fold(self, page: Point) -> list[_Band]:
        def zoom(bands: list[_Band]) -> float:
            length, breadth, _ = self._measure(bands)
            return min(1.3, page[0] / length, page[1] / breadth)

        best = self._bands(1)
        for count in (2, 3, 4, 5, 7, 10, 14, 20, 28, 40):
            if zoom(best) > 0.95 or zoom(bands := self._bands(count)) < 0.9 * zoom(best):
                break
            best = bands if zoom(bands) > 1.15 * zoom(best) else best
        return best

    def _place_bands(self, bands: list[_Band]) -> None:
        length, breadth, self._margin = self._measure(bands)
        self._extent = length, breadth
        self._starts: list[float] = []
        self._shifts: list[float] = []
        self._returns: dict[Spot, tuple[float, float, float]] = {}
        top = 0.0
        for band in bands:
            widths = [self._widths[i] for i in band.columns]
            self._starts += accumulate(widths[:-1], initial=self._margin)
            self._shifts += [top - band.low] * len(widths)
            top += band.high - band.low
            for i, spot in enumerate(band.leaving):  # nested, so that they do not cross
                outward = (len(band.leaving) - i) * _RETURN_GAP
                right = self._margin + sum(widths) + 10 + outward
                self._returns[spot] = (
                    right,
                    top + 8 + outward,
                    self._margin - 10 - (i + 1) * _RETURN_GAP,
                )
            top += _gutter(band)

    def _on_page(self, along: float, across: float) -> Point:
        along = self._extent[0] - along if self._mirrored else along
        return (across, along) if self._upright else (along, across)

    def _end_of(self, spot: Spot) -> Point:
        column = self._column_of[spot]
        return self._starts[column] + self._widths[column], spot.across + self._shifts[column]

    def _rect(self, node: Spot, own_length: float) -> tuple[float, float, float, float]:
        end, middle = self._end_of(node)
        length = self._lengths[self._column_of[node]] if node.before else own_length
        x, y = self._on_page(end - length, middle - node.size / 2)
        other_x, other_y = self._on_page(end, middle + node.size / 2)
        return min(x, other_x), min(y, other_y), abs(other_x - x), abs(other_y - y)

    def _route(self, arrival: Link, label: float) -> Route:
        links = [arrival]
        while not links[-1].tail.is_node:
            links += links[-1].tail.before
        start = self._end_of(links[-1].tail)
        segments: list[Any] = []
        for link in reversed(links):
            column, (along, across) = self._column_of[link.head], self._end_of(link.tail)
            if link.tail in self._returns:
                right, gutter, left = self._returns[link.tail]
                corners = [(along, across), (right, across), (right, gutter), (left, gutter)]
                along, across = self._margin, link.tail.across + self._shifts[column]
                segments += _rounded([*corners, (left, across), (along, across)])
            level = link.head.across + link.lane + self._shifts[column]
            if abs(level - across) > 0.2:
                middle, end = along + self._bends[column] / 2, along + self._bends[column]
                segments += [((along, across),), ((middle, across), (middle, level), (end, level))]
        tip = self._starts[column] + self._bends[column] + self._aprons[column]
        segments.append(((tip - 6, level),))
        if self._upright or self._mirrored:
            segments = [[self._on_page(*point) for point in part] for part in segments]
        sign = -1 if self._mirrored else 1
        if self._upright:
            heading, label_at = (0, sign), self._on_page(tip - _TIP - 10, level)
        else:
            heading, label_at = (sign, 0), self._on_page(tip - _TIP - label / 2, level - 9)
        return Route(Curve(self._on_page(*start), segments), heading, label_at)


def _gutter(band: _Band) -> float:
    return len(band.leaving) * _RETURN_GAP + 22 if band.leaving else 0


def _rounded(points: Sequence[Point], radius: float = 10) -> list[Segment]:
    """Lines through the points, with the corners rounded."""

    def toward(corner: Point, other: Point) -> Point:
        share = min(0.5, radius / (dist(corner, other) or 1))
        return corner[0] + share * (other[0] - corner[0]), corner[1] + share * (
            other[1] - corner[1]
        )

    segments: list[Segment] = []
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        segments += [(toward(corner, before),), (corner, corner, toward(corner, after))]
    return [*segments, (points[-1],)]
