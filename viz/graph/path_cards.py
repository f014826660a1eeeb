"""What the player shows for a clicked node: its paths to the output."""

from __future__ import annotations

from typing import NamedTuple

from autograd_core import Value

from .. import palette
from ..text import digits
from ..text.blocks import Block, Heading, Paragraph, equation
from ..text.notation import Math, derivative, factor, maths, sum_of
from .record import Record

_MOST_PATHS, _MOST_STOPS = 4, 9


class _Way(NamedTuple):
    """A path to the output, of which just the start is kept, so that the page grows linearly."""

    stops: tuple[str, ...]
    factors: tuple[float, ...]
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
        longer = [
            _Way(
                (name, *w.stops)[:_MOST_STOPS],
                (step.local, *w.factors)[:_MOST_STOPS],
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
            shown = record.digits if cut else digits.for_products([factors], product, record.digits)
            texts = [factor(local, shown).text for local in factors]
            terms = Math(" × ".join([*texts[:-1], "…"] if cut else texts), "", palette.LOCAL)
            card += [Paragraph(route), equation(terms, record.number(product))]
        found = [way.product for way in ways[node]]
        shown = (
            record.digits
            if count > _MOST_PATHS
            else digits.for_sum(found, sums[node], record.digits)
        )
        products = sum_of(found, shown)
        products = maths("@ + …", products) if count > _MOST_PATHS else products
        whole = derivative(record.names[record.output], record.names[node])
        total = record.number(sums[node]).coloured(palette.GRADIENT)
        card += [Paragraph("The sum over all paths:"), equation(whole, products, total)]
        cards.append(card)
    return cards
