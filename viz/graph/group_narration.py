"""Tells a View for a room: a closed group is one step forward and one step back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from autograd_core import Value

from .. import palette
from ..text import digits
from ..text.blocks import EQUALS, Block, Equation, Frame, Paragraph, equation
from ..text.notation import DOTS, Math, elided, maths, sum_of
from . import narration
from .clusters import Cluster
from .narration import FORWARD, RESULT, listed, second_phase
from .record import Flow, Record
from .view import View

_MOST_LISTED = 5


def narrate_view(view: View) -> list[Frame]:
    record = view.record
    if view.scope.title:
        given = sorted(view.item_of.keys() - view.inside, key=record.index.__getitem__)
        return _within_a_group(view, given)
    given = [node for node in record.nodes if node not in view.inside]
    leaving = (
        (given or record.nodes[:1]) if record.wrt is None else (view.results or record.nodes[-1:])
    )
    if len(leaving) > _MOST_LISTED + 1:  # not all can be listed, and the weights matter most
        weights = [node for node in leaving if node.parameter]
        rest = [node for node in leaving if not node.parameter]
        leaving = weights if len(weights) > _MOST_LISTED + 1 else weights + rest
    last = None if record.wrt is None else leaving  # a window must end at the output
    return [
        Frame(FORWARD, _values(record, given), "Start from the given numbers.", when=-1),
        *_forward(view),
        narration.seeding(record),
        *_second_pass(view, record.flows),
        Frame(RESULT, _derivatives(record, leaving), narration.closing(record), last, when=10**9),
    ]


def _within_a_group(view: View, given: list[Value]) -> list[Frame]:
    record, title = view.record, view.scope.title
    flows = sorted((f for node in view.inside for f in record.flows_at[node]), key=record.when)
    reached = view.results if record.wrt is None else given
    entering = _derivatives(record, reached, flows)
    start = record.index[view.scope.nodes()[0]]
    turn = record.when(flows[0]) if flows else len(record.nodes)
    return [
        Frame(
            FORWARD,
            _values(record, given),
            f"Inside {title}, start from what it is given.",
            when=start,
        ),
        *_forward(view),
        Frame(
            second_phase(record), entering, f"This much has reached {title}.", reached, when=turn
        ),
        *_second_pass(view, flows),
    ]


def _forward(view: View) -> Iterator[Frame]:
    for item, made in groupby(view.scope.nodes(), view.item_of.__getitem__):
        if isinstance(item, Cluster):
            values, when = _values(view.record, view.outputs[item]), view.record.index[next(made)]
            yield Frame(FORWARD, values, f"Compute {item.title}.", item, when=when)
        else:
            yield narration.computing(view.record, next(made))


def _second_pass(view: View, flows: list[Flow]) -> Iterator[Frame]:
    for giver, group in groupby(flows, lambda flow: view.item_of.get(flow.step.node)):
        own = list(group)
        if isinstance(giver, Cluster):
            yield _over(view, giver, own)
        for flow in own:
            if not isinstance(giver, Cluster):
                yield from narration.passing(view.record, flow)
            if flow.turn == len(view.record.arriving[flow.taker]) > 1:
                holder = view.item_of.get(flow.taker)
                if holder is not None and view.nodes_of(holder) == [flow.taker]:
                    yield from _gathered(view, flow.taker)


def _values(record: Record, nodes: Sequence[Value]) -> list[Block]:
    kept = elided(list[Value | None](nodes), 7, None)
    facts = [DOTS if n is None else maths("@ = @", record.names[n], record.shown(n)) for n in kept]
    return listed(facts, palette.VALUE)


def _derivatives(
    record: Record, nodes: Sequence[Value], to_come: Sequence[Flow] = ()
) -> list[Block]:
    """Each as it stands before the steps `to_come`."""
    facts, later = [], {flow.edge for flow in to_come}
    for node in elided(list[Value | None](nodes), _MOST_LISTED + 1, None):
        if node is None:
            facts.append(DOTS)
            continue
        so_far = [flow for flow in record.arriving[node] if flow.edge not in later]
        name, total = record.derivative_name(node), record.derivatives[node]
        if len(so_far) == len(record.arriving[node]):
            facts.append(maths("@ = @", name, record.number(total)))
        else:
            total = digits.without_residue([flow.step.contribution for flow in so_far])
            facts.append(maths("@ = @ + …", name, record.number(total)))
    return listed(facts, palette.GRADIENT)


def _over(view: View, box: Cluster, flows: list[Flow]) -> Frame:
    """All the chain-rule steps inside a closed group, as one."""
    record, when = view.record, view.record.when(flows[0])
    if record.wrt is not None:
        blocks = [Paragraph(f"On through {box.title}."), *_derivatives(record, view.outputs[box])]
        return Frame(second_phase(record), blocks, "", box, flows, when)
    handed: dict[Value, list[Flow]] = defaultdict(list)
    for flow in sorted(filter(view.crosses, flows), key=lambda flow: record.index[flow.taker]):
        handed[flow.taker].append(flow)
    outputs = view.outputs[box]
    upstream = record.derivatives[outputs[0]]
    is_one_gate = len(outputs) == 1 and len(handed) <= 2 and upstream != 0
    facts: list[Math] = []
    equations: list[Block] = []
    shares = {
        node: digits.without_residue([f.step.contribution for f in own])
        for node, own in handed.items()
    }
    if len(shares) > _MOST_LISTED:  # there is room for just a few, and zeros say least
        shares = dict(sorted(shares.items(), key=lambda pair: not pair[1]))
    for node in elided(list[Value | None](shares), _MOST_LISTED, None):
        if node is None:
            facts.append(DOTS)
            continue
        sign = "=" if len(handed[node]) == len(record.arriving[node]) else "gains"
        name, result = record.derivative_name(node), record.number(share := shares[node])
        if is_one_gate:
            product = narration.product_in_numbers(record, upstream, share / upstream, share)
            name, result = (part.coloured(palette.GRADIENT) for part in (name, result))
            equations.append(Equation([name, maths(sign), *product, EQUALS, result]))
        else:
            facts.append(maths(f"@ {sign} @", name, result))
    sentence = f"Back through {box.title}: {len(flows)} chain-rule steps as one"
    sentence += ", upstream × its own slope." if is_one_gate else "."
    told = equations or listed(facts, palette.GRADIENT)
    return Frame(second_phase(record), [Paragraph(sentence), *told], "", box, flows, when)


def _gathered(view: View, node: Value) -> list[Frame]:
    """The sum at a fork. A closed group's contributions count as one."""
    record, terms = view.record, view.record.terms(node)
    shares: dict[object, float] = defaultdict(float)
    for flow in terms:
        item = view.item_of.get(flow.step.node)
        shares[item if isinstance(item, Cluster) else flow.edge] += flow.step.contribution
    if len(shares) < 2:
        return []
    if not any(isinstance(key, Cluster) for key in shares):
        blocks = narration.gathering(record, node, briefly=True)
    else:
        total, parts = record.derivatives[node], list(shares.values())
        shown = digits.if_any([[part] for part in parts], total, record.digits)
        whole = record.derivative_name(node).coloured(palette.GRADIENT)
        sentence = f"{record.names[node].text} is used in {len(shares)} places, so they add up."
        result = record.number(total).coloured(palette.GRADIENT)
        blocks = [
            Paragraph(sentence),
            equation(whole, sum_of(parts, shown, 6) if shown else None, result),
        ]
    arriving = record.arriving[node]
    return [Frame(second_phase(record), blocks, "", node, arriving, record.when(arriving[-1]))]
