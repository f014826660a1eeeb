"""The fullest style: a box for each node with its formula, and each edge with its slope."""

from __future__ import annotations

from autograd_core import Array, Value

from .. import palette
from ..canvas.diagram import Box, Diagram
from ..canvas.wiring import Cell, Look, Span, Wire
from ..graph import formulas
from ..graph.array_formulas import formula_of
from ..graph.arrays import Quantity, behind, nodes_of
from ..graph.record import Flow, Record
from ..narration.matrices import grid_of, shape_note
from ..narration.scalar_steps import added_up
from ..text.notation import bold, joined, sentence
from ..text.tree import as_math
from .annotations import Annotations


def heading(record: Record, node: Value) -> Cell:
    name, formula = bold(record.names[node]), formulas.formula(record, node)
    return [Span(sentence(name, " = ", formula) if formula else name)]


def box(shown: Annotations, node: Value) -> Box:
    record = shown.record
    is_a_sum = len(record.arriving[node]) > 1 and shown.stored is None
    terms = added_up(record, node, most=4) if is_a_sum else None
    lead = sentence(shown.gradient_name(node), " = ")
    summed = sentence(terms, " = ") if terms else ""
    derivative = shown.derivative(node, record.digits, lead, summed)
    rows = [heading(record, node), shown.value(node, record.digits), derivative, shown.note(node)]
    look = Look(fill=palette.FILLS[record.kind(node)], dashed=record.is_cut_off(node))
    tags = {**shown.tags_of(node), "lit": shown.lit_in(node)}
    looks = [look, *shown.marks_on(node)]
    return Box([[cell] for cell in rows if cell], looks, tags, shown.spots_of(node))


def slope(shown: Annotations, flow: Flow) -> Cell:
    """∂e/∂c = d = 2."""
    if not shown.slopes or flow.step.input not in shown.record.wanted:
        return []
    record = shown.record
    formula, test = formulas.slope(record, flow)
    middle = [formula] if formula and len(formula.text) <= 32 else []
    line = joined(" = ", [record.local_name(flow), *middle, record.number(flow.step.local)])
    return shown.local(flow, sentence(line, " as ", test) if test else line, briefly=False)


def as_boxes(shown: Annotations, direction: str = "LR") -> Diagram:
    """Give every node a box, whatever group it is in. An array op has one for its result."""
    record, wires = shown.record, []
    if record.arrays.has_array_ops or not record.size.fits:
        return _with_arrays(shown, direction)
    for flow in record.edges:
        source, target = record.index[flow.step.input], record.index[flow.step.node]
        looks, name = shown.wire_looks([flow.edge]), record.names[flow.step.input]
        label, lit = slope(shown, flow), shown.lit_in(flow.edge)
        wires.append(Wire(source, target, label, looks, 0, None, name, [source], lit))
    return Diagram([box(shown, node) for node in record.nodes], wires, direction)


def _with_arrays(shown: Annotations, direction: str) -> Diagram:
    record = shown.record
    arrays, places, wires = record.arrays, dict[Quantity, int](), dict[tuple[int, int], None]()
    for node in record.nodes:
        made = arrays.node_at.get(node)
        thing = made.result if made else arrays.holder.get(node, node)
        if thing in places or not node.operation:
            continue
        operands = [b for o in made.operands for b in behind(o)] if made else [*node.inputs]
        sources: list[Quantity] = [o for o in operands if isinstance(o, Array) and not o.values()]
        sources += arrays.among(
            own for operand in operands for own in nodes_of(operand) if own in record.index
        )
        for source in sources:
            places.setdefault(source, len(places))
        places[thing] = len(places)
        wires |= {(places[source], places[thing]): None for source in sources}
    names = [record.names[thing] for thing in places]
    return Diagram(
        [_array_box(shown, thing) for thing in places],
        [Wire(source, target, [], [Look()], name=names[source]) for source, target in wires],
        direction,
    )


def _array_box(shown: Annotations, thing: Quantity) -> Box:
    record, made = shown.record, shown.record.arrays.made_by.get(thing)
    name = bold(record.names[thing])
    title = sentence(name, " = ", formula_of(record, thing)) if made else name
    if isinstance(thing, Value):
        own = box(shown, thing)
        return own._replace(rows=[[[Span(title)]], *own.rows[1:]]) if made else own
    rows = [[[Span(title)]], [[Span(f"shape {shape_note(thing.shape)}", palette.MUTED)]]]
    sides = [(record.value, palette.VALUE), (shown.gradient, palette.GRADIENT)]
    for number_at, colour in sides if any(map(shown.has_gradient, thing.values())) else sides[:1]:
        grid = grid_of(thing.shape, 4, as_row=True)
        for i, positions in enumerate(grid):
            lines = (
                at if isinstance(at, str) else record.number(number_at(thing.entries[at]))
                for at in positions
            )
            # The brackets nest, as where NumPy prints a matrix.
            opening = "[[" if thing.ndim == 2 and i == 0 else "["
            closing = "]]" if thing.ndim == 2 and i == len(grid) - 1 else "]"
            row = sentence(opening, joined(", ", list(map(as_math, lines))), closing)
            rows.append([[Span(row, colour, colour == palette.GRADIENT)]])
    return Box(rows, [Look(fill=palette.FILLS.get(record.kind(thing), palette.PAPER))])
