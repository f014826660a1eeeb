"""The picture on a worksheet and on its key."""

from __future__ import annotations

from autograd_core import Value

from .. import palette
from ..canvas.diagram import Diagram, paint
from ..canvas.wiring import BLANK, Cell, Span
from ..circuit.annotations import Annotations
from ..circuit.boxes import as_boxes
from ..circuit.drawing import picture_of
from ..circuit.fitting import Fitter
from ..circuit.trials import Page
from ..documents.picture import captioned
from ..graph.clusters import Cluster
from ..graph.record import Record
from ..text.blocks import Figure
from ..text.notation import Digits, number

_PAGE = (1100, 760)
_UPRIGHT = 1150, 1400
_WIDEST, _TALLEST = 1650, 1400  # beyond these, boxes print under 7 px


class _Givens(Annotations):
    def value(self, node: Value, digits: Digits) -> Cell:
        return [] if node.op else super().value(node, 10)


def with_blanks(record: Record) -> Figure:
    diagram = as_boxes(Annotations(record, grads=False))
    for node, box in zip(record.nodes, diagram.boxes, strict=True):
        given = BLANK if node.op else number(record.value(node), 10).text
        gradient = f"{record.derivative_name(node).text} = {BLANK}"
        box.rows[1:] = [[[Span(given, palette.VALUE)]], [[Span(gradient, palette.GRADIENT)]]]
    return _legible(diagram, _Givens(record, grads=False))


def with_answers(record: Record, as_matrices: bool = False) -> Figure:
    shown = Annotations(record)
    if as_matrices:
        return Figure(picture_of(shown, expand=False).scene)
    shown.slopes = len(record.nodes) < 10
    return _legible(as_boxes(shown), shown)


def _legible(boxes: Diagram, shown: Annotations) -> Figure:
    """The boxes, or if they would print too small, a circuit. The tables have every blank too."""
    scene, record = paint(boxes, _PAGE), shown.record
    if scene.width > _WIDEST or scene.height > _TALLEST:
        shown.names_all = True
        fitter = Fitter(record, Page(_UPRIGHT, lambda view: shown), "circuit")
        scene = captioned(
            fitter.best(Cluster("", record.tree.nodes()), set()).drawing, [], margin=1
        )
    return Figure(scene)
