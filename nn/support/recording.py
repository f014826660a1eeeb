"""Layers and neurons name their results here, and tell whoever watches what they computed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, NamedTuple

from autograd_core import Array, StandIn, Value, as_operand, current_group

from ..data import as_row, is_list
from .matrix_forms import LayerGroup

Forward = Callable[[Any, Any], Any]
_NUMBERS = frozenset({Value, float, int})


class LayerCall(NamedTuple):
    """This is one call of a Layer, or of a Neuron outside any. The lists are flat.

    `z` has None for a neuron whose own `forward` does not say what its weighted sum is.
    """

    owner: Any
    inputs: list[Any]
    z: list[Any]
    a: list[Any]


# Each call that ends is added to this list, if there is one.
_calls: ContextVar[list[LayerCall] | None] = ContextVar("calls", default=None)


@contextmanager
def watching_layers() -> Iterator[list[LayerCall]]:
    """Give a list that gains each layer call that is made inside the block."""
    calls: list[LayerCall] = []
    token = _calls.set(calls)
    try:
        yield calls
    finally:
        _calls.reset(token)


def record_neuron(neuron: Any, x: Any, z: Any, a: Any) -> Any:
    """Name a neuron's results, tell whoever watches, and return `a`."""
    z.label, a.label = neuron.z_name, neuron.a_name
    if (calls := _calls.get()) is not None:
        lists = (x.entries, z.entries, a.entries) if isinstance(x, Array) else (list(x), [z], [a])
        calls.append(LayerCall(neuron, *lists))
    return a


def recorded_layer(forward: Forward) -> Forward:
    """Let `Layer.forward` take any kind of row, and have it name and record its results."""

    @wraps(forward)
    def recorded(layer: Any, x: Any) -> Any:
        if isinstance(x, Array):
            return _on_array(forward, layer, x)
        x = as_row(x)
        if x and type(x[0]) not in _NUMBERS:
            if is_list(x[0]):
                raise TypeError(
                    "a layer takes one row of numbers, and this is a list of rows: for a batch "
                    "give Array(X), or use predict(X)"
                )
            if isinstance(x[0], StandIn) and layer._is_one_matrix():
                return _on_array(forward, layer, as_operand(x)).entries  # W x + b as one op
        if (calls := _calls.get()) is None:
            a = forward(layer, x)
        else:
            z, a = _sums_and_outputs(forward, layer, x)
            calls.append(LayerCall(layer, list(x), z, list(a)))
        if layer.softmax:  # its neurons are linear, so what they give is z
            for neuron, logit, p in zip(layer.neurons, a[0].operands[1:], a, strict=True):
                logit.label, p.label = neuron.z_name, neuron.a_name
        group = current_group()
        if type(group) is LayerGroup and group.owner is layer:
            group.remember(a)
        return a

    return recorded


def _on_array(forward: Forward, layer: Any, x: Array) -> Any:
    if layer._is_one_matrix():
        a = forward(layer, x)
        z = a if layer.activation == "linear" else a.source.operands[0]
        z.label, a.label = "z", "a"
        sums = z.entries
    else:
        rows = x.rows() if x.ndim == 2 else [x.entries]
        passes = [_sums_and_outputs(forward, layer, row) for row in rows]
        sums = [z for of_row, _ in passes for z in of_row]
        outputs = [a for _, of_row in passes for a in of_row]
        a = Array.of((*x.shape[:-1], len(layer.neurons)), outputs, "a")
    if (calls := _calls.get()) is not None:
        calls.append(LayerCall(layer, x.entries, sums, a.entries))
    return a


def _sums_and_outputs(forward: Forward, layer: Any, x: list[Any]) -> tuple[list[Any], list[Any]]:
    with watching_layers() as calls:
        a = forward(layer, x)
    sums = {id(call.owner): call.z[0] for call in calls}
    return [sums.get(id(neuron)) for neuron in layer.neurons], a
