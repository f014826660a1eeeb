"""Boxes of our own, for a graph that is too large to show even with all its groups closed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import Any

from autograd_core import Value

from ..text.notation import clean
from ..text.tree import CALL
from .array_formulas import LONGEST_FORMULA, formula_through
from .arrays import nodes_of
from .clusters import Cluster, Member, users_from
from .record import Record


def with_runs_merged(cluster: Cluster, opened: Collection[Cluster] = ()) -> Cluster | None:
    """Return the same, but with one box for the middle of its longest run of like groups.

    If some of them are `opened`, there is a box for each stretch between those.
    """
    counts = Counter(part.kind for part in cluster.parts() if not part.is_array_op)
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
    """Put them in a box with a name such as "samples 2–7"."""
    first, last = members[0], members[-1]
    assert isinstance(first, Cluster) and isinstance(last, Cluster)
    (noun, _, start), stop = first.title.rpartition(" "), last.title.rpartition(" ")[2]
    box = Cluster(f"{noun}s {start}–{stop}" if noun else f"{start}–{stop}", members)
    box.key = f"{first.key}-{last.key}"
    return box


def as_formulas(record: Record, scope: Cluster, opened: Collection[Cluster]) -> Cluster:
    """Write each unnamed result that has one use into that use's formula, while it stays short."""
    whole = Cluster(scope.name, list(_members(scope, opened)))
    users = users_from(uses := whole.uses())
    place = {member: i for i, member in enumerate(whole.members)}
    boxes: dict[Member, Cluster] = {}  # by the last member of each
    for member in whole.members:
        box = boxes[member] = Cluster("", [member])
        for other in sorted(uses[member] if _has_formula(member) else (), key=place.__getitem__):
            is_spare = len(users[other]) == 1 and not _is_named(record, other)
            if is_spare and _has_formula(other) and not _is_a_layer(boxes[other]):
                members = boxes[other].members + box.members
                larger = Cluster("", sorted(members, key=place.__getitem__))
                larger.written = formula_through(record, _result(member), set(larger.nodes()))
                if len(larger.written.text) <= LONGEST_FORMULA:
                    box = boxes[member] = larger
                    box.is_formula, box.key = True, f"to-{record.index[box.nodes()[-1]]}"
                    box.title = record.names[_result(member)].text
                    del boxes[other]
    summary = Cluster(scope.name, [box if box.is_formula else last for last, box in boxes.items()])
    summary.is_formula = True
    return summary


def _has_formula(member: Member) -> bool:
    return isinstance(member, Value) or bool(member.array_nodes)


def _is_a_layer(box: Cluster) -> bool:
    """A function of a matrix product, such as σ(W x + b), is a unit that readers know."""
    forms = [node.op.form for node in box.all_array_nodes()]
    return bool(box.written and box.written.form == CALL and "product" in forms)


def summaries(record: Record, scope: Cluster, opened: Collection[Cluster]) -> Iterator[Cluster]:
    """Keep ever fewer members in sight. A focus stays longest, and then what the user named."""
    whole = Cluster(scope.name, list(_members(scope, opened)))
    users = users_from(uses := whole.uses())
    holder = {n: m for m in whole.members for n in (m.nodes() if isinstance(m, Cluster) else [m])}
    lit = nodes_of(record.focus)
    focus = {holder[node] for node in record.in_sight if node in holder}
    near = focus | {holder[user] for node in lit for user in record.users[node] if user in holder}
    depth: dict[Member, int] = {}
    for member, used in uses.items():
        depth[member] = 1 + max((depth[other] for other in used), default=0)
    named = [member for member in whole.members[:-1] if _is_named(record, member)]
    forks = [member for member in whole.members if len(users[member]) > 1]
    choices: list[tuple[Collection[Member], Collection[Member]]] = []
    ends = list(dict.fromkeys([*named, *forks]))
    while len(ends) > 1:
        choices.append((ends, near))
        ends = named if len(named) < len(ends) else ends[1::2]
        named = ends
    for count in () if near else (5, 3, 1):
        last = sorted(whole.members, key=depth.__getitem__)[-count:]
        choices.append(([other for member in last for other in uses[member]], last))
    for kept, alone in (*choices, ((), near), ((), focus), ((), ())):
        yield _gathered(record, whole, users, kept, alone)


def _members(scope: Cluster, opened: Collection[Cluster]) -> Iterator[Member]:
    for member in scope.members:
        if isinstance(member, Cluster) and member in opened:
            yield from _members(member, opened)
        else:
            yield member


def _result(member: Member) -> Any:
    if isinstance(member, Cluster) and member.array_nodes:
        return member.array_nodes[-1].result
    return member


def _is_named(record: Record, member: Member) -> bool:
    result = _result(member)
    return result not in record.unnamed or not {*nodes_of(result)}.isdisjoint(record.in_sight)


def _gathered(
    record: Record,
    whole: Cluster,
    users: dict[Member, list[Member]],
    ends: Collection[Member],
    alone: Collection[Member],
) -> Cluster:
    """Box together the members that lead first to the same kept ones, which makes no circle.

    One of the `ends` is in the box of those that lead only to it. One that is `alone` is in none.
    """
    kept = {*ends, *alone}
    leads_to: dict[Member, frozenset[Member]] = {}
    boxes: dict[object, list[Member]] = defaultdict(list)
    for member in reversed(whole.members):
        later = (leads_to[user] for user in users[member])
        leads_to[member] = frozenset([member]) if member in kept else frozenset().union(*later)
        boxes[member if member in alone else leads_to[member]].append(member)
    summary = Cluster(whole.name, [_boxed(record, own[::-1]) for own in reversed(boxes.values())])
    summary.sort()
    return summary


def _boxed(record: Record, members: Sequence[Member]) -> Member:
    """Head the box with its result if the user named that, or else with its first ops."""
    if len(members) == 1:
        return members[0]
    names = dict.fromkeys(map(_kind, members))
    box = Cluster("  ".join([*names][:3] + (["…"] if len(names) > 3 else [])), members)
    result = _result(members[-1])
    if result in record.names and result not in record.unnamed:
        box.written = record.names[result]
    return box


def _kind(member: Member) -> str:
    if isinstance(member, Value):
        sign = member.operation.symbol if member.operation else ""
    elif member.is_array_op:
        node = member.array_nodes[0]
        sign = node.settings.get("op", node.op).symbol
    else:
        sign = member.kind
    return "×" if sign == "·" else clean(sign, 18)
