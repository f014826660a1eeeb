"""What the player shows on a click, and asks in practice mode. All of it is worked out here."""

from __future__ import annotations

from collections.abc import Sequence
from math import isfinite
from typing import Any, NamedTuple

from autograd_core import Value

from . import palette
from .blocks import Block, Heading, Paragraph, equation
from .mistakes import KINDS, general_hint, slips, tolerance
from .narration import Frame
from .notation import Math, factor, maths, sum_of
from .record import Record

_MOST_PATHS, _MOST_STOPS, _MOST_HINTS = 4, 9, 12


class _Way(NamedTuple):
    """A path to the output, of which just the start is kept, so that the page grows linearly."""

    stops: tuple[str, ...]
    factors: tuple[str, ...]
    product: float


def path_cards(record: Record) -> list[list[Block]]:
    """For each node: how many paths lead to the output, the first few, and their sum."""
    output = record.names[record.output].text
    ways = {record.output: [_Way((output,), (), 1.0)]}
    counts: dict[Value, int] = {record.output: 1}
    sums: dict[Value, float] = {record.output: 1.0}
    for step in record.backward:
        counts[step.input] = counts.get(step.input, 0) + counts[step.node]
        sums[step.input] = step.total
        name = record.names[step.input].text if step.input in record.names else "…"
        local = factor(step.local, record.digits).text
        longer = [
            _Way(
                (name, *w.stops)[:_MOST_STOPS],
                (local, *w.factors)[:_MOST_STOPS],
                step.local * w.product,
            )
            for w in ways[step.node]
        ]
        ways[step.input] = (longer + ways.get(step.input, []))[:_MOST_PATHS]

    cards = []
    for node in record.nodes:
        count, name = counts[node], record.names[node].text
        many = (
            f"{count:,}"
            if count < 10**12
            else f"about 10^{int((count.bit_length() - 1) * 0.30103)}"
        )
        card: list[Block] = [Heading(f"{many} path{'s' * (count > 1)} from {name} to {output}", 3)]
        for stops, factors, product in ways[node] if node is not record.output else ():
            cut = stops[-1] != output
            route = " → ".join([*stops[:-1], "…", output] if cut else stops)
            terms = Math(" × ".join([*factors[:-1], "…"] if cut else factors), "", palette.LOCAL)
            card += [Paragraph(route), equation(terms, record.number(product))]
        products = sum_of([way.product for way in ways[node]], record.digits)
        products = maths("@ + …", products) if count > _MOST_PATHS else products
        whole = maths("∂@/∂@", record.names[record.output], record.names[node])
        total = record.number(sums[node]).coloured(palette.GRADIENT)
        card += [Paragraph("The sum over all paths:"), equation(whole, products, total)]
        cards.append(card)
    return cards


def questions(record: Record, frames: Sequence[Frame]) -> dict[int, dict[str, Any]]:
    """By frame, the derivative that it completes: the right answer first, then the likely slips."""
    asked = {}
    for index, frame in enumerate(frames):
        if len(frame.flows) != 1 or frame.flows[0] is not record.arriving[frame.flows[0].taker][-1]:
            continue
        node = frame.flows[0].taker
        exact, terms = record.derivatives[node], record.terms(node)
        if not isfinite(exact):
            continue
        found = [] if record.wrt is not None else slips(record, [(f, *f.step[2:4]) for f in terms])
        likeliest = sorted(found, key=lambda slip: KINDS.index(slip.kind))[:_MOST_HINTS]
        answers = [(exact, ""), *((exact + slip.change, slip.hint) for slip in likeliest)]
        asked[index] = {
            "ask": record.derivative_name(node).text,
            "node": record.index[node],
            "answers": [
                (n, float(f"{tolerance(n):.6g}"), hint) for n, hint in answers if isfinite(n)
            ],
            "otherwise": general_hint(record, terms),
        }
    return asked
