"""`View`: what is to be seen of a graph when some of its groups are open and the rest closed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from itertools import chain
from typing import TypeAlias

from autograd_core import Value

from .clusters import Cluster
from .record import Flow, Record

Bundle: TypeAlias = tuple[Value, ...]  # given values that cross the same borders together
Item: TypeAlias = Value | Cluster | Bundle
_INDEX = "₀₁₂₃₄₅₆₇₈₉0123456789[]_"
_MOST_WIRES = 16  # into a gate. With more, its leaves are bundled as those of a box are


class View:
    """It looks at `scope`: the whole graph, or the inside of one group."""

    def __init__(self, record: Record, scope: Cluster, opened: Collection[Cluster] = ()) -> None:
        self.record, self.scope, self.opened = record, scope, frozenset(opened)
        self.item_of: dict[Value, Item] = {}
        self.home: dict[Item, Cluster] = {}  # the open group that each item is drawn in
        self.closed: list[Cluster] = []
        self._enter(scope)
        self.inside = set(self.item_of)
        nodes = sorted(self.inside, key=record.index.__getitem__)
        item_of = self.item_of
        self.edges = [
            flow
            for node in nodes
            for flow in record.edges_into[node]
            if item_of.get(flow.step.input) is not item_of[node]
        ]
        self.given: dict[Cluster, list[Item]] = defaultdict(list)  # by home
        self._bundles: set[Bundle] = set()
        self._add_given()
        self.results = [
            n for n in nodes if n in record.outputs or not self.inside.issuperset(record.users[n])
        ]
        leaving = {*self.results, *(flow.step.input for flow in self.edges)}
        self.outputs = {
            box: [node for node in box.nodes() if node in leaving] or box.nodes()[-1:]
            for box in self.closed
        }
        self.vectors: set[Item] = {
            *self._bundles,
            *(b for b in self.closed if len(self.outputs[b]) > 1),
        }

    def crosses(self, flow: Flow) -> bool:
        return self.item_of.get(flow.step.input) is not self.item_of.get(flow.step.node)

    def _enter(self, cluster: Cluster) -> None:
        for member in cluster.members:
            self.home[member] = cluster
            if isinstance(member, Value):
                self.item_of[member] = member
            elif member in self.opened:
                self._enter(member)
            else:
                self.closed.append(member)
                self.item_of |= dict.fromkeys(member.nodes(), member)

    def path_to(self, item: Item) -> list[Cluster]:
        """The open groups around it, from the scope in."""
        path = [self.home[item]]
        while path[-1] is not self.scope:
            path.append(self.home[path[-1]])
        return path[::-1]

    def _add_given(self) -> None:
        users: dict[Value, dict[Item, None]] = defaultdict(dict)
        for flow in self.edges:
            if flow.step.input not in self.inside:
                users[flow.step.input][self.item_of[flow.step.node]] = None
        for nodes in self._bundled(users):
            item: Item = nodes[0] if len(nodes) == 1 else tuple(nodes)
            home = self._home_of(nodes, users) if self.opened else self.scope
            self.home[item] = home
            self.given[home].append(item)
            for node in nodes:
                self.item_of[node] = item
            if len(nodes) > 1:
                self._bundles.add(tuple(nodes))

    def _home_of(self, nodes: list[Value], users: dict[Value, dict[Item, None]]) -> Cluster:
        """Weights belong to what uses them. An input that feeds a net comes from outside it."""
        fed = {user for node in nodes for user in users[node]}
        if len(fed) == 1:
            return self.home[fed.pop()]
        levels = zip(*map(self.path_to, fed), strict=False)
        shared = [around[0] for around in levels if len(set(around)) == 1]
        return shared[-1] if nodes[0].parameter else self.scope

    def _bundled(self, users: dict[Value, dict[Item, None]]) -> list[list[Value]]:
        """Values of one kind go together if they feed the same boxes, or if those overlap and
        their names do, as the x₁, x₂, … of a convolution."""
        record, keys = self.record, dict[object, object]()
        alike: dict[object, dict[object, list[Value]]] = defaultdict(dict)
        wide = (node for node in self.inside if len(record.edges_into[node]) > _MOST_WIRES)
        apart, closed = {record.focus, record.wrt}, {*self.closed, *wide}
        given = sorted(users, key=record.index.__getitem__)
        if not closed:
            return [[node] for node in given]
        for node in given:
            key: object = node
            stem = None
            if node not in apart and closed.issuperset(users[node]):
                stem = (kind := record.kind(node)), record.names[node].text.rstrip(_INDEX)
                known = [keys[stem, user] for user in users[node] if (stem, user) in keys]
                key = known[0] if known else (kind, frozenset(users[node]))
                for user in users[node]:
                    keys[stem, user] = key
            alike[key].setdefault(stem, []).append(node)
        return [list(chain(*by_stem.values())) for by_stem in alike.values()]

    def nodes_of(self, item: Item) -> list[Value]:
        """The nodes whose numbers it shows."""
        if isinstance(item, Cluster):
            return self.outputs[item]
        return [item] if isinstance(item, Value) else list(item)

    def name_of(self, item: Item) -> str:
        name = self.record.names[item if isinstance(item, Value) else self.nodes_of(item)[0]].text
        if item not in self.vectors:
            return name
        if isinstance(item, Cluster) and item.key:
            namesakes = [box for box in self.closed if box.title == item.title]
            return item.title if len(namesakes) == 1 else f"{name} …"
        return f"{name} …"

    def bundle_sizes(self, kind: str) -> list[int]:
        return [len(nodes) for nodes in self._bundles if self.record.kind(nodes[0]) == kind]

    def has_forks(self) -> bool:
        """Whether the wire of any single value splits."""
        wires = set[tuple[Value, object]]()
        for flow in self.edges:
            if self.item_of[flow.step.input] not in self.vectors:
                user = self.item_of[flow.step.node]
                wires.add((flow.step.input, user if isinstance(user, Cluster) else flow.edge))
        return len({node for node, _ in wires}) < len(wires)

    @property
    def size(self) -> int:
        return len(self.home) - len(self.opened)

    @cached_property
    def columns(self) -> list[tuple[int, int]]:
        """For each column that a layout will have, its numbers of items and of frames."""
        distance = dict.fromkeys(self.item_of.values(), 0)
        for flow in reversed(self.edges):
            item, user = self.item_of[flow.step.input], self.item_of[flow.step.node]
            if distance[item] <= distance[user]:
                distance[item] = distance[user] + 1
        homes: dict[int, list[Cluster]] = defaultdict(list)
        for item, column in distance.items():
            homes[column].append(self.home[item])
        return [(len(own), len({*own} - {self.scope})) for own in homes.values()]

    @property
    def steps(self) -> int:
        """About how many frames its walkthrough has."""
        gates = sum(isinstance(item, Value) and item in self.inside for item in self.home)
        into_gates = sum(self.item_of[flow.step.node] is flow.step.node for flow in self.edges)
        return 3 + gates + into_gates + 2 * len(self.closed)
