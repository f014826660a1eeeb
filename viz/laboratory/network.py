"""`NetworkView`: the lab's network view, at one setting of its controls."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from autograd_core import sin, to_float
from nn import MLP, SGD, Adam, Module, assign, datasets
from nn.activations import checked

from ..formats.player import player_data
from ..formats.web import html, lettered
from ..network.explaining import explain_network
from ..text.blocks import Paragraph
from ..text.notation import clean
from ..training.columns import shortened
from ..training.diagnosis import diagnose
from ..training.live import live
from .data import choice, data_for, setting

MOST_LAYERS, MOST_NEURONS = 6, 8
# By its name in the address: how it is shown, and how it is computed.
FEATURES = {
    "x1": ("x₁", "x1"), "x2": ("x₂", "x2"), "x1x1": ("x₁²", "x1 * x1"), "x2x2": ("x₂²", "x2 * x2"),
    "x1x2": ("x₁x₂", "x1 * x2"),
    "sin1": ("sin 4x₁", "sin(4 * x1)"), "sin2": ("sin 4x₂", "sin(4 * x2)"),
}  # fmt: skip
_NO_PENALTY = "This step is for one point, without the penalty that you have chosen."


class _OnFeatures(Module):
    """This lets the page map the net over the plane of the data."""

    def __init__(self, net: MLP, features: Sequence[str]) -> None:
        self.net = net
        sources = ", ".join(FEATURES[name][1] for name in features)  # our own text alone
        function = f"lambda x1, x2: [{sources}]" if features else "lambda *x: [*x]"
        self.features = eval(function, {"sin": sin})

    def forward(self, x: Any) -> Any:
        return self.net(self.features(*x))


class NetworkView:
    TOPICS = "page", "explain_point", "diagnosis", "network_script"

    def __init__(self, state: Mapping[str, str]) -> None:
        self.data = data = data_for(state)
        self.seed, self.split = setting(state, "seed", 0, 10**9), setting(state, "split", 0, 0.9)
        self.training: tuple[Any, Any] = data.X, data.y
        self.held_out = None
        if state["data"] == "points" or not 0 < round(self.split * len(data.X)) < len(data.X):
            self.split = 0
        else:
            self.training, self.held_out = datasets.split(data.X, data.y, self.split, self.seed)
        is_plane = state["data"] not in ("csv", "curve")
        asked = [choice("feature", n, [*FEATURES]) for n in state["features"].split(",") if n]
        self.features = [name for name in FEATURES if is_plane and name in asked]
        if is_plane and not self.features:
            raise ValueError("choose at least one feature")
        self.input_names = [FEATURES[name][0] for name in self.features] or data.names
        sizes = [size for size in state["layers"].split(",") if size]
        if len(sizes) > MOST_LAYERS:
            raise ValueError(f"the lab holds {MOST_LAYERS} hidden layers")
        hidden = [setting({"a layer": size}, "a layer", 1, MOST_NEURONS) for size in sizes]
        outputs, output, self.loss = {0: (1, "linear", "mse"), 2: (1, "sigmoid", "bce")}.get(
            len(data.classes), (len(data.classes), "softmax", "cross_entropy")
        )
        self.shape: dict[str, Any] = {
            "inputs": len(self.input_names),
            "sizes": [*hidden, outputs],
            "activation": checked(state["activation"]),
            "output": output,
            "dropout": setting(state, "dropout", 0, 0.9),
            "seed": self.seed,
        }
        self.net, self.from_zero = MLP(**self.shape), bool(setting(state, "zero", 0, 1))
        self.net.input_names = tuple(shortened(self.input_names, 20))
        self.net.class_names = tuple(shortened(data.classes, 20)) or None
        self.net.output_names = None if data.classes else (data.target,)
        self.model = _OnFeatures(self.net, self.features)
        if self.from_zero:
            assign(self.net.parameters(), [0.0] * len(self.net.parameters()))
        self.descent = {"lr": setting(state, "rate", 0, 1000.0)}
        self.kind = (
            SGD if choice("optimizer", state["optimizer"], ["SGD", "Adam"]) == "SGD" else Adam
        )
        self.momentum = setting(state, "momentum", 0, 0.999)
        if self.kind is SGD:
            self.descent["momentum"] = self.momentum
        self.options = {name: setting(state, name, 0, 100.0) for name in ("l1", "l2")}
        self.options |= {"batch_size": setting(state, "batch", 1, 10**6), "seed": self.seed}

    def page(self) -> dict[str, Any]:
        optimizer = self.kind(self.net.parameters(), **self.descent)
        settings: dict[str, Any] = self.options | {"validation": self.held_out}
        data = live(self.model, *self.training, self.loss, optimizer, **settings).data
        classes = self.data.classes
        outputs = classes[1:] if len(classes) == 2 else classes or [self.data.target]
        return data | {
            "names": shortened(self.data.names, 24),
            "targetName": clean(self.data.target, 24),
            "note": self.data.note,
            "inputTiles": shortened(self.input_names, 12),
            "outputTiles": shortened(outputs, 10),
            "classes": list(enumerate(shortened(classes, 20))) or None,
            "controls": data["controls"] | {"momentum": self.momentum},
        }

    def _at(self, weights: Sequence[float]) -> None:
        if len(weights) != len(self.net.parameters()):
            raise ValueError("these weights are of another net")
        assign(self.net.parameters(), list(map(to_float, weights)))

    def explain_point(
        self,
        weights: Sequence[float],
        row: int | None = None,
        is_held_out: bool = False,
        memory: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        """Tell backprop for one row at these weights, by default the one with the most loss.

        `memory` is what the page's optimizer has kept of its steps so far.
        """
        self._at(weights)
        X, y = self.held_out if is_held_out and self.held_out else self.training
        inputs = [self.model.features(*x) for x in X]
        if row is None:
            # The loss grows as a lone output leaves its target, or as the true class's shrinks.
            pairs = zip(self.net.predict(inputs), y, strict=True)
            misses = [-p[own] if isinstance(p, list) else abs(p - own) for p, own in pairs]
            row = misses.index(max(misses))
        optimizer = self.kind(self.net.parameters(), **self.descent)
        if memory:
            optimizer.first = list(map(to_float, memory["first"]))
            optimizer.second = list(map(to_float, memory["second"]))
            optimizer.steps = int(memory["steps"])
        note = _NO_PENALTY if self.options["l1"] or self.options["l2"] else ""
        walk = explain_network(
            self.net, inputs[row], y[row], self.loss, digits=3, optimizer=optimizer, caption=note
        )
        data = player_data(walk, (1264, 560))
        place = ", ".join(f"{number:.2f}" for number in X[row][:4]).replace("-", "−")
        title = f"Backprop at the point ({place}{', …' if len(X[row]) > 4 else ''})"
        if self.data.classes:
            title += f", of {clean(self.data.classes[y[row]], 30)}"
        return data | {"title": lettered(title)}

    def diagnosis(self, weights: Sequence[float]) -> str:
        self._at(weights)
        X = [self.model.features(*x) for x in self.training[0]]
        found = diagnose(self.net, X, self.training[1], self.loss)
        is_marked = any(finding.neurons for finding in found.findings)
        words = html(map(Paragraph, [*map(str, found.findings)] or [str(found)]))
        return words + (found._repr_html_() if is_marked else "")

    def network_script(self, epochs: int) -> str:
        def arguments(named: Mapping[str, Any]) -> str:
            return ", ".join(f"{name}={value!r}" for name, value in named.items())

        features = ", ".join(FEATURES[name][1] for name in self.features)
        held_out = ", validation=validation" if self.split else ""
        split = f"(X, y), validation = datasets.split(X, y, {self.split}, seed={self.seed})"
        zeros = "for parameter in model.parameters():\n    parameter.data = 0.0"
        lines = [
            "from math import sin\n" if "sin" in features else "",
            f"from nn import MLP, {self.kind.__name__}, datasets, fit\n",
            self.data.source,
            "" if features in ("", "x1, x2") else f"X = [[{features}] for x1, x2 in X]",
            split if self.split else "",
            f"\nmodel = MLP({arguments(self.shape)})",
            zeros if self.from_zero else "",
            f"optimizer = {self.kind.__name__}(model.parameters(), {arguments(self.descent)})",
            f"history = fit(model, X, y, {self.loss!r}, optimizer, epochs={int(epochs) or 100},",
            f"              {arguments(self.options)}{held_out})",
            "print(history)\n",
        ]
        return "\n".join(filter(None, lines))
