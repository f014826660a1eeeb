"""Neural nets made of Values.

Read `layers.py`, `losses.py` and `optimizers.py` first. `training/eager.py` is the training loop.
"""

import sys
from typing import TYPE_CHECKING, Any

try:
    from autograd_core import on_first_use
except ImportError as error:
    raise ImportError(
        f"your own {error.path} hides gradwalk's package autograd_core: to use gradwalk's, "
        "rename yours, say to my_autograd_core.py"
    ) from error

from . import activations, checks, data, datasets, randomness
from .activations import softmax
from .convolution import convolve, max_pool
from .data import Table, as_row, read_samples
from .dropout import Dropout
from .evolution import EvolutionStrategies
from .layers import MLP, Layer, Neuron, layers_of
from .losses import (
    binary_cross_entropy,
    cross_entropy,
    half_squared_error,
    kl_divergence,
    l1_penalty,
    l2_penalty,
    mse,
    one_hot,
)
from .module import Module
from .optimizers import SGD, Adam, Optimizer, clip_gradients
from .support.module_base import ModuleBase, mode
from .support.recording import LayerCall, watching_layers
from .support.updates import assign

if TYPE_CHECKING:
    from .backends.recording import CompileError
    from .history import History, Snapshot
    from .storage import from_torch, load, save
    from .training import Loss, Objective, browser, fit

__all__ = [
    "MLP", "SGD", "Adam", "CompileError", "Dropout", "EvolutionStrategies", "History", "Layer",
    "Module", "Neuron", "Optimizer", "binary_cross_entropy", "clip_gradients", "convolve",
    "cross_entropy", "datasets", "fit", "from_torch", "half_squared_error", "kl_divergence",
    "l1_penalty", "l2_penalty", "load", "max_pool", "mse", "one_hot", "save", "softmax",
]  # fmt: skip

# For code that is built on the nets, as `viz` is.
__all__ += [
    "LayerCall", "Loss", "Objective", "Snapshot", "Table", "activations", "as_row", "assign",
    "browser", "checks", "data", "layers_of", "mode", "randomness", "read_samples",
    "watching_layers",
]  # fmt: skip

# These take most of the time that importing needs, and a script that only draws a net uses none.
_HOMES = {
    "backends.recording": "CompileError",
    "history": "History Snapshot",
    "storage": "from_torch load save",
    "training": "Loss Objective browser fit",
}
__getattr__ = on_first_use(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__


def _predict(model: Module, X: Any, engine: str) -> list[Any]:
    from .training import predict

    return predict(model, X, engine)


ModuleBase._predict = _predict

# Pickles from earlier releases name these modules by their old paths.
sys.modules |= {"nn.labels": data.labels, "nn.probability": activations}
