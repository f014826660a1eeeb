"""`Dropout` silences outputs at random while training."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from autograd_core import Array, Op, Value

from .checks import fraction
from .module import Module
from .randomness import Seed, first_counter, generator, uniform

survives = Op(
    "survives",
    "1 for a value that dropout lets through, and otherwise 0",
    lambda counter, rate: 1.0 if uniform(int(counter)) >= rate else 0.0,
    lambda out, counter, rate: 0.0,
    lambda out, counter, rate: 0.0,
)


class Dropout(Module):
    """In training, each value is zeroed with probability `rate`.

    To keep the mean the same, evaluation scales everything by 1 − rate. The `inverted` form
    scales the survivors by 1/(1 − rate) in training instead.
    """

    def __init__(self, rate: float, inverted: bool = False, seed: Seed = None) -> None:
        self.rate = fraction("the dropout rate", rate)
        self.inverted = inverted
        self.first_counter: Any = first_counter(generator(seed, "dropout"))
        self.drawn = 0

    def forward(self, x: Any) -> Any:
        if not isinstance(x, Iterable):
            return self.forward([x])[0]
        keep = 1 - self.rate
        x = x if isinstance(x, Array) else list(x)
        is_off = not isinstance(self.rate, Value) and self.rate == 0  # a page leaves the rate open
        if is_off or (self.inverted and not self.training):
            return x
        if not self.training:
            return x * keep if isinstance(x, Array) else [value * keep for value in x]
        if isinstance(x, Array):
            return x * Array.of(x.shape, [self._draw() for _ in x.entries], "mask")
        return [value * self._draw() for value in x]

    def _draw(self) -> Any:
        self.drawn += 1
        survived = survives(self.first_counter + self.drawn, self.rate)
        return survived / (1 - self.rate) if self.inverted else survived

    def __setstate__(self, state: dict[str, Any]) -> None:
        old_names = {"first_ticket": "first_counter"}  # in pickles up to 0.2.0
        vars(self).update({old_names.get(name, name): kept for name, kept in state.items()})

    def __repr__(self) -> str:
        return f"Dropout({self.rate}{', inverted=True' if self.inverted else ''})"
