"""Boxes of our own, for a graph that is too large to show even with all its groups closed."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import groupby

from autograd_core import Value

from ..text.notation import clean
from .clusters import Cluster, Member, users_from
from .record import Record

_MOST_BRANCHES = 7


def with_runs_merged(cluster: Cluster, opened: Collection[Cluster] = ()) -> Cluster | None:
    """The same, but with one box for the middle of its longest run of like groups.

    If some of them are `opened`, there is a box for each stretch between those.
    """
    counts = Counter(part.kind for part in cluster.parts())
    if not counts or max(counts.values()) < 4:
        return None
    [(kind, _)] = counts.most_common(1)
    run = [part for part in cluster.parts() if part.kind == kind]
    apart = {*opened} if any(part in opened for part in run) else {run[0], run[-1], *opened}
    members: list[Member] = []
    for is_apart, group in groupby(cluster.members, apart.__contains__):
        stretch = list(group)
        places = [i for i, member in enumerate(stretch) if member in run]
        if not is_apart and len(places) > 1:
            own = slice(places[0], places[-1] + 1)
            stretch[own] = [_as_one(stretch[own])]
        members += stretch
    whole = Cluster(cluster.name, members)
    whole.title = cluster.title
    return whole


def _as_one(members: list[Member]) -> Cluster:
    """Under a name such as "samples 2–7"."""
    first, last = members[0], members[-1]
    assert isinstance(first, Cluster) and isinstance(last, Cluster)
    (noun, _, start), stop = first.title.rpartition(" "), last.title.rpartition(" ")[2]
    box = Cluster(f"{noun}s " * bool(noun) + f"{start}–{stop}", members)
    box.key = f"{first.key}-{last.key}"
    return box


def unframed(cluster: Cluster, opened: Collection[Cluster]) -> Cluster:
    """The same, with the members of each opened group in its place, so that it can be folded."""
    members: list[Member] = []
    for member in cluster.members:
        if isinstance(member, Cluster) and member in opened:
            members += unframed(member, opened).members
        else:
            members.append(member)
    return Cluster(cluster.name, members)


def by_names(cluster: Cluster, record: Record) -> Cluster | None:
    """The same, with a box for each result that the user named and the ops that serve it alone."""
    named = {m for m in cluster.members if isinstance(m, Value) and m not in record.unnamed}
    if len(named.difference(record.outputs)) < 2:
        return None
    named |= {record.focus} if record.focus in cluster.members else set()
    users = users_from(cluster.uses())
    served: dict[Member, Member] = {}
    for member in reversed(cluster.members):
        ends = {served[user] for user in users[member]}
        is_own = member in named or len(ends) != 1 or not ends <= named
        served[member] = member if is_own else ends.pop()
    stretches: dict[Member, list[Member]] = defaultdict(list)
    for member in cluster.members:
        stretches[served[member]].append(member)
    members = [
        Cluster(record.names[end].text, own) if isinstance(end, Value) and len(own) > 1 else end
        for end in cluster.members
        if (own := stretches[end])
    ]
    return Cluster(cluster.name, members)


def in_branches(cluster: Cluster, left_out: int) -> Cluster:
    """The same, with a box for each branch that leads to its last `left_out` members."""
    uses = cluster.uses()
    depth = _depths(uses)
    outside = set(sorted(cluster.members, key=depth.__getitem__)[::-1][:left_out])
    inside = [member for member in cluster.members if member not in outside]
    neighbours = {member: set(uses[member]) for member in inside}
    for member in inside:
        for other in uses[member]:
            neighbours[other].add(member)
    branch_of: dict[Member, Member] = {}
    for first in (member for member in inside if member not in branch_of):
        reached = {first}
        while reached:
            branch_of |= dict.fromkeys(reached, first)
            reached = {n for member in reached for n in neighbours[member] if n not in branch_of}
    branches: dict[Member, list[Member]] = defaultdict(list)
    for member in inside:
        branches[branch_of[member]].append(member)
    boxes = branches.values() if len(branches) <= _MOST_BRANCHES else [inside]
    return Cluster(
        cluster.name, [*map(_boxed, boxes), *(m for m in cluster.members if m in outside)]
    )


def in_stages_around(cluster: Cluster, nodes: set[Value]) -> Cluster:
    """The same, with a box for each stretch before, between and after `nodes`."""
    around = {box for box in cluster.all_below() if not nodes.isdisjoint(box.nodes())}
    cluster = unframed(cluster, around)
    depth = _depths(cluster.uses())
    kept = [member for member in cluster.members if member in nodes]
    levels = sorted({depth[member] for member in kept})
    stages: list[list[Member]] = [[] for _ in range(len(levels) + 1)]
    for member in (member for member in cluster.members if member not in nodes):
        stages[bisect_left(levels, depth[member])].append(member)
    members: list[Member] = []
    for stage, level in zip(stages, [*levels, None], strict=True):
        members += [_boxed(stage)] if stage else []
        members += [member for member in kept if depth[member] == level]
    return Cluster(cluster.name, members)


def _depths(uses: dict[Member, set[Member]]) -> dict[Member, int]:
    depth: dict[Member, int] = {}
    for member, used in uses.items():
        depth[member] = 1 + max((depth[other] for other in used), default=0)
    return depth


def _boxed(members: Sequence[Member]) -> Member:
    """Under the names of its first few ops or groups."""
    if len(members) == 1:
        return members[0]
    names = (
        m.kind if isinstance(m, Cluster) else m.operation and m.operation.symbol for m in members
    )
    kinds = [clean(name, 18) if name != "·" else "×" for name in dict.fromkeys(names)]
    return Cluster("  ".join(kinds[:3] + ["…"] * (len(kinds) > 3)), members)
