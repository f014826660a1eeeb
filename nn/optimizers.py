"""An optimizer turns each parameter's `.grad` into a change of its `.data`."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TypeAlias

from autograd_core import Array, Value, values_of

from .checks import fraction, non_negative, positive
from .support.parameters import trainable
from .support.updates import assign, require_finite, shrinkage

Parameters: TypeAlias = Iterable[Value | Array]
Triple: TypeAlias = tuple[float, float, float]


class Optimizer:
    """A step is θ ← θ − lr · direction, where a subclass's `rule` gives the direction.

    A rule is a plain function of floats, so that every back end runs the very same one. It may
    remember two numbers for each parameter, which are kept in `first` and `second`.
    """

    def __init__(self, parameters: Parameters, lr: float) -> None:
        self.parameters = trainable(parameters)
        self.lr = non_negative("lr", lr)
        self.steps = 0
        self.first = [0.0] * len(self.parameters)
        self.second = [0.0] * len(self.parameters)

    @staticmethod
    def rule(grad: float, first: float, second: float, step: float, settings: Triple, /) -> Triple:
        """Return the direction, and the new `first` and `second`."""
        raise NotImplementedError("an Optimizer of your own needs a rule, as SGD has")

    def settings(self) -> Triple:
        return 0.0, 0.0, 0.0

    def zero_grad(self) -> None:
        for parameter in self.parameters:
            parameter.grad = 0.0

    def step(self, max_step: float | None = None) -> None:
        """Move every parameter that is not frozen: by at most `max_step` in all, if given."""
        rule, step, settings, lr = self.rule, self.steps + 1.0, self.settings(), self.lr
        results = [
            (0.0, first, second) if p.frozen else rule(p.grad, first, second, step, settings)
            for p, first, second in zip(self.parameters, self.first, self.second, strict=True)
        ]
        directions, firsts, seconds = zip(*results, strict=True)
        if max_step is not None:
            lr *= shrinkage(lr * math.hypot(*directions), positive("max_step", max_step))
        moved = [p.data - lr * d for p, d in zip(self.parameters, directions, strict=True)]
        require_finite(self.parameters, moved, seconds)
        assign(self.parameters, moved)
        self.steps, self.first, self.second = self.steps + 1, list(firsts), list(seconds)


class SGD(Optimizer):
    """Gradient descent follows the gradient, or with momentum a running sum of gradients."""

    def __init__(self, parameters: Parameters, lr: float = 0.1, momentum: float = 0.0) -> None:
        super().__init__(parameters, lr)
        self.momentum = fraction("momentum", momentum)

    @staticmethod
    def rule(grad: float, velocity: float, unused: float, step: float, settings: Triple) -> Triple:
        momentum = settings[0]
        velocity = momentum * velocity + grad
        return velocity, velocity, 0.0

    def settings(self) -> Triple:
        return self.momentum, 0.0, 0.0


class Adam(Optimizer):
    """Each parameter moves by its running mean gradient, over the running size of its gradient."""

    def __init__(
        self,
        parameters: Parameters,
        lr: float = 0.01,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
    ) -> None:
        super().__init__(parameters, lr)
        self.betas = fraction("betas[0]", betas[0]), fraction("betas[1]", betas[1])
        self.eps = positive("eps", eps)

    @staticmethod
    def rule(grad: float, mean: float, square: float, step: float, settings: Triple) -> Triple:
        beta1, beta2, eps = settings
        mean = beta1 * mean + (1 - beta1) * grad
        square = beta2 * square + (1 - beta2) * grad * grad
        # Both averages start at 0, so early on they are too small by these factors.
        fix_mean, fix_square = 1 / (1 - beta1**step), 1 / (1 - beta2**step)
        return mean * fix_mean / (math.sqrt(square * fix_square) + eps), mean, square

    def settings(self) -> Triple:
        return *self.betas, self.eps


def clip_gradients(parameters: Parameters, max_norm: float) -> float:
    """Shorten the gradient to at most `max_norm`, and return the length that it had."""
    moving = [p for given in parameters for p in values_of(given) if not p.frozen]
    norm = math.hypot(*(parameter.grad for parameter in moving))
    factor = shrinkage(norm, positive("max_norm", max_norm))
    for parameter in moving:
        parameter.grad *= factor
    return norm
