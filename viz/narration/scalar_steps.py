"""Tells a Record as a sequence of frames, each with a sentence and its arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import isfinite

from autograd_core import Value

from .. import palette
from ..graph import formulas
from ..graph.array_formulas import meanings
from ..graph.record import Flow, Record
from ..text import digits
from ..text.blocks import Block, Equation, Frame, Matrix, Paragraph, equation
from ..text.notation import (
    DOTS,
    Digits,
    Line,
    Math,
    elided,
    factor,
    joined,
    maths,
    sentence,
    sum_of,
)

_TIMES, _PLUS = maths("×"), maths("+")
SUBSCRIPT_NOTE = "A subscript picks one operand: it is the slope along that edge alone."

FORWARD, BACKWARD, RESULT = "Forward pass", "Backward pass", "Result"


def second_phase(record: Record) -> str:
    return BACKWARD if record.wrt is None else "Tangents"


def narrate(record: Record) -> list[Frame]:
    """Every step, whatever group it is in."""
    leaves = [node for node in record.nodes if node.op is None]
    given = [maths("@ = @", record.names[n], record.shown(n)) for n in leaves]
    frames = [Frame(FORWARD, [*listed(given, palette.VALUE), *changed_since(record)])]
    frames += [*(computing(record, node) for node in record.nodes if node.op), seeding(record)]
    for flow in record.flows:
        frames += passing(record, flow)
        if flow.turn == len(record.arriving[flow.taker]) > 1:
            frames.append(Frame(second_phase(record), gathering(record, flow.taker)))
    leaves = [node for node in leaves if node in record.wanted]
    wanted = (leaves or record.nodes[:1]) if record.wrt is None else record.nodes[-1:]
    found = [
        maths("@ = @", record.derivative_name(n), record.number(record.derivatives[n]))
        for n in wanted
    ]
    return [*frames, Frame(RESULT, listed(found, palette.GRADIENT))]


def computing(record: Record, node: Value) -> Frame:
    written = formulas.formula(record, node), formulas.formula_in_numbers(record, node)
    line = equation(record.names[node], *written, record.shown(node).coloured(palette.VALUE))
    cue = sentence("Compute ", record.names[node], ".")
    return Frame(FORWARD, [line], cue, node, when=record.index[node])


def passing(record: Record, flow: Flow) -> list[Frame]:
    """The chain rule on one edge. Of those from beyond `depth`, only the last is told."""
    if flow.giver not in record.index and flow is not record.arriving[flow.taker][-1]:
        return []
    if (flow.edge, "step") not in record.written:  # each view that shows the edge tells it
        record.written[flow.edge, "step"] = _chain_rule(record, flow)
    blocks = record.written[flow.edge, "step"]
    return [Frame(second_phase(record), blocks, "", flow.taker, [flow], record.when(flow))]


def changed_since(record: Record) -> list[Block]:
    """A picture or a step shows the pass as it ran, which may no longer be what the leaves hold."""
    changed = [n for n in record.nodes if not n.operation and n.data != record.value(n)]
    if not changed:
        return []
    names = joined(", ", [record.names[thing] for thing in record.arrays.among(changed)], 4)
    remedy = " changed after this pass. To see the new numbers, call rerun() on the output."
    return [Paragraph(sentence("The .data of ", names, remedy))]


def closing(record: Record) -> str:
    is_reverse = record.wrt is None
    return "The gradient is complete." if is_reverse else "The derivative has reached the output."


def listed(facts: Sequence[Math], colour: str) -> list[Block]:
    parts = [maths("@,  ", fact).coloured(colour) for fact in facts[:-1]]
    return [Equation([*parts, facts[-1].coloured(colour)])] if facts else []


def seeding(record: Record) -> Frame:
    seed = record.output if record.wrt is None else record.wrt
    name, rule = record.names[seed], "upstream × local = contribution"
    if record.wrt is not None:
        rule = "incoming × local = contribution, and what does not depend on it has tangent 0"
    reason = f", which changes exactly as fast as itself. On each edge, {rule}."
    blocks: list[Block] = [
        Paragraph(sentence("Start at ", name, reason)),
        equation(record.derivative_name(seed), record.number(1).coloured(palette.GRADIENT)),
    ]
    return Frame(second_phase(record), blocks, "", seed, when=len(record.nodes))


def _product(record: Record, flow: Flow) -> list[Math]:
    known = record.derivative_name(flow.giver).coloured(palette.GRADIENT)
    return [known, _TIMES, record.local_name(flow).coloured(palette.LOCAL)]


def _times(upstream: float, local: float, shown: Digits) -> list[Math]:
    known = factor(upstream, shown).coloured(palette.GRADIENT)
    return [known, _TIMES, factor(local, shown).coloured(palette.LOCAL)]


def product_in_numbers(record: Record, upstream: float, local: float, result: float) -> list[Math]:
    return _times(upstream, local, digits.for_products([(upstream, local)], result, record.digits))


def kink_note(record: Record, node: Value) -> Math:
    return sentence(
        "On paper, ",
        record.names[node],
        " sits exactly on a kink. In floating point it is off by a rounding error, so backward() "
        "finds another slope there.",
    )


def _chain_rule(record: Record, flow: Flow) -> list[Block]:
    step, arriving = flow.step, record.arriving[flow.taker]
    giver, taker = record.names[flow.giver], record.names[flow.taker]
    source = formulas.formula(record, step.node)
    assert source
    if record.wrt is None:
        said: list[Line] = ["From ", maths("@ = @", giver, source), " back to ", taker]
        if record.arrays.has_array_ops and step.node not in record.arrays.node_at:
            said += meanings(record, step.node.inputs)
    else:
        said = ["From ", giver, " on to ", maths("@ = @", taker, source)]
    said.append(f": contribution {flow.turn} of {len(arriving)}." if len(arriving) > 1 else ".")
    if flow is record.first_with_subscript:
        said += " ", SUBSCRIPT_NOTE
    if step.node in record.tipped:
        said += " ", kink_note(record, step.node)
    if not isfinite(step.local):
        said.append(" The slope does not exist here, so nothing that depends on it does.")

    formula, test = formulas.slope(record, flow)
    local = equation(
        record.local_name(flow).coloured(palette.LOCAL),
        formula,
        formulas.slope_in_numbers(record, flow),
        record.number(step.local).coloured(palette.LOCAL),
        note=sentence("local, as ", test) if test else "local",
    )
    whole, note = record.derivative_name(flow.taker).coloured(palette.GRADIENT), "chain rule"
    if len(arriving) > 1:
        note = f"running total {record.number(step.total).text}"
    chained = equation(
        whole if len(arriving) == 1 else None,
        [*_product(record, flow)],
        [*product_in_numbers(record, step.upstream, step.local, step.contribution)],
        record.number(step.contribution).coloured(palette.GRADIENT),
        note=note,
    )
    return [Paragraph(sentence(*said)), local, chained]


def gathering(record: Record, node: Value, briefly: bool = False) -> list[Block]:
    """A node's derivative as the sum over the edges that bring it."""
    name, arriving = record.names[node], record.terms(node)
    whole = record.derivative_name(node).coloured(palette.GRADIENT)
    total = record.number(record.derivatives[node]).coloured(palette.GRADIENT)
    if not arriving:
        return [equation(whole, total)]

    def added(write: Callable[[Flow], list[Math]]) -> list[Math | Matrix]:
        kept = elided(range(len(arriving)), 3 if briefly else 4, -1)
        terms = ([DOTS] if i < 0 else write(arriving[i]) for i in kept)
        return [*[part for term in terms for part in (_PLUS, *term)][1:]]

    if len(arriving) == 1:
        said = sentence(name, " is used once, so its gradient is one product.")
    elif record.wrt is None:
        said = sentence(name, f" is used in {len(arriving)} places, so its gradient is a sum.")
    else:
        edges = f" along {len(arriving)} edges, so they add up."
        said = sentence("The change reaches ", name, edges)
    pairs = [(flow.step.upstream, flow.step.local) for flow in arriving]
    shown = digits.if_any(pairs, record.derivatives[node], record.digits)
    shown = None if briefly and len(arriving) > 2 else shown  # one line is enough for a slide
    in_symbols, in_numbers = added(lambda flow: _product(record, flow)), None
    if shown:
        in_numbers = added(lambda flow: _times(flow.step.upstream, flow.step.local, shown))
    contributions = added_up(record, node, 4 if briefly else 8)
    return [Paragraph(said), equation(whole, in_symbols, in_numbers, contributions, total)]


def added_up(record: Record, node: Value, most: int = 8) -> Math | None:
    """The contributions to a node's derivative, as in 2 + 3."""
    terms = [flow.step.contribution for flow in record.terms(node)]
    shown = digits.if_any([[term] for term in terms], record.derivatives[node], record.digits)
    return sum_of(terms, shown, most) if shown else None
