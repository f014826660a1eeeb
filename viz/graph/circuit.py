"""A View as a circuit. Each open group is wired by itself, and is then one part of the next."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from autograd_core import Value

from .. import palette
from ..canvas.diagram import as_part
from ..canvas.routing import Shape
from ..canvas.scene import Rect, Scene, polyline
from ..canvas.wiring import Cell, Look, Part, Span, Wire, Wired, outline_with, widest, write
from ..text.notation import number
from . import boxes
from .clusters import Cluster
from .cues import Cues
from .gates import Gates
from .record import Flow
from .view import Item, View

GAP, _TITLE, _PAD, _OUTSIDE = 7, 28, 13, 6


class _Port(NamedTuple):
    """Where the values of an item cross the frame of an open group."""

    item: Item
    is_exit: bool


class _Result(NamedTuple):
    item: Item


class _Link(NamedTuple):
    """A wire inside one open group. An end that is an open group is met at the port for `item`."""

    item: Item
    source: object
    target: object
    position: int | None  # among the inputs of a gate


class Circuit:
    """`parts` and `wires` are those of the view's outermost level."""

    def __init__(
        self,
        view: View,
        cues: Cues,
        rows: int,
        digits: int,
        as_boxes: bool = False,
        shares: bool = False,
    ) -> None:
        """With `shares`, each branch of a fork says what it adds to the gradient."""
        self.view, self.cues, self.digits = view, cues, digits
        self._gates, self._as_boxes, self._shares = (
            Gates(view, cues, rows, digits),
            as_boxes,
            shares,
        )
        self._links: dict[Cluster, dict[_Link, list[Flow]]] = defaultdict(dict)
        self._ports: dict[Cluster, dict[_Port, float]] = defaultdict(dict)
        self._results: dict[Item, list[Value]] = defaultdict(list)
        for flow in view.edges:
            item, user = view.item_of[flow.step.input], view.item_of[flow.step.node]
            self._join(item, user, view.path_to(user), flow)
        for node in view.results:
            self._results[view.item_of[node]].append(node)
        for item in list(self._results):
            if as_boxes and isinstance(item, Value):
                del self._results[item]
            else:
                self._join(item, _Result(item), [view.scope], None)
        self.parts, self.wires, _ = self._level(view.scope)

    def _join(self, item: Item, user: object, down: list[Cluster], flow: Flow | None) -> None:
        up, is_vector = self.view.path_to(item), len(self.view.nodes_of(item)) > 1
        shared = sum(a is b for a, b in zip(up, down, strict=False))

        def link(cluster: Cluster, source: object, target: object) -> None:
            is_one_of_many = isinstance(target, Value) and len(target.inputs) > 2
            is_own_wire = isinstance(target, Value) and not (is_one_of_many and is_vector)
            position = flow.position if flow and is_own_wire else None
            flows = self._links[cluster].setdefault(_Link(item, source, target, position), [])
            flows += [flow] if flow else []

        source: object = item
        for cluster in reversed(up[shared:]):
            self._ports[cluster].setdefault(port := _Port(item, True), 0)
            link(cluster, source, port)
            source = cluster
        holder = up[shared - 1]
        for cluster in down[shared:]:
            link(holder, source, cluster)
            self._ports[cluster].setdefault(source := _Port(item, False), 0)
            holder = cluster
        link(holder, source, user)

    def _level(self, cluster: Cluster) -> tuple[list[Part], list[Wire], dict[object, int]]:
        ports, results = self._ports[cluster], self._results if cluster is self.view.scope else {}
        keys: list[object] = [port for port in ports if not port.is_exit]
        keys += [*self.view.given[cluster], *cluster.members]
        keys += [*(port for port in ports if port.is_exit), *map(_Result, results)]
        place = {(type(key), key): i for i, key in enumerate(keys)}
        parts, wires = list(map(self._part, keys)), []
        for link, flows in self._links[cluster].items():
            ends = place[type(link.source), link.source], place[type(link.target), link.target]
            leaves_at = self._port_level(link.source, _Port(link.item, True)) or 0.0
            arrives_at = self._port_level(link.target, _Port(link.item, False))
            label = self._label(link, flows)
            if isinstance(link.target, Value) and _order_matters(link.target):
                arrives_at = (flows[0].position - 0.5) * (27 if label else 16)
            looks = self.cues.wire_looks([flow.edge for flow in flows])
            tail = self.view.number_of(link.item)
            wires.append(
                Wire(*ends, label, looks, leaves_at, arrives_at, self._name(link.item), tail)
            )
        return parts, wires, {key[1]: i for key, i in place.items() if key[0] is _Port}

    def _port_level(self, end: object, port: _Port) -> float | None:
        return (
            self._ports[end][port] if isinstance(end, Cluster) and end in self.view.opened else None
        )

    def _name(self, item: Item) -> str:
        names = [self.view.record.names[node].text for node in self.view.nodes_of(item)]
        if len(names) == 1:
            return names[0]
        return item.title if isinstance(item, Cluster) else f"{names[0]} …"

    def _label(self, link: _Link, flows: list[Flow]) -> Cell:
        if not flows or isinstance(link.target, _Port) or link.target in self.view.opened:
            return []
        record, node = self.view.record, flows[0].step.input
        if self._as_boxes and isinstance(link.target, Value):
            return boxes.slope(self.cues, flows[0])
        if len(self.view.nodes_of(link.item)) > 1:  # say which of the vector it takes
            is_one = all(flow.step.input is node for flow in flows)
            return [Span(record.names[node].text, palette.MUTED)] * is_one
        if self._shares and len(record.arriving[node]) > len(flows):
            share = sum(flow.step.contribution for flow in flows)
            return [Span(number(share, self.digits).text, palette.GRADIENT)]
        return []

    def _part(self, key: object) -> Part:
        if isinstance(key, _Port):
            return Part(
                Shape(0, 6, 1, 0, 1 if key.is_exit else -1, has_tips=False), lambda *_: None
            )
        if isinstance(key, _Result):
            return self._gates.result(self._results[key.item])
        if isinstance(key, Cluster):
            return self._framed(key) if key in self.view.opened else self._gates.closed(key)
        if isinstance(key, Value):
            if self._as_boxes:
                return as_part(boxes.box(self.cues, key))
            return (self._gates.gate if key in self.view.inside else self._gates.given)(key)
        assert isinstance(key, tuple)
        return self._gates.bundle(key)

    def _framed(self, cluster: Cluster) -> Part:
        parts, wires, places = self._level(cluster)
        inside, title = (
            Wired(parts, wires, gap=GAP),
            [Span(cluster.title, palette.MUTED, len(cluster.title))],
        )
        width, height = max(inside.width, widest(title)) + 2 * _PAD, inside.height + _TITLE + 8
        stubs = []
        for port in self._ports[cluster]:
            x, y, _, size = inside.routing.rects[places[port]]
            self._ports[cluster][port] = _TITLE + y + size / 2 - height / 2
            flows = [
                f
                for link, found in self._links[cluster].items()
                if port in link[1:3]
                for f in found
            ]
            looks = self.cues.wire_looks([flow.edge for flow in flows])
            stubs.append((_PAD + x, width if port.is_exit else 0, _TITLE + y + size / 2, looks))

        def paint(scene: Scene, x: float, y: float, _: float, room: float) -> None:
            y += (room - height) / 2
            tags = {"close": cluster.key, "name": cluster.title}
            frame = Rect(x + _OUTSIDE, y, width - 2 * _OUTSIDE, height, 12)
            outline_with(scene, frame, [Look(palette.FAINT, 2)], **tags)
            write(scene, title, x + _PAD + 3, y + _TITLE / 2 + 2, 0)
            for start, end, level, looks in stubs:
                for look in looks:
                    line = polyline(
                        [(x + start, y + level), (x + end, y + level)], look.stroke, look.thickness
                    )
                    scene.add(line, frames=look.frames)
            inside.paint(scene, x + _PAD, y + _TITLE)

        return Part(Shape(width, height, 1, width, has_tips=False), paint)


def _order_matters(node: Value) -> bool:
    """Then the first operand arrives on top, as in a fraction."""
    is_symmetric = node.op in ("add", "mul", "maximum", "minimum") or node.terms
    return len(node.inputs) == 2 and not is_symmetric
