"""The training page, which `live`, `replay` and the lab all show."""

from __future__ import annotations

import re
from collections.abc import Sequence
from html import escape
from itertools import chain
from pathlib import Path
from typing import Any

from autograd_core import Value
from autograd_core.files import FilePath
from autograd_core.naming import LOWERED, RAISED, subscript, superscript
from nn import MLP, Objective, Table
from nn.activations import name_of
from nn.data.classification import binary_labels, true_classes

from .. import palette
from ..documents.saving import save_as
from ..formats.web import asset, data_script, framed, page
from ..limits import TooLargeError
from ..text.notation import clean
from .columns import Columns, column_names, shortened, two_of

MOST_NUMBERS = 2_000_000
_PARTS = ("random", "trainer", "recording", "dom", "colours", "plane", "net", "losses", "training")
_OWN_NAME = re.compile(f"^([wb])[{RAISED}]*(?=[{LOWERED}]|$)")  # as a neuron names its parameters
SCRIPTS = [f"training/assets/{name}.js" for name in _PARTS]


class TrainingPage:
    """It works in a notebook, and `save` writes it as one HTML file that works offline."""

    def __init__(self, title: str, data: dict[str, Any]) -> None:
        self._title, self.data = title, data

    def _page(self) -> str:
        body = (
            f'<h1 class="alone">{escape(self._title)}</h1>{asset("training/assets/training.html")}'
        )
        body += data_script(self.data, [*SCRIPTS, "training/assets/alone.js"])
        return page(self._title, body, "training/assets/training.css")

    def save(self, path: FilePath) -> Path:
        return save_as(path, {".html": self._page})

    def _repr_html_(self) -> str:
        return framed(self._page(), 760, self._title)

    def __repr__(self) -> str:
        return f"<{self._title}: save it with .save('name.html')>"


def described(
    model_data: dict[str, Any],
    objective: Objective,
    parameters: Sequence[Value],
    training: tuple[Table, Table],
    held_out: tuple[Table, Table] | None = None,
    columns: Columns = None,
) -> dict[str, Any]:
    """Add the data, and all the words that go with it, to what `nn.browser` made of a model."""
    X, y = training
    if (size := sum(len(t.cells) for t in (X, y, *(held_out or ())))) > MOST_NUMBERS:
        raise TooLargeError(f"a page holds {MOST_NUMBERS:,} numbers, not {size:,}: give fewer rows")
    names = column_names(X.width, objective.names[0])
    layers = [
        {"title": f"Layer {number}", "activation": clean(name_of(layer["part"].activation), 12)}
        | {key: layer[key] for key in ("sources", "weights")}
        for number, layer in enumerate(model_data["layers"], 1)
    ]
    inputs = len(layers[0]["sources"]) if layers else 0
    tiles = names if model_data["readsInputs"] else ["in" + subscript(i + 1) for i in range(inputs)]
    classes = _classes(objective, y, model_data["outputs"])
    outputs = [name for _, name in classes or ()] or objective.names[1] or ()
    return model_data | {
        "layers": layers,
        "labels": _labels(parameters, layers),
        "names": shortened(names, 24),
        "inputTiles": shortened(tiles, 12),
        "outputTiles": shortened(outputs[-model_data["outputs"] :], 10)
        if type(objective.model) is MLP
        else [],
        "axes": [0, 1][: X.width] if columns is None else two_of(columns, names, names),
        "training": _rows(training),
        "validation": held_out and _rows(held_out),
        "classes": classes,
        "targetName": clean((objective.names[1] or "y")[0], 24),
        "outputNames": shortened(objective.names[1] or (), 20),
        "series": palette.CLASSES,
    }


def _labels(parameters: Sequence[Value], layers: list[dict[str, Any]]) -> list[str]:
    """Each weight shows its layer's number, in brackets so that it is no power."""
    labels = [clean(p.label or "θ" + subscript(i)) for i, p in enumerate(parameters, 1)]
    for number, layer in enumerate(layers if len(layers) > 1 else (), 1):
        for place in set(chain(*layer["weights"])) - {-1}:
            labels[place] = _OWN_NAME.sub(rf"\1⁽{superscript(number)}⁾", labels[place])
    return labels


def _rows(data: tuple[Table, Table]) -> dict[str, Any]:
    return {"X": list(data[0].cells), "Y": list(data[1].cells), "count": len(data[0])}


def _classes(objective: Objective, y: Table, outputs: int) -> list[tuple[float, str]] | None:
    """List the number and the name of each class, or None if this is regression."""
    numbers: Sequence[int] | None = None
    if outputs == 1:
        numbers = binary_labels(y) or ((0, 1) if objective.loss_name == "bce" else None)
    elif y.width == 1 or objective.loss_name in ("cross_entropy", "kl") or true_classes(y, outputs):
        numbers = range(outputs)
    if numbers is None:
        return None
    names = objective.class_names or objective.model.class_names or ()
    if len(names) != len(numbers):
        names = tuple(f"class {number}".replace("-", "−") for number in numbers)
    return list(zip(numbers, shortened(names, 20), strict=True))
