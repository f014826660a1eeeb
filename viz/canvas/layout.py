"""Arranges a directed acyclic graph in columns, in Sugiyama's three steps: choose each node's
column, order the columns to avoid crossings, then space them out to keep the edges straight.

An edge that skips columns passes each at a *waypoint*. All the edges from one node share their
waypoints, so a value that is used many times is one line that forks.
"""

from __future__ import annotations

import itertools
from bisect import bisect_right, insort
from collections.abc import Sequence
from typing import NamedTuple


class Edge(NamedTuple):
    source: int
    target: int
    leaves_at: float = 0  # from the middle of its source
    arrives_at: float | None = None  # from the middle of its target; by default, wherever is tidy


class Spot:
    """A node or a waypoint. `across` is the position of its middle in its column."""

    __slots__ = ("across", "after", "before", "column", "is_node", "order", "size")

    def __init__(self, column: int, size: float, is_node: bool) -> None:
        self.column, self.size, self.is_node = column, size, is_node
        self.before: list[Link] = []
        self.after: list[Link] = []
        self.order = -1
        self.across = 0.0


class Link:
    """Joins spots in neighbouring columns. It arrives `lane` from the middle of its head."""

    __slots__ = ("aim", "head", "lane", "port", "tail")

    def __init__(self, tail: Spot, head: Spot, port: float) -> None:
        self.tail, self.head, self.lane = tail, head, 0.0
        self.port = port if tail.is_node else 0.0  # where it leaves, from the middle of its tail
        self.aim = 0.0  # where its tail would like to be, from that same middle
        tail.after.append(self)
        head.before.append(self)

    @property
    def start(self) -> float:
        return self.tail.across + self.port


class Layout:
    """Nodes are numbered so that each edge runs from a lower number to a higher one.

    `sizes` are the nodes' extents across a column, and `pitches` the spacing of their inputs.
    """

    def __init__(
        self,
        sizes: Sequence[float],
        pitches: Sequence[float],
        edges: Sequence[Edge],
        gap: float,
        pins: Sequence[int] = (),
    ) -> None:
        self.gap = gap
        ranks = ranks_of(len(sizes), edges)
        last = (
            max(rank + (pin <= 0) for rank, pin in zip(ranks, pins, strict=True))
            if 1 in pins
            else 0
        )
        for i, pin in enumerate(pins):
            ranks[i] = 0 if pin < 0 else last if pin else ranks[i]
        self.nodes = [Spot(rank, size, True) for rank, size in zip(ranks, sizes, strict=True)]
        trunks: dict[tuple[int, float], list[Spot]] = {}
        self.arrivals: list[Link] = []  # the last link of each edge
        for source, target, port, _ in edges:
            trunk = trunks.setdefault((source, port), [self.nodes[source]])
            while len(trunk) < ranks[target] - ranks[source]:
                trunk.append(Spot(trunk[-1].column + 1, 0, False))
                Link(trunk[-2], trunk[-1], port)
            self.arrivals.append(
                Link(trunk[ranks[target] - ranks[source] - 1], self.nodes[target], port)
            )
        for link, edge in zip(self.arrivals, edges, strict=True):
            link.lane = edge.arrives_at or 0.0
        self.columns = _first_order(self.nodes)
        self._untangle()
        for node, pitch in zip(self.nodes, pitches, strict=True):
            node.before.sort(key=lambda link: (link.tail.order, link.port))
            for i, link in enumerate(node.before):
                link.aim = link.lane = (i - (len(node.before) - 1) / 2) * pitch
            for link in _spine(node):  # level with its node, or a long chain would run downhill
                link.aim = 0.0
        for link, edge in zip(self.arrivals, edges, strict=True):
            if edge.arrives_at is not None:
                link.aim, link.lane = edge.arrives_at, edge.arrives_at
        self._space_out()

    def _untangle(self) -> None:
        best, fewest = list(map(list, self.columns)), self._crossings()
        backwards, idle_sweeps = False, 0
        while fewest and idle_sweeps < 2:
            for column in reversed(self.columns) if backwards else self.columns:
                _sort_by_neighbours(column, backwards)
            backwards, idle_sweeps, crossings = not backwards, idle_sweeps + 1, self._crossings()
            if crossings < 0.98 * fewest:
                best, fewest, idle_sweeps = list(map(list, self.columns)), crossings, 0
        self.columns = best
        for column in best:
            _number(column)

    def _crossings(self) -> int:
        count = 0
        for column in self.columns:
            heads: list[int] = []
            for spot in column:
                own = [link.head.order for link in spot.after]
                count += sum(len(heads) - bisect_right(heads, head) for head in own)
                for head in own:
                    insort(heads, head)
        return count

    def _space_out(self) -> None:
        """Each spot wishes to be level with its neighbours. Sweep to and fro until they settle."""
        for column in self.columns:
            self._place(column, [0.0] * len(column))
        for backwards in (True, False) * 2 + (True,):
            for column in reversed(self.columns) if backwards else self.columns:
                self._place(column, [_wish(spot, backwards) for spot in column])

    def _place(self, column: list[Spot], wishes: list[float]) -> None:
        """The positions nearest to the wishes with no overlap, by pooling adjacent violators."""
        offsets = [0.0]
        blocks: list[tuple[float, float, int]] = []
        for above, spot in itertools.pairwise(column):
            gap = self.gap if above.is_node or spot.is_node else 11
            offsets.append(offsets[-1] + (above.size + spot.size) / 2 + gap)
        for spot, wish, offset in zip(column, wishes, offsets, strict=True):
            # A long line or a chain should stay straight, and a leaf can give way to them.
            weight = 30.0 if spot.before else 1.0
            start, count = wish - offset, 1
            while blocks and blocks[-1][0] > start:
                other_start, other_weight, other_count = blocks.pop()
                start = (start * weight + other_start * other_weight) / (weight + other_weight)
                weight, count = weight + other_weight, count + other_count
            blocks.append((start, weight, count))
        starts = (start for start, _, count in blocks for _ in range(count))
        for spot, start, offset in zip(column, starts, offsets, strict=True):
            spot.across = start + offset


def ranks_of(count: int, edges: Sequence[Edge]) -> list[int]:
    """Each node goes in the column just before its first use."""
    ranks, ordered = [0] * count, sorted(edge[:2] for edge in edges)
    for source, target in ordered:
        ranks[target] = max(ranks[target], ranks[source] + 1)
    moved = set()
    for source, target in reversed(ordered):
        ranks[source] = (
            min(ranks[source], ranks[target] - 1) if source in moved else ranks[target] - 1
        )
        moved.add(source)
    return ranks


def _first_order(nodes: list[Spot]) -> list[list[Spot]]:
    """Depth first from the output, so that operands stand in the order they were written."""
    columns: list[list[Spot]] = [[] for _ in range(max(node.column for node in nodes) + 1)]
    stack = [node for node in reversed(nodes) if not node.after]
    while stack:
        spot = stack.pop()
        if spot.order < 0:
            spot.order = len(columns[spot.column])
            columns[spot.column].append(spot)
            stack += [link.tail for link in sorted(spot.before, key=lambda k: k.lane)[::-1]]
    return [column for column in columns if column]


def _number(column: list[Spot]) -> None:
    for order, spot in enumerate(column):
        spot.order = order


def _sort_by_neighbours(column: list[Spot], backwards: bool) -> None:
    """Sort by the mean position of the neighbours on one side. A spot with none stays put."""
    means = {}
    for spot in column:
        near = (
            [k.head.order + k.lane / 1e4 for k in spot.after]
            if backwards
            else [k.tail.order + k.port / 1e4 for k in spot.before]
        )
        if near:
            means[spot] = sum(near) / len(near)
    moving = iter(sorted(means, key=means.__getitem__))
    column[:] = [next(moving) if spot in means else spot for spot in column]
    _number(column)


def _spine(spot: Spot) -> list[Link]:
    """The link from the one computed node among the inputs, if there is just one."""
    links = [link for link in spot.before if link.tail.is_node and link.tail.before]
    return links if len(links) == 1 else []


def _wish(spot: Spot, backwards: bool) -> float:
    if backwards:
        trunk = [link for link in spot.after if not link.head.is_node and not spot.is_node]
        levels = [link.head.across + link.aim - link.port for link in trunk or spot.after]
    else:
        levels = [link.start - link.aim for link in _spine(spot) or spot.before]
    return sum(levels) / len(levels) if levels else spot.across
