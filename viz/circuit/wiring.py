"""A View as a circuit. Each open group is wired by itself, and is then one part of the next."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from itertools import chain
from operator import is_
from typing import Any, NamedTuple

from autograd_core import Array, Value, ops

from .. import palette
from ..canvas.diagram import as_part
from ..canvas.layout import FIRST, LAST
from ..canvas.routing import Shape
from ..canvas.scene import Scene, polyline
from ..canvas.wiring import Cell, Look, Part, Span, Wire, Wired, outline_with, widest, write
from ..graph.array_formulas import formula_of, name_of
from ..graph.arrays import behind, is_view, nodes_of
from ..graph.clusters import Cluster
from ..graph.record import Flow
from ..graph.view import Item, View
from ..narration.array_steps import amounts_of
from ..text.notation import Line, Math, number
from . import boxes
from .annotations import Annotations
from .details import Detail
from .gates import Gates

GAP, _TITLE, _PAD, _OUTSIDE = 7, 28, 13, 6
_FRAME = _TITLE + 8  # what one adds to a group's height
_TALL_LANE = 34  # between wires, so that a label keeps clear of the next
_COMMUTATIVE = ops.add, ops.mul, ops.maximum, ops.minimum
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


class _Marks(NamedTuple):
    """This much of a wire is the same in every detail."""

    looks: list[Look]
    name: Line
    tails: list[int]
    lit: list[int]


class _Share(NamedTuple):
    """A stretch of a fork's branch, under which an array's share stands."""

    link: _Link


class Circuit:
    """Its wiring is worked out once, and it can then be drawn in any detail."""

    def __init__(self, view: View, shown: Annotations, as_boxes: bool) -> None:
        self.view, self.shown, self._as_boxes = view, shown, as_boxes
        self._measured: dict[object, Part] = {}
        self._marks: dict[_Link, _Marks] = {}
        self._links: dict[Cluster, dict[_Link, list[Flow]]] = defaultdict(lambda: defaultdict(list))
        self._ports: dict[Cluster, dict[_Port, float]] = defaultdict(dict)  # with their levels
        self._results: dict[Item, list[Value]] = defaultdict(list)
        uses: dict[tuple[Item, Item, int | None], list[Flow]] = defaultdict(list)
        # A gate that is written as a formula says by itself which operand is which.
        operands = {box: {} if view.scope.is_formula else _operands(box) for box in view.closed}
        for flow in view.edges:
            item, user = view.item_of[flow.step.input], view.item_of[flow.step.node]
            if isinstance(user, Cluster):
                position = operands[user].get(flow.step.input)
            else:
                is_own_wire = item not in view.vectors or len(flow.step.node.inputs) <= 2
                position = flow.position if is_own_wire else None
            uses[item, user, position].append(flow)
        for bundle, box in view.constants:
            uses[bundle, box, operands[box].get(bundle.things[0])] = []
        for (item, user, position), flows in uses.items():
            self._join(_Link(item, item, user, position), user, flows)
        for node in view.results:
            if not (as_boxes and view.item_of[node] is node):
                self._results[view.item_of[node]].append(node)
        for item in self._results:
            self._join(_Link(item, item, _Result(item)), None, [])

    def _join(self, whole: _Link, user: Item | None, flows: list[Flow]) -> None:
        """Lead it out through the frames round its item, and in through those round its user."""
        view, item = self.view, whole.item
        if (holder := view.home[item]) is (view.scope if user is None else view.home[user]):
            self._links[holder][whole] += flows
            return
        up, down = view.path_to(item), [view.scope] if user is None else view.path_to(user)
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
        self._links[holder][whole._replace(source=source)] += flows

    def outermost(self, gates: Gates) -> tuple[list[Part], list[Wire]]:
        return self._level(self.view.scope, gates)[:2]

    def _level(
        self, cluster: Cluster, gates: Gates
    ) -> tuple[list[Part], list[Wire], dict[object, int]]:
        view, ports, links = self.view, self._ports[cluster], self._links[cluster]
        shares = self._shares(links, gates) if gates.detail.shares and self.shown.slopes else {}
        keys: list[object] = [*(port for port in ports if not port.is_exit), *view.given[cluster]]
        for member in view.members[cluster]:
            keys += [share for share in shares if share.link.target is member] if shares else ()
            keys.append(member)
        keys += [port for port in ports if port.is_exit]
        keys += map(_Result, self._results if cluster is view.scope else ())
        place = {key: i for i, key in enumerate(keys)}
        parts = [shares.get(key) or self._part(key, gates) for key in keys]
        wires = []
        labels = {link: self._label(link, flows, gates.detail) for link, flows in links.items()}
        labelled = {link.target for link, (label, _) in labels.items() if label}
        for link, flows in links.items():
            (item, source, target, position), (label, is_below) = link, labels[link]
            gates.has_shares |= is_below or bool(shares)
            lane, arrives_at = 27 if label else 16, None
            if target in labelled and not self._as_boxes:
                lane, (shape, paint) = _TALL_LANE, parts[place[target]]
                parts[place[target]] = Part(shape._replace(pitch=lane), paint)
            leaves_at = self._ports[source][_Port(item, True)] if source in view.members else 0.0
            if target in view.members:
                arrives_at = self._ports[target][_Port(item, False)]
            elif position is not None and _order_matters(target):
                arrives_at = (position - 0.5) * lane
            looks, name, tails, lit = self._marks.get(link) or self._mark(link, flows, gates)
            start, end = place[source], place[target]
            if shares and (stretch := place.get(_Share(link))) is not None:
                wires.append(Wire(start, stretch, [], looks, leaves_at, None, name, tails, lit))
                start, leaves_at = stretch, 0.0
            value = None if item in view.vectors else partial(gates.value_of, item)
            course = start, end, label, looks, leaves_at, arrives_at
            wires.append(Wire(*course, name, tails, lit, is_below, value))
        return parts, wires, place

    def _mark(self, link: _Link, flows: list[Flow], gates: Gates) -> _Marks:
        shown, edges = self.shown, [flow.edge for flow in flows]
        name, tails = gates.name_of(link.item), self._tails(link.item, flows)
        self._marks[link] = _Marks(shown.wire_looks(edges), name, tails, shown.lit_in(*edges))
        return self._marks[link]

    def _tails(self, item: Item, flows: list[Flow]) -> list[int]:
        """Of a vector, a wire carries only the entries that its user takes."""
        return self.view.tails([flow.step.input for flow in flows] or self.view.nodes_of(item))

    def _is_last_stretch(self, link: _Link, flows: list[Flow]) -> bool:
        goes_on = isinstance(link.target, _Port) or link.target in self.view.members
        return bool(flows) and not goes_on

    def _is_a_branch(self, flows: list[Flow]) -> bool:
        arriving = self.view.record.arriving
        return sum(len(arriving[node]) for node in {f.step.input for f in flows}) > len(flows)

    def _shares(self, links: dict[_Link, list[Flow]], gates: Gates) -> dict[Any, Part]:
        """Make a stretch for each branch on which a whole array goes to a box."""
        found = {}
        for link, flows in links.items():
            thing, *others = self.view.things_on(link.item)
            is_one_array = not others and thing in self.view.whole
            is_to_a_box = isinstance(link.target, Cluster) and self._is_last_stretch(link, flows)
            if is_one_array and is_to_a_box and self._is_a_branch(flows):
                part = gates.share(link.item, amounts_of(flows))
                if part.shape.width:
                    found[_Share(link)] = part
        return found

    def _label(self, link: _Link, flows: list[Flow], detail: Detail) -> tuple[Cell, bool]:
        """Give what is written at the wire's end, and whether that is below it."""
        is_vector = link.item in self.view.vectors
        may_have_one = detail.shares or self._as_boxes or is_vector
        if not may_have_one or not self._is_last_stretch(link, flows):
            return [], False
        if self._as_boxes and isinstance(link.target, Value):
            return boxes.slope(self.shown, flows[0]), False
        if is_vector:
            taken = self._what_is_taken(link, flows)
            return [Span(taken, palette.MUTED)] if taken else [], False
        if detail.shares and self.shown.slopes and self._is_a_branch(flows):
            share = sum(flow.step.contribution for flow in flows)
            return [Span(number(share, detail.digits), palette.GRADIENT)], not self._as_boxes
        return [], False

    def _what_is_taken(self, link: _Link, flows: list[Flow]) -> Math | None:
        """Name the view or the entry that a wire takes, unless that is just all that it carries."""
        view, record = self.view, self.view.record
        if isinstance(link.target, Cluster) and link.position is not None:
            operand = link.target.array_nodes[0].operands[link.position]
            is_carried = operand in view.things_on(link.item)
            if is_view(operand) and operand.source.op.form != "join":
                # A picture has nowhere else to say what a named view is.
                return None if is_carried else formula_of(record, operand)
            if isinstance(operand, Array) and operand in record.names:
                return None if is_carried or operand in record.unnamed else name_of(record, operand)
        node = flows[0].step.input
        is_one = all(flow.step.input is node for flow in flows)
        return record.names[node] if is_one and len(view.nodes_of(link.item)) > 1 else None

    def _part(self, key: Any, gates: Gates) -> Part:
        if isinstance(key, _Port):
            return _EXIT if key.is_exit else _ENTRY
        if isinstance(key, _Result):
            return gates.result(self._results[key.item])
        if key in self.view.members:
            return self._framed(key, gates)
        if (look := gates.look_of(key)) not in self._measured:
            is_box = self._as_boxes and isinstance(key, Value)
            part = as_part(boxes.box(self.shown, key)) if is_box else gates.part(key)
            self._measured[look] = part
        return self._measured[look]

    def _framed(self, cluster: Cluster, gates: Gates) -> Part:
        parts, wires, places = self._level(cluster, gates)
        inside = Wired(parts, wires, gap=GAP)
        title = [Span(cluster.heading, palette.MUTED, True)]
        width, height = max(inside.width, widest(title)) + 2 * _PAD, inside.height + _FRAME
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
                look, tails = self.shown.wire_looks(edges)[-1], self._tails(port.item, flows)
                line = polyline([(x + start, y + level), (x + end, y + level)], *look[:2])
                scene.add(line, tails=tails, lit=self.shown.lit_in(*edges))
            inside.paint(scene, x + _PAD, y + _TITLE)

        return Part(Shape(width, height, 1, width, has_tips=False), paint)


def _operands(box: Cluster) -> dict[object, int]:
    """For the gate of an array op, say which operand each node or constant array belongs to."""
    found: dict[object, int] = {}
    for position, operand in enumerate(box.array_nodes[0].operands if box.array_nodes else ()):
        found = dict.fromkeys(nodes_of(operand) or behind(operand), position) | found
    return found


def _order_matters(target: object) -> bool:
    """Then the first operand arrives on top, as in a fraction."""
    if isinstance(target, Value):
        has_two = target.left is not None and target.right is not None
        return has_two and target.operation not in _COMMUTATIVE
    if not isinstance(target, Cluster):
        return False
    node = target.array_nodes[0]
    has_two = len(node.operands) == 2 and all(isinstance(o, Array | Value) for o in node.operands)
    return has_two and node.settings.get("op") not in _COMMUTATIVE
