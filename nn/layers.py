"""`Neuron`, `Layer` and `MLP`.

Names count from 1, as textbooks do: w²₃₁ is in layer 2, and leads to neuron 3 from input 1.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from autograd_core import (
    Group,
    Value,
    affine,
    close_group,
    current_group,
    group,
    open_group,
    to_float,
)
from autograd_core.naming import subscript, superscript

from .activations import ACTIVATIONS, Activation, checked, name_of, weight_range
from .checks import fraction, whole
from .data import Table, as_row
from .dropout import Dropout
from .module import Module
from .probability import softmax
from .randomness import Seed, generator


class Neuron(Module):
    """a = g(z), where z = w·x + b. `place` is (layer, position), for the names.

    With `bias=False`, `b` is None.
    """

    def __init__(
        self,
        inputs: int,
        activation: Activation = "tanh",
        seed: Seed = None,
        place: tuple[int, int] = (0, 0),
        bias: bool = True,
    ) -> None:
        self.activation = checked(activation)
        random = generator(seed, "weights")
        limit = weight_range(self.activation, whole("the number of inputs", inputs))
        layer = superscript(place[0]) if place[0] else ""
        row = place[1:] if place[1] else ()
        self.w = [
            Value(
                random.uniform(-limit, limit),
                f"w{layer}{subscript(*row, i)}",
                parameter=True,
            )
            for i in range(1, inputs + 1)
        ]
        suffix = layer + (subscript(*row) if row else "")
        self.b: Any = Value(0.0, "b" + suffix, parameter=True) if bias else None
        self.z_name, self.a_name = "z" + suffix, "a" + suffix

    def forward(self, x: Any) -> Value:
        z = affine(self.w, x if type(x) is list else as_row(x), 0.0 if self.b is None else self.b)
        g = self.activation
        if isinstance(g, str):  # two nodes, for which this is quicker than a `with`
            a = ACTIVATIONS[g](z)
            z.group = a.group = Group("neuron")
        else:
            with group("neuron"):
                z.group, a = current_group(), g(z)
        z.label, a.label = self.z_name, self.a_name
        return a

    def _is_weight(self, held: Value) -> bool:
        return any(held is weight for weight in (*self.w, self.b))

    def __repr__(self) -> str:
        no_bias = ", bias=False" * (self.b is None)
        return f"Neuron({len(self.w)}, {name_of(self.activation)!r}{no_bias})"


class Layer(Module):
    """Neurons side by side on the same inputs. It always returns a list."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        activation: Activation = "tanh",
        seed: Seed = None,
        number: int = 0,
        bias: bool = True,
    ) -> None:
        self.softmax = name_of(activation).strip().lower() == "softmax"
        if whole("a layer's size", outputs) == 1 and self.softmax:
            raise ValueError(
                'the softmax of one neuron is always 1: use "sigmoid", or more neurons'
            )
        random = generator(seed, "weights")
        own = "linear" if self.softmax else activation
        self.neurons = [Neuron(inputs, own, random, (number, j + 1), bias) for j in range(outputs)]

    @property
    def activation(self) -> Activation:
        return "softmax" if self.softmax else self.neurons[0].activation

    @property
    def has_biases(self) -> bool:
        return any(neuron.b is not None for neuron in self.neurons)

    def forward(self, x: Any) -> list[Value]:
        x = x if type(x) is list else as_row(x)
        outputs, token = [], open_group("layer")
        try:
            for neuron in self.neurons:
                outputs.append(neuron.forward(x))
        finally:
            close_group(token)
        if self.softmax:  # its neurons are linear, so what they give is z
            logits, outputs = outputs, softmax(outputs)
            for neuron, z, a in zip(self.neurons, logits, outputs, strict=True):
                z.label, a.label = neuron.z_name, neuron.a_name
        return outputs

    def get_weights(self, fold_bias: bool = False) -> list[list[float]]:
        """The matrix W, a row for each neuron. A folded bias is column 0, for the input x₀ = 1."""
        pairs = zip(self.get_biases(), self.neurons, strict=True)
        return [[bias] * fold_bias + [w.data for w in neuron.w] for bias, neuron in pairs]

    def get_biases(self) -> list[float]:
        return [0.0 if neuron.b is None else neuron.b.data for neuron in self.neurons]

    def set_weights(self, matrix: Any, biases: Any = None, fold_bias: bool = False) -> None:
        """Set W from a matrix as `get_weights` gives it, and the biases from a list or a number."""
        table = Table(matrix, "the weight matrix")
        shape = (len(self.neurons), len(self.neurons[0].w) + fold_bias)
        if (len(table), table.width) != shape:
            raise ValueError(
                f"the weight matrix is {len(table)} x {table.width}, but this layer needs "
                f"{shape[0]} x {shape[1]}: a row for each neuron and a column for each input, "
                "after one for the bias if fold_bias=True"
            )
        changes = [
            pair
            for neuron, row in zip(self.neurons, table, strict=True)
            for pair in zip([neuron.b] * fold_bias + neuron.w, row, strict=True)
        ]
        if biases is not None:
            given = as_row(biases) if isinstance(biases, Iterable) else [biases] * shape[0]
            if fold_bias or len(given) != shape[0]:
                raise ValueError(
                    f"got {len(given)} biases for {0 if fold_bias else shape[0]} places"
                )
            changes += zip((n.b for n in self.neurons), map(to_float, given), strict=True)
        if any(parameter is None and number for parameter, number in changes):
            raise ValueError("this layer was made with bias=False, so it has no biases to set")
        for parameter, number in changes:
            if parameter is not None:
                parameter.data = number

    def __repr__(self) -> str:
        inputs = len(self.neurons[0].w)
        no_bias = ", bias=False" * (not self.has_biases)
        return f"Layer({inputs}, {len(self.neurons)}, {name_of(self.activation)!r}{no_bias})"


class MLP(Module):
    """Layers in a row: `MLP(2, [4, 1])` has 2 inputs, 4 hidden neurons and 1 output.

    `activation` is for the hidden layers (one for all, or a list), and `output` for the last.
    The result is a Value if the last layer has one neuron, and otherwise a list.
    """

    def __init__(
        self,
        inputs: int,
        sizes: Sequence[int],
        activation: Activation | Sequence[Activation] = "tanh",
        output: Activation = "linear",
        dropout: float = 0.0,
        seed: Seed = None,
        inverted_dropout: bool = False,
        bias: bool = True,
    ) -> None:
        if not isinstance(sizes, Iterable) or not len(sizes):
            raise ValueError(f"the layer sizes go in a list, as in MLP(2, [4, 1]), not {sizes!r}")
        hidden = len(sizes) - 1
        if isinstance(activation, str) or callable(activation):
            activation = [activation if activation == "softmax" else checked(activation)] * hidden
        if len(activation) != hidden:
            raise ValueError(
                f"got {len(activation)} activations for {hidden} hidden layers; "
                "the last layer's goes in output="
            )
        random = generator(seed, "weights")
        shapes = zip([inputs, *sizes], sizes, [*activation, output], strict=False)
        self.layers = [
            Layer(*shape, random, number, bias) for number, shape in enumerate(shapes, 1)
        ]
        self.dropout = (
            Dropout(dropout, inverted_dropout, random) if fraction("dropout", dropout) else None
        )

    def forward(self, x: Any) -> Any:
        is_hidden = False
        for layer in self.layers:
            x = layer.forward(self.dropout.forward(x) if is_hidden and self.dropout else x)
            is_hidden = True
        return x[0] if len(x) == 1 else x

    def __repr__(self) -> str:
        parts = [*self.layers, self.dropout] if self.dropout else self.layers
        return f"MLP({', '.join(map(repr, parts))})"


def layers_of(model: Module) -> list[tuple[Layer | Neuron, list[Neuron]]]:
    """Each Layer in the model with its neurons, and then each Neuron that is in none."""
    modules = model.modules()
    layers = [(module, module.neurons) for module in modules if isinstance(module, Layer)]
    inside = {id(neuron) for _, neurons in layers for neuron in neurons}
    return [*layers, *((m, [m]) for m in modules if isinstance(m, Neuron) and id(m) not in inside)]
