"""A `View` is what is to be seen of a graph when some of its groups are open and others closed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import TypeAlias

from autograd_core import Array, Value

from ..text.notation import DOTS, Line, sentence
from .arrays import Quantity, behind, nodes_of, shape_of
from .clusters import Cluster, Member
from .record import Flow, Record

_MOST_WIRES = 16  # into a gate. With more, its leaves are bundled as those of a box are
_SHORT_ROW = 4
SHORT = 19  # a walkthrough with no more steps than this shows every one


class Bundle:
    """A Bundle is given arrays or values that cross the same borders together."""

    def __init__(self, things: Sequence[Quantity]) -> None:
        self.things = things


Item: TypeAlias = Value | Cluster | Bundle


class View:
    """It looks at `scope`: the whole graph, or the inside of one group.

    An open group has a frame round it, unless the view is to be folded or the group has one member.
    """

    def __init__(
        self, record: Record, scope: Cluster, opened: Collection[Cluster] = (), frames: bool = True
    ) -> None:
        self.record, self.scope, self.opened = record, scope, frozenset(opened)
        self.item_of: dict[Value, Item] = {}
        self.home: dict[Item, Cluster] = {}  # the frame that each item is drawn in
        self.members: dict[Cluster, list[Member]] = {scope: []}  # of each frame
        self.closed: list[Cluster] = []
        self._enter(scope, scope, frames)
        self.gates = {box for box in self.closed if box.array_nodes or box.is_formula}
        self.inside = set(self.item_of)
        nodes = sorted(self.inside, key=record.index.__getitem__)
        item_of = self.item_of
        self.edges = [
            flow
            for node in nodes
            for flow in record.edges_into[node]
            if item_of.get(flow.step.input) is not item_of[node]
        ]
        # An array is shown whole only where the op that takes or makes it is not opened out.
        self.whole = {
            array
            for box in self.closed
            for node in box.all_array_nodes()
            for thing in (*node.operands, node.result)
            for array in behind(thing)
            if isinstance(array, Array)
        }
        outputs, all_inside = set(record.outputs), self.inside.issuperset
        self.results = [n for n in nodes if n in outputs or not all_inside(record.users[n])]
        leaving = {*self.results, *[flow.step.input for flow in self.edges]}
        self.carried: dict[Item, Sequence[Quantity]] = {  # by all but single nodes
            box: self.arrays_among([n for n in box.nodes() if n in leaving] or box.nodes()[-1:])
            for box in self.closed
        }
        self.given: dict[Cluster, list[Item]] = defaultdict(list)  # by home
        self.constants: list[tuple[Bundle, Cluster]] = []  # each with a gate that takes it
        self.aside: list[Item] = []  # shown over the circuit, and not in it
        self._add_given()
        self._add_constants()
        self.wires: dict[tuple[Item, Item], list[Flow]] = defaultdict(list)  # by their two ends
        for flow in self.edges:
            self.wires[item_of[flow.step.input], item_of[flow.step.node]].append(flow)
        self.vectors = {
            item
            for item, things in self.carried.items()
            if len(things) > 1 or isinstance(things[0], Array)
        }

    def with_weights_aside(self) -> View:
        """Return the same with no wires from weights and constants, which formulas name anyway."""
        view, kind = copy(self), self.record.kind
        given = self.given[self.scope]
        view.aside = [i for i in given if kind(self.things_on(i)[0]) in ("parameter", "constant")]
        view.given = {self.scope: [item for item in given if item not in view.aside]}
        view.edges = [f for f in self.edges if self.item_of[f.step.input] not in view.aside]
        view.wires = {ends: own for ends, own in self.wires.items() if ends[0] not in view.aside}
        view.constants = []
        vars(view).pop("columns", None)
        return view

    def crosses(self, flow: Flow) -> bool:
        return self.item_of.get(flow.step.input) is not self.item_of.get(flow.step.node)

    def _enter(self, cluster: Cluster, frame: Cluster, frames: bool) -> None:
        for member in cluster.members:
            if member in self.opened and not (frames and len(member.members) > 1):
                self._enter(member, frame, frames)
                continue
            self.home[member] = frame
            self.members[frame].append(member)
            if isinstance(member, Value):
                self.item_of[member] = member
            elif member in self.opened:
                self.members[member] = []
                self._enter(member, member, frames)
            else:
                self.closed.append(member)
                self.item_of |= dict.fromkeys(member.nodes(), member)

    def path_to(self, item: Item) -> list[Cluster]:
        """List the frames around it, from the scope in."""
        path = [self.home[item]]
        while path[-1] is not self.scope:
            path.append(self.home[path[-1]])
        return path[::-1]

    def arrays_among(self, nodes: Sequence[Value]) -> list[Quantity]:
        """Put each array in place of its entries, if it is shown whole or they are all here."""
        holder, here = self.record.arrays.holder, set(nodes)
        whole = {
            array
            for array in {holder[node] for node in nodes if node in holder}
            if array in self.whole or here.issuperset(array.entries)
            if array.size > 1 or self.record.arrays.has_array_ops
        }
        return list(dict.fromkeys([holder[n] if holder.get(n) in whole else n for n in nodes]))

    def _add_given(self) -> None:
        holder = self.record.arrays.holder
        users: dict[Quantity, dict[Item, None]] = defaultdict(dict)
        for flow in self.edges:
            if (node := flow.step.input) not in self.inside:
                thing = holder[node] if holder.get(node) in self.whole else node
                users[thing][self.item_of[flow.step.node]] = None
        for things in self._bundled(users):
            home = self._home_of(things[0], [user for thing in things for user in users[thing]])
            if isinstance(things[0], Value) and len(things) == 1:
                item: Item = things[0]
                self.item_of[things[0]] = item
            else:
                if isinstance(things[0], Value):
                    things = self.arrays_among([n for thing in things for n in nodes_of(thing)])
                self.carried[item := Bundle(things)] = things
                self.item_of |= dict.fromkeys(self.nodes_of(item), item)
            self.home[item] = home
            self.given[home].append(item)

    def _add_constants(self) -> None:
        users: dict[Array, dict[Cluster, None]] = defaultdict(dict)
        for box in filter(self.gates.__contains__, self.closed):
            for node in box.all_array_nodes():
                for array in (base for operand in node.operands for base in behind(operand)):
                    if isinstance(array, Array) and not array.values():
                        users[array][box] = None
        for array, boxes in users.items():
            self.carried[bundle := Bundle([array])] = [array]
            self.home[bundle] = self._home_of(array, boxes)
            self.given[self.home[bundle]].append(bundle)
            self.constants += [(bundle, box) for box in boxes]

    def _home_of(self, thing: Quantity, users: Iterable[Item]) -> Cluster:
        """Weights belong to what uses them. An input that feeds a net comes from outside it."""
        if len(self.members) == 1:
            return self.scope
        users = set(users)
        is_for_one = len(users) == 1 and thing not in self.whole
        if not (is_for_one or self.record.kind(thing) == "parameter"):
            return self.scope
        levels = zip(*map(self.path_to, users), strict=False)
        shared: list[Cluster] = [around[0] for around in levels if len(set(around)) == 1]
        return shared[-1]

    def _bundled(self, users: dict[Quantity, dict[Item, None]]) -> Iterable[list[Quantity]]:
        """Things of one kind go together if they feed the same boxes. So do those whose boxes
        overlap, as the inputs of a convolution do, unless they feed all the boxes of their kind."""
        record = self.record
        boxes: set[Item] = {box for box in self.closed if box not in self.gates}
        boxes |= {n for n in self.home if isinstance(n, Value) and len(n.inputs) > _MOST_WIRES}
        given = sorted(users, key=record.place_of)
        if not boxes and not self.gates:
            return ([thing] for thing in given)
        for_values = boxes | {gate for gate in self.gates if gate.array_nodes}
        fed: dict[object, set[Item]] = defaultdict(set)
        kinds = {thing: (record.kind(thing), isinstance(thing, Array)) for thing in given}
        for thing in given:
            fed[kinds[thing]].update(users[thing])
        bundles: dict[object, list[Quantity]] = defaultdict(list)
        keys: dict[object, object] = {}
        for thing in given:
            kind, own = kinds[thing], users[thing]
            key: object = thing
            is_apart = thing is record.focus or thing is record.wrt
            is_array = kind[1]
            if not is_apart and (boxes if is_array else for_values).issuperset(own):
                key = kind, frozenset(own)
                if len(own) < len(fed[kind]) and not is_array:
                    key = next((keys[kind, user] for user in own if (kind, user) in keys), key)
                    keys |= {(kind, user): key for user in own}
            bundles[key].append(thing)
        return bundles.values()

    def is_a_short_row(self, item: Item) -> bool:
        """A few constants, or plain numbers that a closed net was given, stand in their tag."""
        if not (isinstance(item, Bundle) and item.things[0] in self.whole and not item.things[1:]):
            return False
        shape, nodes = shape_of(item.things[0]), self.nodes_of(item)
        if len(shape) > 1 or shape[0] > _SHORT_ROW:
            return False
        if not nodes:
            return True
        users = map(self.item_of.get, self.record.users[nodes[0]])
        return nodes[0] in self.record.arrays.plain_inputs and self.gates.isdisjoint(users)

    def things_on(self, item: Item) -> Sequence[Quantity]:
        """List the arrays and nodes whose numbers it shows."""
        return [item] if isinstance(item, Value) else self.carried[item]

    def nodes_of(self, item: Item) -> list[Value]:
        return [node for thing in self.things_on(item) for node in nodes_of(thing)]

    def tails(self, nodes: Iterable[Value]) -> list[int]:
        """List the nodes on a wire, by which the player lights paths. Array ops have none."""
        index = {} if self.record.arrays.has_array_ops else self.record.index
        return sorted(map(index.__getitem__, index.keys() & nodes))

    def name_of(self, item: Item) -> Line:
        things = self.things_on(item)
        if len(things) == 1:
            return self.record.names[things[0]]
        namesakes = [box for box in self.closed if box.title == getattr(item, "title", None)]
        if len(namesakes) == 1 and namesakes[0].key:
            return namesakes[0].title
        return sentence(self.record.names[things[0]], " ", DOTS)

    @cached_property
    def has_forks(self) -> bool:
        """Say whether the wire of any single value or array splits."""
        branches = Counter[Item]()
        for (item, user), flows in self.wires.items():
            branches[item] += 1 if isinstance(user, Cluster) else len(flows)
        return any(count > 1 and len(self.things_on(item)) == 1 for item, count in branches.items())

    @cached_property
    def columns(self) -> dict[Cluster, list[list[Item]]]:
        """For each frame, list the items and the inner frames in each column that it will have."""
        users: dict[Item, list[Item]] = defaultdict(list)
        for item, user in (*self.wires, *self.constants):
            if self.home[item] is not self.home[user]:  # the wire joins the frames round them
                paths = zip([*self.path_to(item), item], [*self.path_to(user), user], strict=False)
                item, user = next(pair for pair in paths if pair[0] is not pair[1])
            users[item].append(user)
        found = {}
        for frame, members in self.members.items():
            distance: dict[Item, int] = {}
            columns: dict[int, list[Item]] = defaultdict(list)
            for item in reversed([*self.given[frame], *members]):
                distance[item] = 1 + max(map(distance.__getitem__, users[item]), default=0)
                columns[distance[item]].append(item)
            found[frame] = list(columns.values())
        return found


def size_of(record: Record, scope: Cluster, opened: Collection[Cluster]) -> tuple[int, int]:
    """Count the gates and boxes of a view, and about how many scalar steps it takes to tell."""
    items = steps = 0
    for member in scope.members:
        if isinstance(member, Value):
            items, steps = items + 1, steps + 1 + len(record.edges_into[member])
        elif member in opened:
            more = size_of(record, member, opened)
            items, steps = items + more[0], steps + more[1]
        else:
            items, steps = items + 1, steps + (0 if member.array_nodes else 2)
    return items, steps
