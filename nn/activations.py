"""The activation functions by name, and the initial weights that suit each."""

from __future__ import annotations

from collections.abc import Callable
from math import sqrt
from typing import TypeAlias

from autograd_core import BUILT_IN, Value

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


def checked(activation: Activation) -> Activation:
    """`activation` as a key of ACTIVATIONS, or the function that it is."""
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


def name_of(activation: Activation) -> str:
    if isinstance(activation, str):
        return activation
    name = str(getattr(activation, "name", None) or getattr(activation, "__name__", ""))
    return name if name.isidentifier() else "g"


def weight_range(activation: Activation, inputs: int) -> float:
    """Weights drawn evenly from ± this keep a signal's size the same from layer to layer."""
    drops_half = name_of(activation) in ("relu", "leaky_relu", "softplus")
    variance = (2 if drops_half else 1) / inputs  # He's rule, or LeCun's
    return sqrt(3 * variance)
