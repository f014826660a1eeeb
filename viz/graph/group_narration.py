"""Tells a View for a room: a closed group is one step forward and one step back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from autograd_core import Value

from .. import palette
from ..text import digits
from ..text.blocks import Block, Equation, Frame, Paragraph, equation
from ..text.notation import DOTS, Math, elided, factor, maths, sum_of
from . import narration
from .clusters import Cluster
from .narration import FORWARD, RESULT, listed, second_phase
from .record import Flow, Record
from .view import View

_MOST_LISTED = 5


def narrate_view(view: View) -> list[Frame]:
    record, scope = view.record, view.scope
    is_whole = len(view.inside) == sum(bool(node.op) for node in record.nodes) and not scope.title
    given = [
        node
        for node in record.nodes
        if node not in view.inside and (is_whole or node in view.item_of)
    ]
    start = (
        "Start from the given numbers."
        if is_whole
        else f"Inside {scope.title}, start from what it is given."
    )
    frames = [
        Frame(
            FORWARD,
            _values(record, given),
            start,
            when=-1 if is_whole else record.index[scope.nodes()[0]],
        )
    ]
    for item, made in groupby(scope.nodes(), view.item_of.__getitem__):
        when = record.index[next(made)]
        if isinstance(item, Cluster):
            frames.append(
                Frame(
                    FORWARD,
                    _values(record, view.outputs[item]),
                    f"Compute {item.title}.",
                    item,
                    when=when,
                )
            )
        elif isinstance(item, Value):
            frames.append(narration.computing(record, item))

    phase = second_phase(record)
    flows = [flow for flow in record.flows if is_whole or flow.step.node in view.inside]
    entering = view.results if record.wrt is None else given
    if is_whole:
        frames.append(narration.seeding(record))
    else:
        cue = f"This much has reached {scope.title}."
        when = record.when(flows[0]) if flows else len(record.nodes)
        frames.append(Frame(phase, _derivatives(record, entering, flows), cue, when=when))
    for giver, group in groupby(flows, lambda flow: view.item_of.get(flow.step.node)):
        own = list(group)
        if isinstance(giver, Cluster):
            frames.append(_over(view, giver, own))
        for flow in own:
            if not isinstance(giver, Cluster):
                frames += narration.passing(record, flow)
            is_last = flow is record.arriving[flow.taker][-1]
            holder = view.item_of.get(flow.taker)
            if is_last and holder is not None and view.nodes_of(holder) == [flow.taker]:
                frames += _gathered(view, flow.taker)

    leaving = (
        (given or record.nodes[:1]) if record.wrt is None else (view.results or record.nodes[-1:])
    )
    if is_whole:
        return [
            *frames,
            Frame(RESULT, _derivatives(record, leaving), narration.closing(record), when=10**9),
        ]
    return frames


def _values(record: Record, nodes: Sequence[Value]) -> list[Block]:
    facts = [maths("@ = @", record.names[node], record.shown(node)) for node in nodes]
    return listed(elided(facts, 7, DOTS), palette.VALUE)


def _derivatives(
    record: Record, nodes: Sequence[Value], to_come: Sequence[Flow] = ()
) -> list[Block]:
    """Each as it stands before the steps `to_come`."""
    facts, later = [], {flow.edge for flow in to_come}
    for node in nodes:
        so_far = [flow for flow in record.arriving[node] if flow.edge not in later]
        name, total = record.derivative_name(node), record.derivatives[node]
        if len(so_far) == len(record.arriving[node]):
            facts.append(maths("@ = @", name, record.number(total)))
        else:
            total = digits.without_residue([flow.step.contribution for flow in so_far])
            facts.append(maths("@ = @ + …", name, record.number(total)))
    return listed(elided(facts, _MOST_LISTED + 1, DOTS), palette.GRADIENT)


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
    for node, share in shares.items():
        own = handed[node]
        sign = "=" if len(own) == len(record.arriving[node]) else "gains"
        name, result = record.derivative_name(node), record.number(share)
        facts.append(maths(f"@ {sign} @", name, result))
        if is_one_gate:
            shown = digits.for_products([(upstream, share / upstream)], share, record.digits)
            product = [
                factor(upstream, shown).coloured(palette.GRADIENT),
                maths("×"),
                factor(share / upstream, shown).coloured(palette.LOCAL),
            ]
            equations.append(
                Equation(
                    [
                        name.coloured(palette.GRADIENT),
                        maths(sign),
                        *product,
                        maths("="),
                        result.coloured(palette.GRADIENT),
                    ]
                )
            )
    count = sum(flow.step.node in view.inside for flow in flows)
    sentence = f"Back through {box.title}: {count} chain-rule steps as one"
    sentence += ", upstream × its own slope." if is_one_gate else "."
    blocks = [
        Paragraph(sentence),
        *(equations or listed(elided(facts, _MOST_LISTED, DOTS), palette.GRADIENT)),
    ]
    return Frame(second_phase(record), blocks, "", box, flows, when)


def _gathered(view: View, node: Value) -> list[Frame]:
    """The sum at a fork. A closed group's contributions count as one."""
    record, terms = view.record, view.record.terms(node)
    shares: dict[object, float] = defaultdict(float)
    for flow in terms:
        item = view.item_of.get(flow.step.node)
        shares[item if isinstance(item, Cluster) else flow.edge] += flow.step.contribution
    if len(shares) < 2:
        return []
    blocks = narration.gathering(record, node, briefly=True)
    if any(isinstance(key, Cluster) for key in shares):
        total, parts = record.derivatives[node], list(shares.values())
        shown = digits.if_any([[part] for part in parts], total, record.digits)
        whole = record.derivative_name(node).coloured(palette.GRADIENT)
        blocks = [
            Paragraph(
                f"{record.names[node].text} is used in {len(shares)} places, so they add up."
            ),
            equation(
                whole,
                sum_of(parts, shown, 6) if shown else None,
                record.number(total).coloured(palette.GRADIENT),
            ),
        ]
    arriving = record.arriving[node]
    return [Frame(second_phase(record), blocks, "", node, arriving, record.when(arriving[-1]))]
