"""What the player shows for a clicked node: its paths to the output."""

from __future__ import annotations

from heapq import nlargest
from math import log10
from typing import NamedTuple

from autograd_core import Value

from .. import palette
from ..canvas.story import Card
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


def path_cards(record: Record) -> list[Card]:
    """For each node: how many paths lead to the output, the largest few, and their sum."""
    ways = {record.output: [_Way((record.names[record.output].text,), (), 1.0)]}
    counts, sums = {record.output: 1}, {record.output: 1.0}
    for step in record.backward:
        counts[step.input] = counts.get(step.input, 0) + counts[step.node]
        sums[step.input] = step.total
        name = record.names[step.input].text if step.input in record.names else "…"
        longer = [
            _Way(
                (name, *stops)[:_MOST_STOPS],
                (step.local, *factors)[:_MOST_STOPS],
                step.local * product,
            )
            for stops, factors, product in ways[step.node]
        ]
        found = ways[step.input] = longer + ways.get(step.input, [])
        if len(found) > _MOST_PATHS:
            ways[step.input] = nlargest(_MOST_PATHS, found, lambda way: abs(way.product))
    return [
        Card(
            _card(record, node, ways[node], counts[node], sums[node]),
            [record.index[user] for user in record.users[node]],
        )
        for node in record.nodes
    ]


def _card(record: Record, node: Value, ways: list[_Way], count: int, total: float) -> list[Block]:
    name, output = record.names[node], record.names[record.output]
    many = f"{count:,}" if count < 10**12 else f"about 10^{int(log10(count))}"
    card: list[Block] = [
        Heading(f"{many} path{'s' * (count > 1)} from {name.text} to {output.text}", 3)
    ]
    for stops, factors, product in ways if node is not record.output else ():
        is_cut = stops[-1] != output.text
        route = " → ".join([*stops[:-1], "…", output.text] if is_cut else stops)
        shown = record.digits if is_cut else digits.for_products([factors], product, record.digits)
        texts = [factor(local, shown).text for local in factors]
        terms = Math(" × ".join([*texts[:-1], "…"] if is_cut else texts), "", palette.LOCAL)
        card += [Paragraph(route), equation(terms, record.number(product))]
    products = [way.product for way in ways]
    if count > _MOST_PATHS:
        terms = maths("@ + …", sum_of(products, record.digits))
    else:
        terms = sum_of(products, digits.for_sum(products, total, record.digits))
    whole = record.number(total).coloured(palette.GRADIENT)
    return [
        *card,
        Paragraph("The sum over all paths:"),
        equation(derivative(output, name), terms, whole),
    ]
