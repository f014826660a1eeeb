"""The picture for `explain`: numbers appear as the frames reach them, and nothing moves."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from .. import palette
from ..canvas.diagram import DOWNSTREAM, FOCUS, Diagram, Span, paint
from ..canvas.scene import Point, Scene, during, since
from ..documents.picture import captioned
from ..text.blocks import Frame
from .boxes import derivative_span, key, local_span, skeleton, value_span
from .record import Record

_MOST_IN_FULL, _MOST_TO_COMPARE = 18, 80  # boxes


def graph_film(record: Record, frames: Sequence[Frame], page: Point) -> Scene:
    """Labels are written in full if that leaves them legible, and otherwise as bare numbers."""
    room = page[0] - 20, page[1] - 50

    def zoom(graph: Scene) -> float:
        return min(room[0] / graph.width, room[1] / graph.height)

    graphs = []
    if len(record.nodes) <= _MOST_IN_FULL:
        graphs.append(paint(_timed(record, frames, brief=False, low=False), room))
    if not graphs or zoom(graphs[0]) < 0.95:
        shapes = (False, True) if len(record.nodes) <= _MOST_TO_COMPARE else (False,)
        graphs += [paint(_timed(record, frames, True, low), room, tight=True) for low in shapes]
    return captioned(max(graphs, key=zoom), key(record), margin=8)


def _timed(record: Record, frames: Sequence[Frame], brief: bool, low: bool) -> Diagram:
    """A `low` box has its value and its derivative side by side."""
    diagram = skeleton(record, brief=brief)
    boxes = dict(zip(record.nodes, diagram.boxes, strict=True))
    wires = {flow.edge: wire for flow, wire in zip(record.edges, diagram.wires, strict=True)}
    appears = dict.fromkeys(record.nodes, 0)
    changes: dict[object, list[tuple[int, float]]] = {node: [] for node in record.nodes}
    second_pass = next(i for i, frame in enumerate(frames) if frame.phase != frames[0].phase)

    for now, frame in enumerate(frames):
        if frame.node not in boxes:
            continue
        boxes[frame.node].looks.append(FOCUS._replace(frames=during(now)))
        lit = [flow.edge for flow in frame.flows]
        if now < second_pass:
            appears[frame.node] = now
            lit = [(frame.node, position) for position in range(len(frame.node.inputs))]
        elif len(frame.flows) == 1:
            [flow] = frame.flows
            changes[frame.node].append((now, flow.step.total))
            if flow.edge in wires:
                wires[flow.edge].label.append(local_span(record, flow, brief, since(now)))
        for edge in filter(wires.__contains__, lit):
            wires[edge].looks.append(DOWNSTREAM._replace(frames=during(now)))

    for node, box in boxes.items():
        sums = changes[node]
        finished = sums[-1][0] if sums else second_pass
        derivative = [derivative_span(record, node, brief, since(finished))]
        for (start, so_far), (stop, _) in itertools.pairwise(sums):
            text = record.number(so_far).text + ("+…" if brief else " + …")
            text = text if brief else f"{record.derivative_name(node).text} = {text}"
            derivative.append(Span(text, palette.MUTED, 0, range(start, stop), "partial"))
        value = [value_span(record, node, since(appears[node]))]
        box.rows.extend([[value, derivative]] if low else [[value], [derivative]])
    return diagram
