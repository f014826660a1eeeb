"""A `Neuron` weighs its inputs, a `Layer` is neurons side by side, and an `MLP` is layers in a row.

Names count from 1, as textbooks do: w²₃₁ is in layer 2, and leads to neuron 3 from input 1.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from autograd_core import Array, Value, affine, gc_paused, linear

from .activations import (
    Activation,
    activate,
    checked,
    function_of,
    is_softmax,
    one_for_each,
    softmax,
    weight_range,
)
from .checks import fraction, layer_sizes, whole
from .data import as_row
from .dropout import Dropout
from .module import Module
from .randomness import Seed, generator
from .support.layer_bases import LayerBase, NeuronBase
from .support.recording import record_neuron, recorded_layer


class Neuron(NeuronBase, Module):
    """A neuron computes a = g(z), where z = w·x + b. With `bias=False`, `b` is None."""

    def __init__(
        self,
        inputs: int,
        activation: Activation = "tanh",
        seed: Seed = None,
        place: tuple[int, int] = (0, 0),  # its layer and its position there, for the names
        bias: bool = True,
    ) -> None:
        self.activation = checked(activation)
        random = generator(seed, "weights")
        limit = weight_range(self.activation, whole("the number of inputs", inputs))
        self.w = [Value(random.uniform(-limit, limit), parameter=True) for _ in range(inputs)]
        self.b: Any = Value(0.0, parameter=True) if bias else None
        self._take_place(*place)
        self._name_parameters()

    def forward(self, x: Any) -> Any:
        b = 0.0 if self.b is None else self.b
        if isinstance(x, list):
            z = affine(self.w, x, b)
            a = function_of(self.activation)(z)
        elif isinstance(x, Array) and x.ndim == 2:  # a batch of rows
            z = x @ self.as_vector() + b
            a = activate(z, self.activation)
        else:
            return Neuron.forward(self, as_row(x))
        return record_neuron(self, x, z, a)


class Layer(LayerBase, Module):
    """A layer computes a = g(W x + b), where each row of W is one neuron's weights.

    A list gives a list. An Array gives an Array, and a matrix is a batch of rows.
    """

    @gc_paused()
    def __init__(
        self,
        inputs: int,
        outputs: int,
        activation: Activation = "tanh",
        seed: Seed = None,
        number: int = 0,
        bias: bool = True,
    ) -> None:
        self.softmax = is_softmax(activation, whole("a layer's size", outputs))
        own = "linear" if self.softmax else activation
        random = generator(seed, "weights")
        self.neurons = [Neuron(inputs, own, random, (number, j + 1), bias) for j in range(outputs)]

    @recorded_layer
    def forward(self, x: Any) -> Any:
        if isinstance(x, Array):
            W, b = self.as_arrays()
            return activate(linear(W, x, b), self.activation)
        outputs = [neuron(x) for neuron in self.neurons]
        return softmax(outputs) if self.softmax else outputs


class MLP(Module):
    """`MLP(2, [4, 1])` has 2 inputs, 4 hidden neurons and 1 output.

    `activation` is for the hidden layers (one for all, or a list), and `output` for the last.
    An Array gives an Array. A list gives a list, or a Value if the last layer has one neuron.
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
        widths = [inputs, *layer_sizes(sizes)]
        functions = [*one_for_each(activation, len(sizes) - 1), output]
        random = generator(seed, "weights")
        self.layers = [
            Layer(widths[number - 1], widths[number], g, random, number, bias)
            for number, g in enumerate(functions, 1)
        ]
        has_dropout = fraction("dropout", dropout) > 0
        self.dropout = Dropout(dropout, inverted_dropout, random) if has_dropout else None

    def forward(self, x: Any) -> Any:
        x = self.layers[0](x)
        for layer in self.layers[1:]:
            x = layer(self.dropout(x) if self.dropout else x)
        return x[0] if isinstance(x, list) and len(x) == 1 else x

    def __repr__(self) -> str:
        parts = [*self.layers, self.dropout] if self.dropout else self.layers
        return f"MLP({', '.join(map(repr, parts))})"


def layers_of(model: Module) -> list[tuple[Layer | Neuron, list[Neuron]]]:
    """Return each Layer in the model with its neurons, and then each Neuron that is in none."""
    modules = model.modules()
    layers = [(module, module.neurons) for module in modules if isinstance(module, Layer)]
    inside = {id(neuron) for _, neurons in layers for neuron in neurons}
    return [*layers, *((m, [m]) for m in modules if isinstance(m, Neuron) and id(m) not in inside)]
