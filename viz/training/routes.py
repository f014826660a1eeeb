"""`Route`: the points that an optimizer visits on a function of two parameters."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from autograd_core import NumericError, Value, gradients, kind_of, number_of
from nn import SGD, Adam, EvolutionStrategies, Optimizer, as_row, assign

Cost = Callable[[Value, Value], Any]
Maker = Callable[[list[Value]], Optimizer]
Makers = Mapping[str, Maker] | Sequence[Maker] | Maker | None

_USUAL: list[Callable[..., Optimizer]] = [SGD, partial(SGD, momentum=0.8), Adam]
_RATES = [digit * 10.0**power for power in range(-8, 3) for digit in (1, 3)]


@dataclass
class Route:
    name: str
    points: Any  # a row for the start, and one for each step
    costs: list[float]  # at each point, but for a last one where it failed
    failed: bool  # it met an overflow, or left the function's domain

    @property
    def diverges(self) -> bool:
        """Whether it ends above its start and is still climbing, or flees at a growing pace."""
        strides = np.abs(np.diff(self.points, axis=0)).max(axis=1)
        climbs = self.costs[0] < max(self.costs[-2:]) == max(self.costs)
        flees = len(strides) > 20 and strides[-1] == strides.max() > 100 * np.median(strides) > 0
        return bool((climbs and len(strides) > 5) or flees)


def routes(cost: Cost, start: Sequence[float], makers: Makers, steps: int) -> list[Route]:
    """With no `makers`: SGD, momentum and Adam, each at the rate that suits this function."""
    if makers is None:
        return [_at_a_good_rate(cost, start, kind, steps) for kind in _USUAL]
    named = makers.items() if isinstance(makers, Mapping) else [("", m) for m in as_row(makers)]
    if not named:
        raise ValueError("optimizers is empty: give one or more, or leave it out")
    return [_follow(cost, start, maker, steps, str(name)) for name, maker in named]


def _follow(cost: Cost, start: Sequence[float], maker: Maker, steps: int, name: str = "") -> Route:
    point = list(map(Value, start))
    optimizer = maker(point) if callable(maker) else None
    if not isinstance(optimizer, Optimizer) or not set(point) <= set(optimizer.parameters):
        raise TypeError(
            "each route needs an optimizer of its own, so give a function that makes one from "
            f"the parameters, as in lambda p: SGD(p, lr=0.1), and not this {kind_of(maker)}"
        )
    name, height = name or _described(optimizer), cost(*point)
    visited, costs = [list(start)], [number_of(height)]
    try:
        for _ in range(steps):
            if isinstance(optimizer, EvolutionStrategies):
                optimizer.estimate(lambda: cost(*point))
            else:  # backward() would also write to any Value that the function closes over
                slopes = gradients(height, point) if isinstance(height, Value) else [0.0, 0.0]
                assign(point, slopes, "grad")
            optimizer.step()
            visited.append([parameter.data for parameter in point])
            height = cost(*point)
            costs.append(number_of(height))
    except NumericError:
        return Route(name, np.array(visited), costs, failed=True)
    return Route(name, np.array(visited), costs, failed=False)


def _at_a_good_rate(
    cost: Cost, start: Sequence[float], kind: Callable[..., Optimizer], steps: int
) -> Route:
    """The lowest rate that descends about as far as any: a higher one only adds jumps."""
    tried = [_follow(cost, start, partial(kind, lr=rate), steps) for rate in _RATES]
    steady = [r for r in tried if not (r.failed or r.diverges) and max(r.costs) == r.costs[0]]
    drops = [(route.costs[0] - route.costs[-1], route) for route in steady or tried[:1]]
    best = max(drop for drop, _ in drops)
    return next(route for drop, route in drops if drop >= best - 0.002 * abs(best))


def _described(optimizer: Optimizer) -> str:
    momentum = getattr(optimizer, "momentum", 0)
    name = f"{type(optimizer).__name__}, rate {optimizer.lr:g}"
    return f"{name}, momentum {momentum:g}" if momentum else name
