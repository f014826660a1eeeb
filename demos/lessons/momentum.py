"""Descent in a narrow trough: steepest descent bounces between the walls, and momentum does not."""

from functools import partial
from random import Random
from typing import Any

import numpy as np

from autograd_core import Value
from demos.report import Report, panels
from nn import SGD
from viz import plot_descent, plot_loss

STEEPNESS, GOAL, MOST_STEPS = 40, 1e-3, 400
RUNS = {
    "Steepest descent": (0.047, 0.0),
    "With momentum": (0.02, 0.75),
    "Rate too high": (0.0515, 0.0),
}


def trough(x: Any, y: Any) -> Any:
    return (x**2 + STEEPNESS * y**2) / 2


def descend(seed: int, lr: float, momentum: float) -> np.ndarray:
    """The points visited until the cost is below GOAL."""
    random = Random(seed)
    x, y = Value(random.uniform(-10, -8)), Value(random.uniform(0.8, 1.2))
    optimizer, visited = SGD([x, y], lr, momentum), [(x.data, y.data)]
    while (cost := trough(x, y)) > GOAL and len(visited) <= MOST_STEPS:
        optimizer.zero_grad()
        cost.backward()
        optimizer.step()
        visited.append((x.data, y.data))
    return np.array(visited)


def run(report: Report, seed: int = 0) -> None:
    routes = {name: descend(seed, *settings) for name, settings in RUNS.items()}
    plain, quick, wild = routes.values()
    report.notice(
        len(quick) < len(plain),
        f"The trough is {STEEPNESS} times as curved across as along. Steepest descent spends its "
        f"{len(plain) - 1} steps bouncing between the walls. With momentum the bounces cancel and "
        f"the pull along the floor adds up, so it needs {len(quick) - 1}.",
    )
    report.notice(
        trough(*wild[20]) > trough(*wild[0]),
        f"Above a rate of 2/{STEEPNESS} = {2 / STEEPNESS}, each bounce is higher than the last. "
        f"In 20 steps the cost goes from {trough(*wild[0]):.0f} to {trough(*wild[20]):.0f}.",
    )
    figure, (plane, costs) = panels(2, size=(5.8, 4.6), width_ratios=(3, 2))
    optimizers = {
        f"{name}: rate {lr}" + f", β = {beta}" * bool(beta): partial(SGD, lr=lr, momentum=beta)
        for name, (lr, beta) in RUNS.items()
    }
    plot_descent(trough, plain[0], optimizers, len(plain) - 1, plane, ((-10.5, 2), (-1.6, 1.6)))
    plot_loss({name: trough(*route[1 : len(plain)].T) for name, route in routes.items()}, costs)
    costs.set(ylabel="cost", ylim=(GOAL / 2, 1e5))
    report.save(figure, "trough.png", "Three descents in one trough")


if __name__ == "__main__":
    run(Report("momentum"))
