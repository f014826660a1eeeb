"""`plot_descent`: optimizers' routes over the contours of a function of two parameters."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from inspect import signature
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from autograd_core import NumericError, Value, gradients, kind_of, number_of
from nn import SGD, Adam, EvolutionStrategies, Optimizer, as_row, assign
from nn.checks import whole

from .. import palette
from .axes import legend_below, literal, nth_colour, styled

Cost = Callable[[Value, Value], Any]
Maker = Callable[[list[Value]], Optimizer]

_USUAL: list[Callable[..., Optimizer]] = [SGD, partial(SGD, momentum=0.8), Adam]
_RATES = [digit * 10.0**power for power in range(-8, 3) for digit in (1, 3)]
_CELLS, _LEVELS = 90, 14
_MARKERS = "os^Dv"


def plot_descent(
    function: Cost,
    start: Sequence[float] | Mapping[str, float],
    optimizers: Mapping[str, Maker] | Sequence[Maker] | Maker | None = None,
    steps: int = 100,
    ax: Axes | None = None,
    limits: Sequence[Sequence[float]] | None = None,
) -> Axes:
    """Plot each optimizer's route from `start`, on the contours of `function(a, b)`.

    start       two numbers, or {"a": 1, "b": 2} by the function's argument names
    optimizers  {"name": lambda parameters: SGD(parameters, lr=0.1), ...}, or a list of such
                functions. By default SGD, momentum and Adam, each at a rate that suits it
    limits      ((left, right), (bottom, top)); by default, a margin around the routes
    """
    cost, names, point = _read(function, start)
    steps = whole("steps", steps)
    if optimizers is None:
        found = [_at_a_good_rate(cost, point, kind, steps) for kind in _USUAL]
    elif isinstance(optimizers, Mapping):
        found = [Route(cost, point, maker, steps, str(name)) for name, maker in optimizers.items()]
    else:
        found = [Route(cost, point, maker, steps) for maker in as_row(optimizers)]
    if not found:
        raise ValueError("optimizers is empty: give one or more, or leave it out")
    # If no route finds the valley, one that is not drawn brings it into view.
    guides = [_at_a_good_rate(cost, point, SGD, steps)] if all(r.fault for r in found) else []
    low, high = _window(found + guides) if limits is None else _checked(limits)
    ax = styled(ax)
    _draw_contours(ax, cost, low, high)
    for index, route in enumerate(found):
        _draw_route(ax, route, index, low, high)
    ax.plot(*point, "o", color=palette.INK, markerfacecolor="white", markersize=8, zorder=5)
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    ax.set(xlabel=literal(names[0]), ylabel=literal(names[1]))
    legend_below(ax)
    return ax


def _read(function: Any, start: Any) -> tuple[Cost, list[str], list[float]]:
    """Give the function as it is to be called, the names of the axes, and the starting point."""
    if not callable(function):
        raise TypeError(
            "plot_descent takes a function of two Values, such as lambda x, y: x**2 + 5 * y**2, "
            f"and not a {kind_of(function)}"
        )
    by_name = isinstance(start, Mapping)
    point = list(map(number_of, start.values() if by_name else as_row(start)))
    if len(point) != 2:
        raise ValueError(f"the plane holds two parameters, but start has {len(point)}")
    if by_name:
        return lambda *both: function(**dict(zip(start, both, strict=True))), list(start), point
    names = list(signature(function).bind(*point).arguments)
    return function, names if len(names) == 2 else ["θ₁", "θ₂"], point


class Route:
    """It has the points that an optimizer visits, and a `fault` if it does not settle."""

    def __init__(
        self, cost: Cost, start: Sequence[float], maker: Maker, steps: int, name: str = ""
    ) -> None:
        point = list(map(Value, start))
        optimizer = maker(point) if callable(maker) else None
        if not isinstance(optimizer, Optimizer) or not set(point) <= set(optimizer.parameters):
            raise TypeError(
                "each route needs an optimizer of its own, so give a function that makes one from "
                f"the parameters, as in lambda p: SGD(p, lr=0.1), and not this {kind_of(maker)}"
            )
        momentum = f", momentum {m:g}" if (m := getattr(optimizer, "momentum", 0)) else ""
        self.name = name or f"{type(optimizer).__name__}, rate {optimizer.lr:g}{momentum}"
        height = cost(*point)
        visited, self.costs, self.fault = [list(start)], [number_of(height)], ""
        try:
            for _ in range(steps):
                if isinstance(optimizer, EvolutionStrategies):
                    optimizer.estimate(lambda: cost(*point))
                else:  # backward() would also write to any Value that the function closes over.
                    slopes = gradients(height, point) if isinstance(height, Value) else [0.0, 0.0]
                    assign(point, slopes, "grad")
                optimizer.step()
                visited.append([parameter.data for parameter in point])
                self.costs.append(number_of(height := cost(*point)))
        except NumericError:
            self.fault = f"a bad number at step {len(self.costs)}"
        self.points = np.array(visited)
        # It ends above its start and is still climbing, or it flees at a growing pace.
        strides = np.abs(np.diff(self.points, axis=0)).max(axis=1)
        climbs = len(strides) > 5 and self.costs[0] < max(self.costs[-2:]) == max(self.costs)
        flees = len(strides) > 20 and strides[-1] == strides.max() > 100 * np.median(strides) > 0
        if climbs or flees:
            self.fault = "diverges"


def _at_a_good_rate(
    cost: Cost, start: Sequence[float], kind: Callable[..., Optimizer], steps: int
) -> Route:
    """Take the lowest rate that descends about as far as any. A higher one only adds jumps."""
    tried = [Route(cost, start, partial(kind, lr=rate), steps) for rate in _RATES]
    steady = [route for route in tried if not route.fault and max(route.costs) == route.costs[0]]
    drops = [(route.costs[0] - route.costs[-1], route) for route in steady or tried[:1]]
    best = max(drop for drop, _ in drops)
    return next(route for drop, route in drops if drop >= best - 0.002 * abs(best))


def _window(found: list[Route]) -> tuple[Any, Any]:
    """Give the corners of a margin around the routes. Of a faulty one, only the start counts."""
    reach = 2 * np.maximum(np.abs(found[0].points[0]), 1)
    points = np.concatenate(
        [r.points[: _count_inside(r, -reach, reach)] if r.fault else r.points for r in found]
    )
    spans = np.ptp(points, axis=0)
    margin = 0.2 * np.where(spans > 1e-9 * reach, spans, 2 * reach)
    return points.min(axis=0) - margin, points.max(axis=0) + margin


def _checked(limits: Sequence[Sequence[float]]) -> tuple[Any, Any]:
    corners = np.array(limits, dtype=float).T
    if corners.shape != (2, 2) or not (corners[0] < corners[1]).all():
        raise ValueError(f"limits is ((left, right), (bottom, top)), each rising, not {limits}")
    return corners[0], corners[1]


def _count_inside(route: Route, low: Any, high: Any) -> int:
    """Count the points that come before the first one outside these corners."""
    inside = ((low <= route.points) & (route.points <= high)).all(axis=1)
    return len(inside) if inside.all() else int(inside.argmin())


def _draw_contours(ax: Axes, cost: Cost, low: Any, high: Any) -> None:
    def height(a: float, b: float) -> float:
        with suppress(NumericError):  # outside the function's domain, the plane stays blank
            return number_of(cost(Value(a), Value(b)))
        return np.nan

    xs, ys = np.linspace(low, high, _CELLS).T.tolist()
    heights = np.ma.masked_invalid([[height(x, y) for x in xs] for y in ys])
    levels = _levels(heights.compressed())
    if len(levels) < 2:
        return
    greys = [(1 - 0.11 * share,) * 3 for share in np.linspace(0, 1, len(levels) + 1)]
    ax.contourf(xs, ys, heights, levels, colors=greys, extend="both")
    lines = ax.contour(xs, ys, heights, levels, colors=palette.LINE, linewidths=0.5, linestyles="-")
    ax.clabel(lines, levels[2::3], fmt="%.10g", fontsize=9, colors=palette.MUTED)


def _levels(heights: Any) -> list[float]:
    """Choose round numbers that space a bowl's rings evenly, however steep its walls become."""
    if not len(heights):
        return []
    exact = np.unique(np.quantile(heights, np.linspace(0, 0.98, _LEVELS + 1) ** 2))
    digits = np.ceil(-np.log10(np.diff(exact) / 3))
    rounded = {round(float(level), int(n)) for level, n in zip(exact[1:], digits, strict=True)}
    return sorted(level for level in rounded if heights.min() < level < heights.max())


def _draw_route(ax: Axes, route: Route, index: int, low: Any, high: Any) -> None:
    label, points, colour = literal(route.name), route.points, nth_colour(index)
    if route.fault:  # its later steps would only stripe the picture
        points = points[: _count_inside(route, low, high) + 1]
        label += f" ({route.fault})"
    marker = _MARKERS[index % len(_MARKERS)]
    [line] = ax.plot(*points.T, color=colour, marker=marker, markersize=3.5, label=label)
    # Routes often share a valley, where the shorter must lie on top to be seen.
    length = np.abs(np.diff(points, axis=0) / (high - low)).sum()
    line.set_zorder(3 + 1 / (1 + length))
    if not route.fault:
        ax.plot(*points[-1], "*", color=colour, markeredgecolor="white", markersize=15, zorder=5)
