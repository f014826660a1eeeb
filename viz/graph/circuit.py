"""A View as a circuit. Each open group is wired by itself, and is then one part of the next."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from itertools import chain
from operator import is_
from typing import Any, NamedTuple

from autograd_core import Value

from .. import palette
from ..canvas.diagram import as_part
from ..canvas.layout import FIRST, LAST
from ..canvas.routing import Shape
from ..canvas.scene import Scene, polyline
from ..canvas.wiring import Cell, Look, Part, Span, Wire, Wired, outline_with, widest, write
from ..text.notation import number
from ..text.scripts import is_tall
from . import boxes
from .clusters import Cluster
from .cues import Cues
from .gates import Detail, Gates
from .record import Flow
from .view import Item, View

GAP, _TITLE, _PAD, _OUTSIDE = 7, 28, 13, 6
FRAME = _TITLE + 8  # what one adds to a group's height
_TALL_LANE = 34  # between wires, for a label that is tall or that must keep clear of the next wire
_ENTRY, _EXIT = (
    Part(Shape(0, 6, 1, 0, pin, has_tips=False), lambda *_: None) for pin in (FIRST, LAST)
)


class _Port(NamedTuple):
    """Where the values of an item cross the frame of an open group."""

    item: Item
    is_exit: bool


class _Result(NamedTuple):
    item: Item


class _Link(NamedTuple):
    """A wire inside one open group. An end that is an open group is met at the port for `item`."""

    item: Item
    source: Any
    target: Any
    position: Any = None  # among the inputs of a gate


class Circuit:
    """Its wiring is worked out once, and it can then be drawn in any detail.

    `measured` keeps the parts, for other circuits with the same cues.
    """

    def __init__(
        self, view: View, cues: Cues, as_boxes: bool, measured: dict[object, Part]
    ) -> None:
        self.view, self.cues, self._as_boxes, self._measured = view, cues, as_boxes, measured
        self._links: dict[Cluster, dict[_Link, list[Flow]]] = defaultdict(lambda: defaultdict(list))
        self._ports: dict[Cluster, dict[_Port, float]] = defaultdict(dict)  # with their levels
        self._results: dict[Item, list[Value]] = defaultdict(list)
        uses: dict[tuple[Item, Item, int | None], list[Flow]] = defaultdict(list)
        for flow in view.edges:
            item, user = view.item_of[flow.step.input], view.item_of[flow.step.node]
            is_own_wire = user is flow.step.node and not (
                item in view.vectors and len(flow.step.node.inputs) > 2
            )
            uses[item, user, flow.position if is_own_wire else None].append(flow)
        for (item, user, position), flows in uses.items():
            self._join(item, user, view.path_to(user), position, flows)
        for node in view.results:
            if not (as_boxes and view.item_of[node] is node):
                self._results[view.item_of[node]].append(node)
        for item in self._results:
            self._join(item, _Result(item), [view.scope], None, [])

    def _join(
        self, item: Item, user: object, down: list[Cluster], position: int | None, flows: list[Flow]
    ) -> None:
        """Out through the frames round `item`, and in through those round its user."""
        if (holder := self.view.home[item]) is down[-1]:
            self._links[holder][_Link(item, item, user, position)] += flows
            return
        up = self.view.path_to(item)
        shared = sum(map(is_, up, down))
        source: object = item
        for cluster in reversed(up[shared:]):
            self._ports[cluster][port := _Port(item, True)] = 0
            self._links[cluster][_Link(item, source, port)] += flows
            source = cluster
        holder = up[shared - 1]
        for cluster in down[shared:]:
            self._links[holder][_Link(item, source, cluster)] += flows
            self._ports[cluster][source := _Port(item, False)] = 0
            holder = cluster
        self._links[holder][_Link(item, source, user, position)] += flows

    def outermost(self, detail: Detail) -> tuple[list[Part], list[Wire]]:
        return self._level(self.view.scope, Gates(self.view, self.cues, detail))[:2]

    def _level(
        self, cluster: Cluster, gates: Gates
    ) -> tuple[list[Part], list[Wire], dict[object, int]]:
        view, cues, ports = self.view, self.cues, self._ports[cluster]
        keys: list[object] = [port for port in ports if not port.is_exit]
        keys += [*view.given[cluster], *cluster.members, *(port for port in ports if port.is_exit)]
        keys += map(_Result, self._results if cluster is view.scope else ())
        place = {key: i for i, key in enumerate(keys)}
        parts, wires = [self._part(key, gates) for key in keys], []
        is_below = gates.detail.shares and not self._as_boxes  # as every gradient is
        for link, flows in self._links[cluster].items():
            item, source, target, position = link
            label, arrives_at = self._label(link, flows, gates.detail), None
            lane = 27 if label else 16
            if label and not self._as_boxes and (is_below or is_tall(label[0].text)):
                lane, (shape, paint) = _TALL_LANE, parts[place[target]]
                parts[place[target]] = Part(shape._replace(pitch=lane), paint)
            leaves_at = self._ports[source][_Port(item, True)] if source in view.opened else 0.0
            if target in view.opened:
                arrives_at = self._ports[target][_Port(item, False)]
            elif isinstance(target, Value) and _order_matters(target):
                arrives_at = (position - 0.5) * lane
            edges = [flow.edge for flow in flows]
            ends, looks = (place[source], place[target]), cues.wire_looks(edges)
            name, tails, lit = gates.name_of(item), self._tails(item, flows), cues.lit_in(*edges)
            value = None if item in view.vectors else partial(gates.value_of, item)
            wires.append(
                Wire(*ends, label, looks, leaves_at, arrives_at, name, tails, lit, is_below, value)
            )
        return parts, wires, place

    def _tails(self, item: Item, flows: list[Flow]) -> list[int]:
        """Of a vector, a wire carries only the entries that its user takes."""
        index = self.view.record.index
        if isinstance(item, Value):
            return [index[item]]
        return sorted({index[n] for n in [f.step.input for f in flows] or self.view.nodes_of(item)})

    def _label(self, link: _Link, flows: list[Flow], detail: Detail) -> Cell:
        may_have_one = detail.shares or self._as_boxes or link.item in self.view.vectors
        if not may_have_one or not flows:
            return []
        if isinstance(link.target, _Port) or link.target in self.view.opened:
            return []
        record, node = self.view.record, flows[0].step.input
        if self._as_boxes and isinstance(link.target, Value):
            return boxes.slope(self.cues, flows[0])
        if link.item in self.view.vectors:  # say which of it is taken
            is_one = all(flow.step.input is node for flow in flows)
            return [Span(record.names[node].text, palette.MUTED)] * is_one
        if detail.shares and len(record.arriving[node]) > len(flows):
            share = sum(flow.step.contribution for flow in flows)
            return [Span(number(share, detail.digits).text, palette.GRADIENT)]
        return []

    def _part(self, key: Any, gates: Gates) -> Part:
        if isinstance(key, _Port):
            return _EXIT if key.is_exit else _ENTRY
        if isinstance(key, _Result):
            return gates.result(self._results[key.item])
        if key in self.view.opened:
            return self._framed(key, gates)
        detail = gates.detail
        sizes = key, detail.digits, key in self.view.vectors and (detail.rows, detail.spared)
        if sizes not in self._measured:
            is_box = self._as_boxes and isinstance(key, Value)
            self._measured[sizes] = (
                as_part(boxes.box(self.cues, key)) if is_box else gates.part(key)
            )
        return self._measured[sizes]

    def _framed(self, cluster: Cluster, gates: Gates) -> Part:
        parts, wires, places = self._level(cluster, gates)
        inside = Wired(parts, wires, gap=GAP)
        title = [Span(cluster.title, palette.MUTED, len(cluster.title))]
        width, height = max(inside.width, widest(title)) + 2 * _PAD, inside.height + FRAME
        stubs, rects = [], inside.routing.rects()
        for port in self._ports[cluster]:
            x, y, _, size = rects[places[port]]
            self._ports[cluster][port] = _TITLE + y + size / 2 - height / 2
            stubs.append((port, _PAD + x, width if port.is_exit else 0, _TITLE + y + size / 2))

        def paint(scene: Scene, x: float, y: float, _: float, room: float) -> None:
            y += (room - height) / 2
            tags = {"close": cluster.key, "name": cluster.title}
            frame = x + _OUTSIDE, y, width - 2 * _OUTSIDE, height, 12
            outline_with(scene, frame, [Look(palette.FAINT, 2)], tags)
            write(scene, title, x + _PAD + 3, y + _TITLE / 2 + 2, 0)
            for port, start, end, level in stubs:
                through = (own for link, own in self._links[cluster].items() if port in link[1:3])
                flows = list(chain(*through))
                edges = [flow.edge for flow in flows]
                look, tails = self.cues.wire_looks(edges)[-1], self._tails(port.item, flows)
                line = polyline([(x + start, y + level), (x + end, y + level)], *look[:2])
                scene.add(line, tails=tails, lit=self.cues.lit_in(*edges))
            inside.paint(scene, x + _PAD, y + _TITLE)

        return Part(Shape(width, height, 1, width, has_tips=False), paint)


def _order_matters(node: Value) -> bool:
    """Then the first operand arrives on top, as in a fraction."""
    has_two = node.left is not None and node.right is not None
    return has_two and node.op not in ("add", "mul", "maximum", "minimum")
