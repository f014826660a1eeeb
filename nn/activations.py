"""These are the activation functions by name, and the initial weights that suit each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import sqrt
from typing import Any, TypeAlias

from autograd_core import BUILT_IN, Array, Value, as_operand, shapes

from .support.logits import array_softmax
from .support.matrix_forms import apply_to_lists
from .support.names import name_of as name_of

Activation: TypeAlias = str | Callable[[Value], Value]

ACTIVATIONS: dict[str, Callable[[Value], Value]] = {
    "linear": Value.__pos__,
    "tanh": Value.tanh,
    "sigmoid": Value.sigmoid,
    "relu": Value.relu,
    "leaky_relu": Value.leaky_relu,
    "softplus": Value.softplus,
    "sin": Value.sin,
}


def softmax(logits: Any, axis: int = -1) -> Any:
    """Turn logits into the probabilities eᶻⁱ / Σ eᶻʲ. Each row of a matrix gets its own.

    With `axis=0`, each column does. A list gives a list, and an Array an Array.

    >>> [p.data for p in softmax([1000, 0])]
    [1.0, 0.0]
    """
    if isinstance(logits, Array):
        is_by_column = shapes.axis_of(logits, axis) == 0 and logits.ndim == 2
        return array_softmax(logits.T).T if is_by_column else array_softmax(logits)
    if axis != -1:
        raise ValueError("softmax takes an axis only for an Array")
    if not (logits := list(logits)):
        raise ValueError("softmax needs at least one logit")
    return apply_to_lists(array_softmax, [as_operand(logits)], "softmax")


def activate(z: Array, activation: Activation) -> Any:
    """Apply an activation to a whole Array, as one array op. "linear" needs none."""
    if callable(activation):
        return z.map(activation, name_of(activation))
    if activation == "softmax":
        return softmax(z)
    return z if activation == "linear" else getattr(z, activation)()


def checked(activation: Activation) -> Activation:
    """Return `activation` as a key of ACTIVATIONS, or as the function that it is."""
    for name, method in ACTIVATIONS.items():
        if activation is method or activation is BUILT_IN.get(name, method):
            return name
    if callable(activation):
        return activation
    name = str(activation).strip().lower()
    if name not in ACTIVATIONS:
        raise ValueError(
            f"unknown activation {activation!r}: choose from {', '.join(ACTIVATIONS)}, "
            "softmax (for a whole layer), or give a function of one Value"
        )
    return name


def function_of(activation: Activation) -> Callable[[Value], Value]:
    return activation if callable(activation) else ACTIVATIONS[activation]


def one_for_each(activation: Activation | Sequence[Activation], layers: int) -> list[Activation]:
    """Return an activation for each hidden layer, given a list of them or one for all."""
    if isinstance(activation, str) or callable(activation):
        return [activation if activation == "softmax" else checked(activation)] * layers
    if len(activation) != layers:
        raise ValueError(
            f"got {len(activation)} activations for {layers} hidden layers; "
            "the last layer's goes in output="
        )
    return list(activation)


def is_softmax(activation: Activation, outputs: int) -> bool:
    """Say whether a layer's activation is the softmax, which a lone neuron is refused."""
    found = name_of(activation).strip().lower() == "softmax"
    if found and outputs == 1:
        raise ValueError('the softmax of one neuron is always 1: use "sigmoid", or more neurons')
    return found


def weight_range(activation: Activation, inputs: int) -> float:
    """Weights drawn evenly from ± this keep a signal's size the same from layer to layer."""
    drops_half = name_of(activation) in ("relu", "leaky_relu", "softplus")
    variance = (2 if drops_half else 1) / inputs  # He's rule, or LeCun's
    return sqrt(3 * variance)
