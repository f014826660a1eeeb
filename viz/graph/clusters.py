"""`Cluster`: a group as a picture has it, with its title and with its members in order."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from heapq import heappop, heappush
from typing import TypeAlias
from unicodedata import normalize

from autograd_core import Group, Value
from autograd_core.naming import LOWERED, RAISED

from ..text.notation import clean

Member: TypeAlias = "Cluster | Value"
_Labels: TypeAlias = Callable[[Value], str]
_IN_A_NET = re.compile(f"[az]([{RAISED}]*)([{LOWERED}]+)")
_OF_A_NET = ("MLP", "Layer", "Neuron", "layer", "neuron", "affine")


class Cluster:
    """Its members are computed nodes and other clusters, each after those that it uses."""

    def __init__(self, name: str, members: Sequence[Member] = ()) -> None:
        self.name = self.title = name
        self.kind = name.rstrip("0123456789 ")  # "step 1" and "step 2" are of one kind
        self.aliases = {name, self.kind}  # what `expand` may call it
        self.members = list(members)
        self.dissolved: set[str] = set()  # the names of groups in it that have just one op
        self.key = ""  # what the player knows it by

    def nodes(self) -> list[Value]:
        found: list[Value] = []
        for member in self.members:
            if isinstance(member, Cluster):
                found += member.nodes()
            else:
                found.append(member)
        return found

    def parts(self) -> list[Cluster]:
        return [member for member in self.members if isinstance(member, Cluster)]

    def all_below(self) -> Iterator[Cluster]:
        for part in self.parts():
            yield part
            yield from part.all_below()

    def samples(self) -> dict[Value, int]:
        """For each node that belongs to just one sample of a batch, that sample's number."""
        found: dict[Value, set[int]] = defaultdict(set)
        for number, part in enumerate(
            (p for p in self.parts() if p.title.startswith("sample ")), 1
        ):
            for node in part.nodes():
                for own in (node, *(i for i in node.inputs if not i.op)):
                    found[own].add(number)
        return {node: numbers.pop() for node, numbers in found.items() if len(numbers) == 1}

    def uses(self) -> dict[Member, set[Member]]:
        """For each member, the others that it takes an input from."""
        owner = {
            n: m for m in self.members for n in (m.nodes() if isinstance(m, Cluster) else (m,))
        }
        found: dict[Member, set[Member]] = {member: set() for member in self.members}
        for node, member in owner.items():
            found[member].update(
                owner[i] for i in node.inputs if owner.get(i, member) is not member
            )
        return found


def users_from(uses: dict[Member, set[Member]]) -> dict[Member, list[Member]]:
    """`Cluster.uses` the other way round."""
    users = defaultdict(list)
    for member, needed in uses.items():
        for other in needed:
            users[other].append(member)
    return users


_DEEPEST = 12  # groups within groups; deeper ones count as their parents


def clustered(nodes: Sequence[Value], with_groups: bool, label_of: _Labels) -> Cluster:
    """The tree of groups over the computed ones among `nodes`, which are in topological order."""
    root = Cluster("")
    if not with_groups:
        return Cluster("", [node for node in nodes if node.operation])
    found: dict[Group | None, Cluster] = {None: root}
    for node in (node for node in nodes if node.operation):
        if node.group not in found:
            chain, group = [], node.group
            while group is not None:
                chain.append(group)
                group = group.parent
            holder = root
            for depth, group in enumerate(reversed(chain)):
                if group not in found:
                    found[group] = Cluster(clean(group.name, 28)) if depth < _DEEPEST else holder
                    holder.members += [found[group]] * (depth < _DEEPEST)
                    found[group].aliases.add(str(group.name))
                holder = found[group]
        found[node.group].members.append(node)
    _tidy(root, label_of)
    # A box round the whole of a net says nothing.
    while len(root.members) == 1 and root.parts() and _is_of_a_net(only := root.parts()[0]):
        root.members, root.aliases = only.members, root.aliases | only.aliases | only.dissolved
    _name_samples(root)
    for number, cluster in enumerate(root.all_below(), 1):
        cluster.key = str(number)
    return root


def _is_of_a_net(cluster: Cluster) -> bool:
    is_module = cluster.name[:1].isupper() and cluster.name.isidentifier() and cluster.parts()
    return bool(is_module) or cluster.name in _OF_A_NET


def _tidy(cluster: Cluster, label_of: _Labels) -> None:
    for part in cluster.parts():
        _tidy(part, label_of)
        if len(part.members) == 1 and (inner := part.parts()):
            part.members, part.aliases = inner[0].members, part.aliases | inner[0].aliases
    if cluster.parts():
        _sort(cluster)
    counts, seen = Counter(part.name for part in cluster.parts()), Counter[str]()
    in_net = _numbers_in_the_net(cluster.parts(), label_of)
    for part in cluster.parts():
        seen[part.name] += 1
        number = in_net.get(part) or str(seen[part.name]) * (counts[part.name] > 1)
        part.title = f"{part.name} {number}".strip()
        part.aliases.add(part.title)
    for i, member in enumerate(cluster.members):
        if isinstance(member, Cluster) and len(member.members) == 1:  # one op needs no box
            cluster.members[i] = member.members[0]
            cluster.dissolved |= member.aliases | member.dissolved


def _numbers_in_the_net(parts: list[Cluster], label_of: _Labels) -> dict[Cluster, str]:
    """Layers and neurons count as their weights' names do, unless one is called more than once."""
    found = {}
    for part in parts:
        if place := _IN_A_NET.fullmatch(label_of(part.nodes()[-1])):
            own = {"layer": place[1], "neuron": place[2]}.get(part.name.lower(), "")
            found[part] = normalize("NFKC", own)
    titles = [(part.name, number) for part, number in found.items() if number]
    return found if len(set(titles)) == len(titles) else {}


def _sort(cluster: Cluster) -> None:
    """Keep the order in which they began, as far as their inputs allow."""
    uses, place = cluster.uses(), {member: i for i, member in enumerate(cluster.members)}
    users = users_from(uses)
    ready, order = [place[member] for member in cluster.members if not uses[member]], []
    while ready:
        order.append(member := cluster.members[heappop(ready)])
        for user in users[member]:
            uses[user].remove(member)
            if not uses[user]:
                heappush(ready, place[user])
    if len(order) == len(cluster.members):
        cluster.members = order
    else:  # groups that feed each other, as two threads could make, cannot be boxes
        cluster.members = list(cluster.nodes())
        _sort(cluster)


def _name_samples(root: Cluster) -> None:
    """Calls of one Module that do not feed each other are the samples of a batch."""
    uses, calls = root.uses() if root.parts() else {}, defaultdict(list)
    for part in root.parts():
        calls[part.name].append(part)
    for name, parts in calls.items():
        is_module = name[:1].isupper() and name.isidentifier()
        if is_module and len(parts) > 1 and not any(uses[part] for part in parts):
            for number, part in enumerate(parts, 1):
                part.title = f"sample {number}"
                part.aliases |= {"sample", part.title}
            _gather_errors(root, parts)


def _gather_errors(root: Cluster, samples: list[Cluster]) -> None:
    """For a loss that is written out: each sample takes its own error, and their sum is a box."""
    uses, owner = root.uses(), dict[Member, Cluster](zip(samples, samples, strict=True))
    rest: list[Member] = []
    for member in root.members:
        owners = {owner.get(other) for other in uses[member]}
        if member not in owner and len(owners) == 1 and (sample := owners.pop()):
            owner[member] = sample
            sample.members.append(member)
        else:
            rest.append(member)
    adds = [member for member in rest if isinstance(member, Value) and member.op == "add"]
    is_one_sum = len(adds) > 1 and all(
        other in owner or other in adds for a in adds for other in uses[a]
    )
    root.members = (
        [m for m in rest if m not in adds] + [Cluster("sum", adds)] if is_one_sum else rest
    )
    _sort(root)
