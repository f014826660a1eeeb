"""Boxes of our own, for a graph that is too large to show even with all its groups closed."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence

from autograd_core import Value

from ..text.notation import clean
from .clusters import Cluster, Member

_MOST_BRANCHES = 7


def with_runs_merged(cluster: Cluster) -> Cluster | None:
    """The same, but with one box for the middle of its longest run of like groups."""
    counts = Counter(part.kind for part in cluster.parts())
    if not counts or max(counts.values()) < 4:
        return None
    [(kind, _)] = counts.most_common(1)
    run = [part for part in cluster.parts() if part.kind == kind]
    start, stop = cluster.members.index(run[1]), cluster.members.index(run[-1])
    (noun, _, first), last = run[1].title.rpartition(" "), run[-2].title.rpartition(" ")[2]
    middle = Cluster(f"{noun}s " * bool(noun) + f"{first}–{last}", cluster.members[start:stop])
    middle.key = f"{run[1].key}-{run[-2].key}"
    whole = Cluster(cluster.name, [*cluster.members[:start], middle, *cluster.members[stop:]])
    whole.title = cluster.title
    return whole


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
    cluster = Cluster(cluster.name, _hoisted(cluster, nodes))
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


def _hoisted(cluster: Cluster, nodes: set[Value]) -> list[Member]:
    """Its members, with no group round any of `nodes`."""
    members: list[Member] = []
    for member in cluster.members:
        if isinstance(member, Cluster) and not nodes.isdisjoint(member.nodes()):
            members += _hoisted(member, nodes)
        else:
            members.append(member)
    return members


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
