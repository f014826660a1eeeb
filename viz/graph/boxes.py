"""What the boxes and wires of a computation graph say."""

from __future__ import annotations

from math import isfinite

from autograd_core import Value

from .. import palette
from ..canvas.diagram import Box, Cell, Diagram, Look, Span, Wire
from ..canvas.scene import ALWAYS
from . import formulas
from .narration import added_up
from .record import Flow, Record


def _heading(record: Record, node: Value, brief: bool) -> Cell:
    name, formula = record.names[node].text, formulas.formula(record, node)
    rest = f" = {formula.text}" if formula else ""
    for sign in "=·+−" * brief:
        rest = rest.replace(f" {sign} ", sign)
    return [Span(name + rest, bold=len(name))]


def value_span(record: Record, node: Value, frames: range = ALWAYS) -> Span:
    value = record.value(node)
    return Span(record.shown(node).text, _colour(value, palette.VALUE), 0, frames, "value")


def derivative_span(record: Record, node: Value, brief: bool, frames: range = ALWAYS) -> Span:
    """∂e/∂b = 2 + 3 = 5, or in brief just the 5."""
    total = record.derivatives[node]
    sides = [record.derivative_name(node).text, record.number(total).text]
    if len(record.arriving[node]) > 1 and not brief and (terms := added_up(record, node, most=4)):
        sides.insert(1, terms.text)
    text = sides[-1] if brief else " = ".join(sides)
    return Span(text, _colour(total, palette.GRADIENT), 0, frames, "finished")


def local_span(record: Record, flow: Flow, brief: bool, frames: range = ALWAYS) -> Span:
    """∂e/∂c = d = 2, or in brief just the 2."""
    text = record.number(flow.step.local).text
    if not brief:
        formula, test = formulas.slope(record, flow)
        middle = f"{formula.text} = " if formula and len(formula.text) <= 32 else ""
        text = f"{record.local_name(flow).text} = {middle}{text}" + (
            f" as {test.text}" if test else ""
        )
    return Span(text, _colour(flow.step.local, palette.LOCAL), 0, frames, "local")


def _colour(number: float, usual: str) -> str:
    return usual if isfinite(number) else palette.ALARM


def skeleton(record: Record, direction: str = "LR", brief: bool = False) -> Diagram:
    """A box with its heading for each of `record.nodes`, and a bare wire for each of its edges."""
    boxes = []
    for node in record.nodes:
        cut = any(operand not in record.index for operand in node.inputs)
        look = Look(fill=palette.FILLS[record.kind(node)], dashed=cut)
        boxes.append(Box([[_heading(record, node, brief)]], [look]))
    ends = [(record.index[f.step.input], record.index[f.step.node]) for f in record.edges]
    return Diagram(boxes, [Wire(*pair, [], [Look()]) for pair in ends], direction)


def key(
    record: Record, derivatives: bool = True, slopes: bool = True
) -> list[tuple[str, str, str]]:
    """The legend's entries."""
    kinds = set(map(record.kind, record.nodes))
    entries = [("box", fill, kind) for kind, fill in palette.FILLS.items() if kind in kinds]
    entries.append(("text", palette.VALUE, "value"))
    if derivatives:
        entries.append(("text", palette.GRADIENT, "gradient" if record.wrt is None else "tangent"))
    return entries + [("text", palette.LOCAL, "local derivative")] * slopes
