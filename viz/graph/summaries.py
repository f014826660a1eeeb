"""Boxes of our own, for a graph that is too large to show even with all its groups closed."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from autograd_core import Value

from ..text.notation import clean
from .clusters import Cluster, Member


def with_runs_merged(cluster: Cluster) -> Cluster | None:
    """The same, but with one box for the middle of its longest run of like groups."""
    counts = Counter(part.kind for part in cluster.parts())
    if not counts or max(counts.values()) < 4:
        return None
    run = [part for part in cluster.parts() if part.kind == counts.most_common(1)[0][0]]
    start, stop = cluster.members.index(run[1]), cluster.members.index(run[-1])
    (noun, _, first), last = run[1].title.rpartition(" "), run[-2].title.rpartition(" ")[2]
    middle = Cluster(f"{noun}s " * bool(noun) + f"{first}–{last}", cluster.members[start:stop])
    middle.key = f"{run[1].key}-{run[-2].key}"
    whole = Cluster(cluster.name, [*cluster.members[:start], middle, *cluster.members[stop:]])
    whole.title = cluster.title
    return whole


def in_stages(cluster: Cluster, count: int, left_out: int) -> Cluster:
    """The same, cut by depth into `count` boxes. Up to `left_out` last members stay outside."""
    depth = _depths(cluster)
    sizes, deepest, outside = Counter(depth.values()), max(depth.values()), 0
    while deepest > 1 and (outside := outside + sizes[deepest]) <= left_out:
        deepest -= 1
    stages: list[list[Member]] = [[] for _ in range(count)]
    for member in (member for member in cluster.members if depth[member] <= deepest):
        stages[(depth[member] - 1) * count // deepest].append(member)
    boxes = [Cluster(_summary(members), members) for members in stages if members]
    return Cluster(cluster.name, [*boxes, *(m for m in cluster.members if depth[m] > deepest)])


def in_stages_around(cluster: Cluster, nodes: set[Value]) -> Cluster:
    """The same, with a box for each stretch before, between and after `nodes`."""
    depth = _depths(cluster)
    kept = [m for m in cluster.members if nodes.intersection(Cluster("", [m]).nodes())]
    levels = sorted({depth[member] for member in kept})
    stages: list[list[Member]] = [[] for _ in range(len(levels) + 1)]
    for member in (member for member in cluster.members if member not in kept):
        stages[bisect_left(levels, depth[member])].append(member)
    members: list[Member] = []
    for stage, level in zip(stages, [*levels, None], strict=True):
        members += [Cluster(_summary(stage), stage)] if len(stage) > 1 else stage
        members += [member for member in kept if depth[member] == level]
    return Cluster(cluster.name, members)


def _depths(cluster: Cluster) -> dict[Member, int]:
    uses, depth = cluster.uses(), dict[Member, int]()
    for member in cluster.members:
        depth[member] = 1 + max((depth[other] for other in uses[member]), default=0)
    return depth


def _summary(members: Sequence[Member]) -> str:
    names = (
        m.name if isinstance(m, Cluster) else m.operation and m.operation.symbol for m in members
    )
    kinds = [
        clean(name, 12).replace("·", "×") if len(str(name)) == 1 else clean(name, 12)
        for name in dict.fromkeys(names)
    ]
    return "  ".join(kinds[:3] + ["…"] * (len(kinds) > 3))
