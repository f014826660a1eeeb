"""The scalar chain rule for one entry of an array, which is what proves a matrix rule."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from autograd_core import Value, edges_over, ops

from .. import palette
from ..graph import formulas
from ..graph.arrays import ArrayNode, nodes_of
from ..graph.record import Flow, Record
from ..text import digits
from ..text.notation import DOTS, Math, derivative, elided, factor, maths
from ..text.tree import PRODUCT, within

_LONGEST_FORMULA = 16
_LINEAR = ops.add, ops.sub, ops.neg, ops.total, ops.mul, ops.affine
_TIMES, _PLUS = maths("×"), maths("+")


class Product(NamedTuple):
    """A Product is one term of the sum: the gradient of a result, times its slope."""

    result: Value
    slope: float
    edge: Flow | None  # the entry's own edge, if that alone makes the slope


def products_in(record: Record, node: ArrayNode, entry: Value) -> list[Product]:
    """Find the slope of each of the op's results that the entry reaches."""
    results = set(nodes_of(node.result))
    known: dict[Value, dict[Value, Product]] = {}

    def onward(start: Value) -> dict[Value, Product]:
        if start in results:
            return {start: Product(start, 1.0, None)}
        if start not in known:
            found = known[start] = {}
            for flow in record.terms(start):
                if record.arrays.node_at.get(flow.giver) is not node:
                    continue
                for result, later, _ in onward(flow.giver).values():
                    is_alone = result not in found and later == 1
                    slope = flow.step.local * later + (
                        found[result].slope if result in found else 0
                    )
                    found[result] = Product(result, slope, flow if is_alone else None)
        return known[start]

    return list(onward(entry).values())


def all_products(record: Record, entry: Value) -> list[Product]:
    """List the terms of the entry's whole gradient."""
    if record.wrt is not None:  # a tangent comes from the node's own inputs
        return [Product(flow.giver, flow.step.local, flow) for flow in record.terms(entry)]
    products, seen = [], set()
    for flow in record.terms(entry):
        node = record.arrays.node_at.get(flow.giver)
        if node is None or node is record.arrays.node_at.get(entry):
            products.append(Product(flow.giver, flow.step.local, flow))
        elif node not in seen:
            seen.add(node)
            products += products_in(record, node, entry)
    return products


def partner(flow: Flow | None) -> Value | None:
    """Find what the edge's input was multiplied by, if that is its slope."""
    if flow is None or (node := flow.step.node).operation not in (ops.mul, ops.affine):
        return None
    slope = edges_over(node, node, node.operands)[flow.position][1]
    return slope if isinstance(slope, Value) else None


def values_in(product: Product) -> Sequence[Value]:
    """List the values that a term's slope is worked out from, where one edge makes it."""
    if (other := partner(product.edge)) is not None:
        return [other]
    if product.edge is None:
        return []
    giver, taker = product.edge.step.node, product.edge.step.input
    if giver.operation is ops.div and taker is not giver.operands[1]:
        return nodes_of(giver.operands[1])
    return [] if giver.operation in _LINEAR else giver.inputs


def _slope_name(record: Record, entry: Value, product: Product) -> Math:
    if (other := partner(product.edge)) in record.names:
        return record.names[other]
    edge = product.edge
    if edge and record.wrt is not None:
        return record.local_name(edge)
    if edge and edge.giver is product.result and not edge.giver.terms:
        formula, test = formulas.slope(record, edge)
        if formula and not test and len(formula.text) <= _LONGEST_FORMULA:
            return within(formula, PRODUCT)
    if product.result is record.output or product.result.op in ("add", "sub", "total"):
        return factor(product.slope, record.digits)  # its name would say no more, or be ambiguous
    return derivative(record.names[product.result], record.names[entry])


def written_sum(
    record: Record, entry: Value, products: Sequence[Product], total: float, most: int
) -> list[Any]:
    """Write the sum in symbols, then in numbers, and then its result. It shows `most` terms."""
    factors = [(record.derivatives[product.result], product.slope) for product in products]
    shown = digits.for_products(factors, total, record.digits)
    pairs = elided(list[tuple[float, float] | None](factors), most, None)
    telling = [p for p, pair in zip(products, factors, strict=True) if all(pair)]
    if len(products) > most and 0 < len(telling) < len(products):  # the dots take the zeros first
        products = [*telling, *(p for p in products if p not in telling)]
        pairs = [*[pair for pair in factors if all(pair)][: most - 1], None]

    def added(terms: Sequence[Sequence[Math]]) -> list[Math]:
        return [part for term in terms for part in (_PLUS, *term)][1:]

    def term(upstream: Math, local: Math) -> Sequence[Math]:
        return upstream.coloured(palette.GRADIENT), _TIMES, local.coloured(palette.LOCAL)

    named = products if len(products) < most else products[:1]
    in_symbols = [
        term(record.derivative_name(p.result), _slope_name(record, entry, p)) for p in named
    ]
    in_numbers = [
        (DOTS,) if pair is None else term(*(factor(number, shown) for number in pair))
        for pair in pairs
    ]
    return [
        added(in_symbols if named is products else [*in_symbols, (DOTS,)]),
        added(in_numbers),
        record.number(total).coloured(palette.GRADIENT),
    ]
