"""These bases give a Neuron and a Layer their names, their groups, and their weights as arrays."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from autograd_core import Array, Group, Value, to_float

from ..data import Table, as_row
from .matrix_forms import LayerGroup, as_matrix
from .names import name_of, place_in, subscripts, suffix_of


class NeuronBase:
    activation: Any
    w: list[Value]
    b: Any
    _layer_number = _number = 0  # 0 is for a neuron in no layer, or a layer in no MLP

    def as_vector(self) -> Array:
        """Return w as an Array. Its entries are the neuron's own Values, and not copies."""
        return Array.of((len(self.w),), list(self.w), "w")

    def _take_place(self, layer: int, position: int) -> None:
        self._layer_number, self._number = layer, position
        self.z_name, self.a_name = (letter + suffix_of(layer, position) for letter in "za")

    def _name_parameters(self) -> None:
        stem = "w" + suffix_of(self._layer_number, 0)
        for weight, ending in zip(self.w, subscripts(self._number, len(self.w)), strict=True):
            weight.label = stem + ending
        if self.b is not None:
            self.b.label = "b" + self.z_name[1:]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_number" not in state:  # an old pickle has its place only in its names
            self._layer_number, self._number = place_in(state.get("z_name", ""))

    def _new_group(self) -> Group:
        return Group("neuron", self, self._number)

    def __repr__(self) -> str:
        no_bias = ", bias=False" if self.b is None else ""
        return f"Neuron({len(self.w)}, {name_of(self.activation)!r}{no_bias})"


class LayerBase:
    neurons: list[Any]
    softmax: bool

    @property
    def activation(self) -> Any:
        return "softmax" if self.softmax else self.neurons[0].activation

    def _new_group(self) -> Group:
        return LayerGroup("layer", self, getattr(self.neurons[0], "_layer_number", 0))

    def as_arrays(self) -> tuple[Array, Array | float]:
        """Return W and b. Their entries are the neurons' own Values, and not copies."""
        biases = [0.0 if neuron.b is None else neuron.b for neuron in self.neurons]
        return as_matrix([neuron.w for neuron in self.neurons], biases)

    def get_weights(self, fold_bias: bool = False) -> list[list[float]]:
        """Return W, with a row for each neuron. A folded bias is column 0, for an input of 1."""
        rows = [[w.data for w in neuron.w] for neuron in self.neurons]
        pairs = zip(self.get_biases(), rows, strict=True)
        return [[bias, *row] for bias, row in pairs] if fold_bias else rows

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
            for pair in zip([neuron.b, *neuron.w] if fold_bias else neuron.w, row, strict=True)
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

    def _is_one_matrix(self) -> bool:
        """Say whether its neurons amount to g(W x + b), with one g and no code of their own."""
        first = self.neurons[0]
        for neuron in self.neurons:
            if type(neuron).__module__ != "nn.layers" or "forward" in neuron.__dict__:
                return False
            if neuron.activation != ("linear" if self.softmax else first.activation):
                return False
        return True

    def __repr__(self) -> str:
        inputs = len(self.neurons[0].w)
        no_bias = ", bias=False" if all(neuron.b is None for neuron in self.neurons) else ""
        return f"Layer({inputs}, {len(self.neurons)}, {name_of(self.activation)!r}{no_bias})"
