"""Descent in a narrow trough: steepest descent bounces and then creeps, and momentum is quicker."""

from functools import partial
from random import Random
from typing import Any

import numpy as np

from autograd_core import Value
from demos.course import teach_script
from demos.figures import panels
from demos.report import Report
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


def last_bounce(route: np.ndarray) -> int:
    """The step from which the route stays within a twentieth of its first distance up the wall."""
    up_the_wall = np.abs(route[:, 1])
    return int(np.flatnonzero(up_the_wall > up_the_wall[0] / 20)[-1]) + 1


def run(report: Report, seed: int = 0) -> None:
    routes = {name: descend(seed, *settings) for name, settings in RUNS.items()}
    plain, quick, wild = routes.values()
    report.note(steepness=STEEPNESS, goal=GOAL, start=plain[0].tolist(), runs=list(RUNS.values()))
    report.note(first=trough(*wild[0]), later=trough(*wild[20]), limit=2 / STEEPNESS)
    report.notice("wild", trough(*wild[20]) > trough(*wild[0]))
    steps, bounces = len(plain) - 1, last_bounce(plain)
    report.notice("plain", bounces < steps / 2, steps=steps, bounces=bounces, rest=steps - bounces)
    report.notice("quick", len(quick) < len(plain), quick=len(quick) - 1)
    figure, (plane, costs) = panels(2, size=(3.9, 4.2))
    optimizers = {
        f"{name}: rate {lr}" + f", β = {beta}" * bool(beta): partial(SGD, lr=lr, momentum=beta)
        for name, (lr, beta) in RUNS.items()
    }
    plot_descent(trough, plain[0], optimizers, len(plain) - 1, plane, ((-10.5, 2), (-1.6, 1.6)))
    plot_loss({name: trough(*route[1 : len(plain)].T) for name, route in routes.items()}, costs)
    costs.set(ylabel="cost", ylim=(GOAL / 2, 1e8))
    report.save(figure, "trough.png")


if __name__ == "__main__":
    teach_script("momentum", run, __file__)
