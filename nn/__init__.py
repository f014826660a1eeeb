"""Neural nets made of Values.

Read `layers.py`, `losses.py` and `optimizers.py` first. `eager.py` is the training loop.
"""

from . import datasets
from .compiled.recording import CompileError
from .dropout import Dropout
from .evolution import EvolutionStrategies
from .history import History
from .layers import MLP, Layer, Neuron
from .losses import (
    binary_cross_entropy,
    cross_entropy,
    kl_divergence,
    l1_penalty,
    l2_penalty,
    mse,
    one_hot,
)
from .module import Module
from .optimizers import SGD, Adam, Optimizer, clip_gradients
from .probability import softmax
from .storage import load, save
from .training import fit

__all__ = [
    "MLP", "SGD", "Adam", "CompileError", "Dropout", "EvolutionStrategies", "History", "Layer",
    "Module", "Neuron", "Optimizer", "binary_cross_entropy", "clip_gradients", "cross_entropy",
    "datasets", "fit", "kl_divergence", "l1_penalty", "l2_penalty", "load", "mse", "one_hot",
    "save", "softmax",
]  # fmt: skip
