"""`Objective`: a model with its loss, as a function of one sample."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeAlias

from autograd_core import NumericError, Value, ops
from autograd_core.backward import topological_order
from autograd_core.op import BUILT_IN
from autograd_core.value import make_node

from .data import Table, read_samples
from .datum import lent
from .dropout import Dropout
from .layers import MLP, Layer, Neuron, as_row
from .losses import (
    binary_cross_entropy,
    cross_entropy,
    kl_divergence,
    mse,
    require_probability,
    target_distribution,
)
from .module import Module, mode

Loss: TypeAlias = str | Callable[[Any, Any], Value]


def _kl(prediction: Any, target: Any) -> Value:
    return kl_divergence(target_distribution(target, len(as_row(prediction))), as_row(prediction))


LOSSES: dict[str, Callable[[Any, Any], Value]] = {
    "mse": mse,
    "bce": binary_cross_entropy,
    "cross_entropy": cross_entropy,
    "kl": _kl,
}
_BUILT_IN = (Neuron, Layer, MLP, Dropout)


class Objective:
    """Runs `model`, and then `loss`, on one sample. Your own code is always handed Values."""

    def __init__(self, model: Module, loss: Loss = "mse") -> None:
        if not isinstance(model, Module):
            raise TypeError(f"the model must be an nn.Module, not a {type(model).__name__}")
        if not callable(loss) and loss not in LOSSES:
            raise ValueError(
                f"unknown loss {loss!r}: choose from {', '.join(LOSSES)}, "
                "or give a function f(prediction, target)"
            )
        self.model = model
        self.loss = loss if callable(loss) else LOSSES[loss]
        if self.loss is kl_divergence:  # it takes its arguments the other way round
            self.loss = _kl
        self.loss_name = next((name for name, f in LOSSES.items() if f is self.loss), "")
        self._own_code = not all(_is_built_in(module) for module in model.modules())

    def output(self, x: list[Any]) -> Any:
        if not self._own_code:
            return self.model(x)
        with lent(x) as values:
            return self.model(values)

    def loss_of(self, prediction: Any, y: list[Any]) -> Value:
        if self.loss_name:
            return self.loss(prediction, y[0] if len(y) == 1 else y)
        with lent(y) as values:
            result = self.loss(prediction, values[0] if len(y) == 1 else values)
        if not isinstance(result, Value):
            raise TypeError(f"the loss must return one Value, not a {type(result).__name__}")
        return result

    def __call__(self, x: list[Any], y: list[Any]) -> Value:
        return self.loss_of(self.output(x), y)

    def read(self, X: Any, y: Any, which: str = "") -> tuple[Table, Table]:
        """The data as tables, with every target checked before any training starts."""
        inputs, targets = read_samples(X, y, which)
        with mode(self.model, training=False):
            first_output = as_row(self.output(inputs[0]))
        outputs = len(first_output)
        if not which and (self._own_code or not self.is_pure()):
            self._warn_of_strays(first_output)
        if self.loss_name in ("mse", "bce") and outputs != targets.width:
            raise ValueError(
                f"the model has {outputs} outputs, but {targets.name} has {targets.width} columns"
                + '; for class numbers use loss="cross_entropy"' * (targets.width == 1)
            )
        if self.loss_name == "bce":
            for extreme in (min(targets.cells), max(targets.cells)):
                require_probability(extreme, f"a label in {targets.name}")
        elif self.loss_name in ("cross_entropy", "kl") and outputs > 1:
            for target in set(targets.cells) if targets.width == 1 else set(map(tuple, targets)):
                target_distribution(target, outputs)
        return inputs, targets

    def _warn_of_strays(self, outputs: list[Any]) -> None:
        listed = set(self.model.parameters())
        for node in graph_behind(outputs):
            if node.op is None and node.parameter and not node.frozen and node not in listed:
                warnings.warn(
                    f"forward uses the parameter {node!r}, which model.parameters() cannot find, "
                    "so it is not trained: make the object that holds it an nn.Module",
                    stacklevel=4,
                )
                return

    @contextmanager
    def forgetting_probes(self, x: list[float]) -> Iterator[None]:
        """After a recording, run once on real numbers, in case `forward` kept one of its Values."""
        try:
            yield
        finally:
            if self._own_code:
                with mode(self.model, training=False), suppress(NumericError):
                    self.output(x)

    def is_pure(self) -> bool:
        """Whether it is known that no hidden state can change what one recording sees."""
        return all(map(_is_pure, self.model.modules())) and bool(
            self.loss_name or getattr(self.loss, "pure", False)
        )


def graph_behind(outputs: list[Any]) -> list[Value]:
    """Every node that any of the outputs depends on, found in one walk."""
    ends = [output for output in outputs if isinstance(output, Value)]
    joint = make_node(ops.total, 0.0, ends, [0.0] * len(ends))
    return list(topological_order(joint))[:-1]


def _is_built_in(module: Module) -> bool:
    """Whether only this package's code runs. A subclass that overrides none of it counts."""
    base = next((kind for kind in _BUILT_IN if isinstance(module, kind)), None)
    return base is not None and all(
        getattr(getattr(module, name), "__func__", None) is getattr(base, name)
        for name in ("__call__", "forward", "_draw")
        if hasattr(base, name)
    )


def _is_pure(module: Module) -> bool:
    if not _is_built_in(module):
        return _promises(module)
    activation = module.activation if isinstance(module, Neuron) else ""
    known = isinstance(activation, str) or activation in BUILT_IN.values()
    return known or module.pure or getattr(activation, "pure", False)


def _promises(module: Module) -> bool:
    """Whether `pure` is set, other than by a base class for a `forward` that is now overridden."""
    if "pure" in vars(module):
        return module.pure
    promiser = next(kind for kind in type(module).__mro__ if "pure" in vars(kind))
    return module.pure and getattr(promiser, "forward", Module.forward) in (
        Module.forward,
        type(module).forward,
    )
