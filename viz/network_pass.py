"""One sample through a net, layer by layer, with every number from the scalar engine."""

from __future__ import annotations

from collections.abc import Sequence
from math import isclose
from typing import Any, NamedTuple

from autograd_core import Value, affine
from autograd_core.backward import backpropagate
from autograd_core.naming import superscript
from autograd_core.value import number_of
from nn import MLP, Layer, Module, Neuron, softmax
from nn.activations import function_of, name_of
from nn.data import Table
from nn.layers import as_row
from nn.module import mode
from nn.objective import Loss, Objective

from .record import TooLargeError

MAX_LAYERS = 16


class LayerPass(NamedTuple):
    """Lists stay empty until there is an input (z, a) and a target (delta and the rest)."""

    layer: Layer
    number: str  # as a superscript
    keep: float  # what dropout scales its inputs by in evaluation
    z: Sequence[float] = ()
    a: Sequence[float] = ()
    slope: Sequence[float] = ()  # g′(z)
    delta: Sequence[float] = ()  # ∂L/∂z
    by_output: Sequence[float] = ()  # ∂L/∂a
    by_weight: Sequence[Sequence[float]] = ()

    @property
    def activation(self) -> str:
        return name_of(self.layer.activation)


class NetworkPass:
    def __init__(
        self, model: Module, x: Any = None, target: Any = None, loss: Loss = "mse"
    ) -> None:
        self.objective = Objective(model, loss)
        self.layers = layer_passes(model)
        self.sizes = [len(self.layers[0].layer.neurons[0].w)]
        self.sizes += [len(step.layer.neurons) for step in self.layers]
        if x is None and target is not None:
            raise ValueError("a target needs an input x to go with it")
        self.x = [] if x is None else Table([as_row(x)], "x")[0]
        self.target = [] if target is None else Table([as_row(target)], "the target")[0]
        self.loss: float | None = None
        self.grads: dict[Value, float] = {}  # for each parameter
        if self.x:
            self._run()

    def _run(self) -> None:
        values = _forward(self.layers, self.x)
        self.layers = [
            step._replace(z=[v.data for v in z], a=[v.data for v in a])
            for step, (z, a) in zip(self.layers, values, strict=True)
        ]
        if not self.target:
            return
        outputs = values[-1][1]
        bare = len(outputs) == 1 and not isinstance(self.objective.model, Layer)
        loss = self.objective.loss_of(outputs[0] if bare else outputs, self.target)
        self.loss, grads = loss.data, backpropagate(loss)

        def found(nodes: Sequence[Value]) -> list[float]:
            return [grads.get(node, 0.0) for node in nodes]

        for i, (step, (z, a)) in enumerate(zip(self.layers, values, strict=True)):
            neurons = step.layer.neurons
            self.grads |= {p: grads.get(p, 0.0) for p in step.layer.parameters()}
            self.layers[i] = step._replace(
                slope=list(map(slope_at, neurons, step.z)),
                delta=found(z),
                by_output=found(a) if any(node in grads for node in a) else (),
                by_weight=[found(neuron.w) for neuron in neurons],
            )


def slope_at(neuron: Neuron, z: float) -> float:
    """g′(z)."""
    leaf = Value(z)
    return backpropagate(function_of(neuron.activation)(leaf)).get(leaf, 0.0)


def layer_passes(model: Module) -> list[LayerPass]:
    """The model's layers, if it is nothing but layers in a row."""
    if isinstance(model, Neuron):
        layers = [Layer(1, 1, seed=0)]
        layers[0].neurons = [model]
    else:
        layers = [module for module in model.modules() if isinstance(module, Layer)]
    if len(layers) > MAX_LAYERS:
        raise TooLargeError(
            f"this net has {len(layers)} layers, and a picture holds {MAX_LAYERS}: "
            "draw a part, such as draw_network(model.layers[0])"
        )
    dropout = model.dropout if isinstance(model, MLP) else None
    keep = 1 - dropout.rate if dropout and not dropout.inverted else 1.0
    steps = [
        LayerPass(layer, superscript(i + 1), keep if i else 1.0) for i, layer in enumerate(layers)
    ]
    if not steps or (type(model) not in (MLP, Layer, Neuron) and not _is_chain(model, steps)):
        raise ValueError(
            f"{type(model).__name__} is not just Layers in a row, so it has no layer view: "
            "show its operations with draw(model(x), expand=False)"
        )
    return steps


def _is_chain(model: Module, steps: list[LayerPass]) -> bool:
    """Whether the model gives what its layers in a row give, on two arbitrary inputs."""
    for sign in (1, -1):
        x = [sign * (0.37 + 0.11 * i) % 1.3 - 0.6 for i in range(len(steps[0].layer.neurons[0].w))]
        try:
            with mode(model, training=False):
                own, chained = as_row(Objective(model).output(x)), _forward(steps, x)[-1][1]
            if not all(isclose(number_of(p), q.data) for p, q in zip(own, chained, strict=True)):
                return False
        except (ValueError, IndexError, TypeError):
            return False
    return True


def _forward(steps: Sequence[LayerPass], x: list[Any]) -> list[tuple[list[Value], list[Value]]]:
    values = []
    for step in steps:
        x = x if step.keep == 1 else [entry * step.keep for entry in x]
        neurons = step.layer.neurons
        z = [affine(neuron.w, x, neuron.b) for neuron in neurons]
        x = [function_of(n.activation)(v) for n, v in zip(neurons, z, strict=True)]
        x = softmax(x) if step.layer.softmax else x
        values.append((z, x))
    return values
