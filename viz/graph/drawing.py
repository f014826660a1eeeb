"""`draw`: a computation graph as one picture."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from autograd_core import NumericError, Value, topological_order

from .. import palette
from ..canvas.diagram import ALARM, DOWNSTREAM, FOCUS, Diagram, Span, paint
from ..canvas.routing import check_direction
from ..documents.picture import Picture, captioned
from ..text.blocks import Block, Paragraph
from ..text.notation import clean
from .boxes import derivative_span, key, local_span, skeleton, value_span
from .foreign import ForeignGraph, is_foreign
from .narration import gathering, kink_note
from .record import Record
from .stored import side_by_side, verdict, wrong_gradients

_PAGE = (2100, 1200)


def draw(
    output: Any,
    names: Mapping[str, Any] | None = None,
    direction: str = "LR",
    grads: bool | str = True,
    focus: Value | None = None,
    expand: bool = True,
    depth: int | None = None,
    digits: int = 4,
    layout: str = "gradwalk",
) -> Picture:
    """The graph of `output`, with its gradients worked out afresh. Nothing in it is changed.

    names      variables to name unlabelled nodes after, such as `locals()`
    direction  "LR", "RL", "TB" or "BT"
    grads      False for none, or "stored" for each `.grad` as it stands
    focus      a node to highlight, with the sum that makes its gradient
    expand     show a neuron's w·x + b as its products and their sum
    depth      show only the nodes within so many edges of `focus`, or of the output
    layout     "dot" has Graphviz place and render it, which needs that program

    For a NumericError, it shows the nodes around the place where that arose. For a node of
    another engine in micrograd's style, it shows that engine's gradients and marks the wrong ones.
    """
    check_direction(direction)
    if grads not in (True, False, "stored"):
        raise ValueError(f'grads must be True, False or "stored", not {grads!r}')
    foreign = ForeignGraph(output) if is_foreign(output) else None
    if foreign:
        output, names, focus = foreign.output, foreign.names(names), foreign.ours(focus)
    caption: list[Block] = []
    if isinstance(output, NumericError):
        if output.node is None:
            raise ValueError(f"this error has no place in a graph to show: {output}")
        record = _near(output.node, names, depth, digits)
        diagram = labelled(record, direction, derivatives=False, slopes="slope" in str(output))
        diagram.boxes[-1].looks.append(ALARM)
        caption = [Paragraph(clean(output.args[0], 400))]
        entries = [entry for entry in key(record, False, False) if entry[2] != "output"]
    elif grads == "stored" or (foreign and grads):
        record = Record(output, names, False, focus, depth, digits=digits)
        wrong = wrong_gradients(foreign) if foreign and grads != "stored" else {}
        notes = {
            n: f"should be {side_by_side(n.grad, true, digits)[1]}" for n, true in wrong.items()
        }
        diagram, entries = _as_stored(record, output, direction, notes), key(record, True, False)
        caption = verdict(record, foreign, wrong) if foreign and grads != "stored" else []
        if record.focus is not None:
            _highlight(record, record.focus, diagram)
    else:
        record = Record(output, names, expand, focus, depth, digits=digits)
        diagram, entries = (
            labelled(record, direction, bool(grads), bool(grads)),
            key(record, bool(grads), bool(grads)),
        )
        if record.focus is not None:
            _highlight(record, record.focus, diagram)
            caption = gathering(record, record.focus) if grads else []
        caption += [Paragraph(kink_note(record, node)) for node in record.tipped[:1] if grads]
    return Picture(
        diagram, lambda: captioned(paint(diagram, _PAGE), entries, caption), caption, layout
    )


def draw_fault(output: Value, node: Value, note: str, cause: str, with_grads: bool) -> Picture:
    """A graph with its stored gradients, and one node marked."""
    record, caption = Record(output), [Paragraph(cause)]
    diagram = _as_stored(record, output, "LR", {node: note}, with_grads)
    entries = key(record, with_grads, False)
    return Picture(diagram, lambda: captioned(paint(diagram, _PAGE), entries, caption), caption)


def _as_stored(
    record: Record, output: Value, direction: str, notes: dict[Value, str], with_grads: bool = True
) -> Diagram:
    diagram = labelled(record, direction, derivatives=False, slopes=False)
    for node in topological_order(output):
        if (twin := record.twin(node)) in record.index:
            box = diagram.boxes[record.index[twin]]
            text = f"{record.derivative_name(twin).text} = {record.number(node.grad).text}"
            box.rows.extend([[[Span(text, palette.GRADIENT)]]] * with_grads)
            if node in notes:
                box.rows.append([[Span(clean(notes[node], 48), palette.ALARM)]])
                box.looks.append(ALARM)
    return diagram


def labelled(record: Record, direction: str, derivatives: bool, slopes: bool) -> Diagram:
    diagram = skeleton(record, direction)
    for node, box in zip(record.nodes, diagram.boxes, strict=True):
        box.rows.append([[value_span(record, node)]])
        if derivatives:
            box.rows.append([[derivative_span(record, node, brief=False)]])
    for flow, wire in zip(record.edges, diagram.wires, strict=True):
        if slopes:
            wire.label.append(local_span(record, flow, brief=False))
    return diagram


def _near(node: Value, names: Mapping[str, Any] | None, depth: int | None, digits: int) -> Record:
    """As many levels before `node` as make a small picture."""
    if depth is None:
        depth, level, count = 0, {node}, 1
        while depth < 3 and count + len(level := {i for n in level for i in n.inputs}) <= 20:
            depth, count = depth + 1, count + len(level)
    return Record(node, names, False, None, depth, digits=digits)


def _highlight(record: Record, focus: Value, diagram: Diagram) -> None:
    downstream = {record.index[focus]}
    diagram.boxes[record.index[focus]].looks.append(FOCUS)
    for wire in reversed(diagram.wires):
        if wire.source in downstream:
            downstream.add(wire.target)
            wire.looks.append(DOWNSTREAM)
