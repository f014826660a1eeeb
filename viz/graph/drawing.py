"""`draw`: a computation graph as one picture."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from autograd_core import NumericError, Value

from ..canvas.diagram import ALARM, DOWNSTREAM, FOCUS, Diagram, paint
from ..canvas.routing import check_direction
from ..documents.picture import Picture, captioned
from ..text.blocks import Block, Paragraph
from ..text.notation import clean
from .boxes import derivative_span, key, local_span, skeleton, value_span
from .narration import gathering, kink_note
from .record import Record

_PAGE = (2100, 1200)


def draw(
    output: Value | NumericError,
    names: Mapping[str, Any] | None = None,
    direction: str = "LR",
    grads: bool = True,
    focus: Value | None = None,
    expand: bool = True,
    depth: int | None = None,
    digits: int = 4,
    layout: str = "gradwalk",
) -> Picture:
    """The graph of `output`, with its gradients worked out afresh. Nothing in it is changed.

    names      variables to name unlabelled nodes after, such as `locals()`
    direction  "LR", "RL", "TB" or "BT"
    focus      a node to highlight, with the sum that makes its gradient
    expand     show a neuron's w·x + b as its products and their sum
    depth      show only the nodes within so many edges of `focus`, or of the output
    layout     "dot" has Graphviz place and render it, which needs that program

    For a NumericError, it shows the nodes around the place where that arose.
    """
    check_direction(direction)
    caption: list[Block] = []
    if isinstance(output, NumericError):
        if output.node is None:
            raise ValueError(f"this error has no place in a graph to show: {output}")
        record = _near(output.node, names, depth, digits)
        diagram = labelled(record, direction, derivatives=False, slopes="slope" in str(output))
        diagram.boxes[-1].looks.append(ALARM)
        caption = [Paragraph(clean(output.args[0], 400))]
        entries = [entry for entry in key(record, False, False) if entry[2] != "output"]
    else:
        record = Record(output, names, expand, focus, depth, digits=digits)
        diagram, entries = labelled(record, direction, grads, grads), key(record, grads, grads)
        if record.focus is not None:
            _highlight(record, record.focus, diagram)
            caption = gathering(record, record.focus) if grads else []
        caption += [Paragraph(kink_note(record, node)) for node in record.tipped[:1] if grads]
    return Picture(
        diagram, lambda: captioned(paint(diagram, _PAGE), entries, caption), caption, layout
    )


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
