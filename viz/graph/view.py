"""`View`: what is to be seen of a graph when some of its groups are open and the rest closed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from functools import cached_property
from typing import TypeAlias

from autograd_core import Value

from .clusters import Cluster
from .record import Flow, Record

Bundle: TypeAlias = tuple[Value, ...]  # given values that cross the same borders together
Item: TypeAlias = Value | Cluster | Bundle
_INDEX = "₀₁₂₃₄₅₆₇₈₉0123456789[]_"


class View:
    """It looks at `scope`: the whole graph, or the inside of one group."""

    def __init__(self, record: Record, scope: Cluster, opened: Collection[Cluster] = ()) -> None:
        self.record, self.scope, self.opened = record, scope, frozenset(opened)
        self.item_of: dict[Value, Item] = {}
        self.home: dict[Item, Cluster] = {}  # the open group that each item is drawn in
        self.closed: list[Cluster] = []
        self._enter(scope)
        self.inside = set(self.item_of)
        self.edges = [flow for flow in record.edges if flow.step.node in self.inside]
        self.edges.sort(key=lambda flow: (record.index[flow.step.node], flow.position))
        self.given: dict[Cluster, list[Item]] = defaultdict(list)  # by home
        self._add_given()
        self.edges = [flow for flow in self.edges if self.crosses(flow)]

        used_outside = (f.step.input for f in record.edges if f.step.node not in self.inside)
        leaving = {*record.outputs, *used_outside}
        self.results = [node for node in scope.nodes() if node in leaving]
        leaving.update(flow.step.input for flow in self.edges)
        self.outputs = {
            box: [node for node in box.nodes() if node in leaving] or box.nodes()[-1:]
            for box in self.closed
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
            paths = [self.path_to(user) for user in {u: 0 for n in nodes for u in users[n]}]
            shared = [around[0] for around in zip(*paths, strict=False) if len(set(around)) == 1]
            # Weights belong to what uses them. An input that feeds a net comes from outside it.
            self.home[item] = shared[-1] if nodes[0].parameter or len(paths) == 1 else self.scope
            self.given[self.home[item]].append(item)
            self.item_of |= dict.fromkeys(nodes, item)

    def _bundled(self, users: dict[Value, dict[Item, None]]) -> list[list[Value]]:
        """Values of one kind go together if they feed the same boxes, or if those overlap and
        their names do, as the x₁, x₂, … of a convolution."""
        record, alike = self.record, defaultdict[object, list[Value]](list)
        keys: dict[object, object] = {}
        apart, closed = {record.focus, record.wrt}, set(self.closed)
        for node in sorted(users, key=record.index.__getitem__):
            key: object = node
            if node not in apart and closed.issuperset(users[node]):
                stem = record.kind(node), record.names[node].text.rstrip(_INDEX)
                key = record.kind(node), frozenset(users[node])
                key = next((keys[stem, u] for u in users[node] if (stem, u) in keys), key)
                keys |= {(stem, user): key for user in users[node]}
            alike[key].append(node)
        return [sorted(nodes, key=self._by_stem(nodes)) for nodes in alike.values()]

    def _by_stem(self, nodes: list[Value]) -> Callable[[Value], int]:
        stems = {node: self.record.names[node].text.rstrip(_INDEX) for node in nodes}
        order = {stem: i for i, stem in enumerate(dict.fromkeys(stems.values()))}
        return lambda node: order[stems[node]]

    def nodes_of(self, item: Item) -> list[Value]:
        """The nodes whose numbers it shows."""
        if isinstance(item, Cluster):
            return self.outputs[item]
        return [item] if isinstance(item, Value) else list(item)

    def number_of(self, item: Item) -> int:
        """What the player knows it by."""
        nodes = item.nodes() if isinstance(item, Cluster) else self.nodes_of(item)
        return self.record.index[nodes[-1]]

    @property
    def size(self) -> int:
        return len(self.home) - len(self.opened)

    @cached_property
    def columns(self) -> list[int]:
        """How many items stand at each distance from the end, as a layout will have them."""
        distance = dict.fromkeys(self.item_of.values(), 0)
        for flow in reversed(self.edges):
            item, user = self.item_of[flow.step.input], self.item_of[flow.step.node]
            distance[item] = max(distance[item], distance[user] + 1)
        return list(Counter(distance.values()).values())

    @property
    def steps(self) -> int:
        """About how many frames its walkthrough has."""
        gates = sum(isinstance(item, Value) and item in self.inside for item in self.home)
        into_gates = sum(self.item_of[flow.step.node] is flow.step.node for flow in self.edges)
        return 3 + gates + into_gates + 2 * len(self.closed)
