"""Optimizers: they turn each parameter's `.grad` into a change of its `.data`."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable
from itertools import repeat

from autograd_core import NumericError, Value

from .checks import fraction, non_negative, positive
from .module import not_a_leaf

Triple = tuple[float, float, float]


class Optimizer:
    """θ ← θ − lr · direction, where a subclass's `rule` gives the direction.

    A rule is a plain function of floats, so that the compiled engine runs the very same one. It
    may keep two numbers for each parameter, which are stored in `first` and `second`.
    """

    def __init__(self, parameters: Iterable[Value], lr: float) -> None:
        if not isinstance(parameters, Iterable):
            raise TypeError("an optimizer takes a list of Values, such as model.parameters()")
        self.parameters = list(dict.fromkeys(parameters))
        if not self.parameters or not all(isinstance(p, Value) for p in self.parameters):
            raise ValueError("an optimizer needs one or more Values, such as model.parameters()")
        for parameter in self.parameters:
            if parameter.op:
                raise not_a_leaf(parameter, "the optimizer was given")
        self.lr = non_negative("lr", lr)
        self.steps = 0
        self.first = [0.0] * len(self.parameters)
        self.second = [0.0] * len(self.parameters)

    @staticmethod
    def rule(grad: float, first: float, second: float, step: float, settings: Triple) -> Triple:
        """The direction, and the new `first` and `second`."""
        raise NotImplementedError

    def settings(self) -> Triple:
        return 0.0, 0.0, 0.0

    def zero_grad(self) -> None:
        for parameter in self.parameters:
            parameter.grad = 0.0

    def step(self, max_step: float | None = None) -> None:
        """Move every parameter that is not frozen: by at most `max_step` in all, if given."""
        rule, settings, count = self.rule, self.settings(), self.steps + 1.0
        results = [
            (0.0, first, second) if p.frozen else rule(p.grad, first, second, count, settings)
            for p, first, second in zip(self.parameters, self.first, self.second, strict=True)
        ]
        directions, firsts, seconds = zip(*results, strict=True)
        rate = self.lr
        if max_step is not None:
            rate *= shrinkage(rate * math.hypot(*directions), positive("max_step", max_step))
        moved = [p.data - rate * d for p, d in zip(self.parameters, directions, strict=True)]
        if not all(map(math.isfinite, (*moved, *seconds))):
            checks = zip(self.parameters, moved, seconds, strict=True)
            culprit = next(p for p, new, kept in checks if not math.isfinite(new + 0 * kept))
            raise NumericError(f"the update of {culprit!r} is not a finite number", culprit)
        assign(self.parameters, moved)
        self.steps, self.first, self.second = self.steps + 1, list(firsts), list(seconds)


class SGD(Optimizer):
    """Gradient descent. With momentum β: v ← β v + ∇J, then θ ← θ − lr · v."""

    def __init__(self, parameters: Iterable[Value], lr: float = 0.1, momentum: float = 0.0) -> None:
        super().__init__(parameters, lr)
        self.momentum = fraction("momentum", momentum)

    def settings(self) -> Triple:
        return self.momentum, 0.0, 0.0

    @staticmethod
    def rule(grad: float, first: float, second: float, step: float, settings: Triple) -> Triple:
        velocity = settings[0] * first + grad
        return velocity, velocity, 0.0


class Adam(Optimizer):
    """Each parameter moves by its running mean gradient, over the running size of its gradient."""

    def __init__(
        self,
        parameters: Iterable[Value],
        lr: float = 0.01,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
    ) -> None:
        super().__init__(parameters, lr)
        self.betas = fraction("betas[0]", betas[0]), fraction("betas[1]", betas[1])
        self.eps = positive("eps", eps)

    def settings(self) -> Triple:
        return *self.betas, self.eps

    @staticmethod
    def rule(grad: float, first: float, second: float, step: float, settings: Triple) -> Triple:
        beta1, beta2, eps = settings
        mean = beta1 * first + (1 - beta1) * grad
        square = beta2 * second + (1 - beta2) * grad * grad
        # Both averages start at 0, so early on they are too small by these factors.
        fix_mean, fix_square = 1 / (1 - beta1**step), 1 / (1 - beta2**step)
        return mean * fix_mean / (math.sqrt(square * fix_square) + eps), mean, square


def clip_gradients(parameters: Iterable[Value], max_norm: float) -> float:
    """Shorten the gradient to at most `max_norm`, and return the length that it had."""
    moving = [parameter for parameter in parameters if not parameter.frozen]
    norm = math.hypot(*(parameter.grad for parameter in moving))
    factor = shrinkage(norm, positive("clip_norm", max_norm))
    for parameter in moving:
        parameter.grad *= factor
    return norm


def shrinkage(length: float, limit: float) -> float:
    """The factor that brings a vector of this length within `limit`."""
    return limit / length if length > limit else 1.0


def exploded(cost: float, first_cost: float) -> bool:
    """Whether a run has diverged. Waiting for an overflow would let a short run pass as fine."""
    return not abs(cost) <= 1e20 * max(abs(first_cost), 1.0)


def assign(parameters: Iterable[Value], numbers: Iterable[object], field: str = "data") -> None:
    """Set each parameter in one call into C, so that Ctrl-C cannot leave the job half done."""
    deque(map(setattr, parameters, repeat(field), numbers), maxlen=0)
