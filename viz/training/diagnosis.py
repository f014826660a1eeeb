"""`diagnose`: why a net does not learn, in sentences and on its picture."""

from __future__ import annotations

from html import escape
from pathlib import Path
from textwrap import fill
from typing import Any

from autograd_core import NumericError, naming
from autograd_core.files import FilePath
from nn import Loss, Module, Objective, mode

from .. import palette
from ..canvas.wiring import ALARM, Span
from ..circuit.drawing import draw
from ..documents.picture import Picture, captioned, room_under
from ..network.circles import MAX_LAYERS, SIGNS, NeuronView
from ..network.record import NetworkPass
from ..text.blocks import Paragraph
from .measurements import Measurements
from .symptoms import Finding, examine

_HEALTHY = (
    "No findings. If it still does not learn, try more epochs, more neurons or another learning "
    "rate."
)


class Diagnosis:
    """`findings` is empty for a healthy net. Print it, or save its picture."""

    def __init__(self, findings: list[Finding], picture: Picture | None) -> None:
        self.findings = findings
        self.picture = picture  # None for a model that is not layers in a row

    def __repr__(self) -> str:
        lines = (fill(f"- {finding}", 96, subsequent_indent="  ") for finding in self.findings)
        return naming.printable("\n".join(lines) or _HEALTHY)

    def save(self, path: FilePath) -> Path:
        if self.picture is None:
            raise ValueError("this model has no layer view to mark: print the diagnosis instead")
        return self.picture.save(path)

    def _repr_html_(self) -> str:
        return self.picture._repr_html_() if self.picture else f"<pre>{escape(repr(self))}</pre>"


def diagnose(model: Module, X: Any, y: Any, loss: Loss = "mse") -> Diagnosis:
    """Look for the usual reasons why a net does not learn. The model is left as it is."""
    objective = Objective(model, loss)
    try:
        with mode(model, training=False):
            seen = Measurements(objective, *objective.read(X, y))
    except NumericError as error:
        remedy = "Keep that op inside its domain, or start again with a lower learning rate."
        picture = None if error.node is None else draw(error)
        return Diagnosis([Finding("a bad number", f"{error}.", remedy)], picture)
    findings = examine(seen)
    net = seen.net if len(seen.layers) <= MAX_LAYERS else None
    return Diagnosis(findings, _marked(net, findings) if net else None)


def _marked(run: NetworkPass, findings: list[Finding]) -> Picture:
    tags = {(layer + 1, j): f.kind.split()[0] for f in reversed(findings) for layer, j in f.neurons}
    caption = [Paragraph(str(finding)) for finding in findings] or [Paragraph(_HEALTHY)]
    view = NeuronView(run, room_under(caption), kept=list(tags))
    for place in filter(view.boxes.__contains__, tags):
        view.boxes[place].looks.append(ALARM)
        view.notes[place] = [Span(tags[place].replace("badly", "scale"), palette.ALARM)]
    return Picture(
        view.diagram, len(view.boxes), lambda: captioned(view.paint(), SIGNS, caption), caption
    )
