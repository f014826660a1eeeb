"""Descent in a narrow trough: steepest descent bounces and then creeps, and momentum is quicker."""

from random import Random
from typing import Any

import numpy as np

from autograd_core import Value
from demos.course import teach_script
from demos.figures import panels
from demos.report import Report
from nn import SGD
from viz import palette

STEEPNESS, GOAL, MOST_STEPS = 40, 1e-3, 500
RUNS = {"wild": (0.0515, 0.0), "plain": (0.047, 0.0), "quick": (0.02, 0.75)}  # rate and β
BETAS = (0.0, 0.5, 0.75, 0.85, 0.95)
STRIP = (4.1, 1.7)  # inches


def trough(x: Any, y: Any) -> Any:
    return (x**2 + STEEPNESS * y**2) / 2


def descend(seed: int, lr: float, momentum: float) -> np.ndarray:
    """The points visited until the loss is below GOAL."""
    random = Random(seed)
    x, y = Value(random.uniform(-10, -8)), Value(random.uniform(0.8, 1.2))
    optimizer, visited = SGD([x, y], lr, momentum), [(x.data, y.data)]
    while (loss := trough(x, y)) > GOAL and len(visited) <= MOST_STEPS:
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        visited.append((x.data, y.data))
    return np.array(visited)


def last_bounce(route: np.ndarray) -> int:
    """The step from which the route stays within a twentieth of its first distance up the wall."""
    up_the_wall = np.abs(route[:, 1])
    return int(np.flatnonzero(up_the_wall > up_the_wall[0] / 20)[-1]) + 1


def show(ax: Any, seed: int, lr: float, beta: float) -> None:
    """The route on the contours, with both axes to one scale, so that the trough looks narrow."""
    route, grid = descend(seed, lr, beta), np.meshgrid(*[np.linspace(-11, 11, 200)] * 2)
    ax.contour(*grid, trough(*grid), np.arange(1, 18, 2) ** 2 / 2, colors=palette.FAINT)
    arrives = trough(*route[-1]) <= GOAL
    ax.plot(*route[: None if arrives else 13].T, "o-", markersize=3, linewidth=1.2)
    ax.plot(0, 0, "*", markersize=12)
    ending = f"{len(route) - 1} steps" if arrives else "never arrives"
    momentum = f", β = {beta:g}" if lr == RUNS["quick"][0] else ""
    ax.set(title=f"Rate {lr}{momentum}: {ending}")
    ax.set(aspect="equal", xlim=(-10.5, 3.5), ylim=(-2, 2), xlabel="x", ylabel="y")


def speed_up(beta: float) -> float:
    """How long the steps become on a constant slope, against those of plain descent."""
    w = Value(0.0)
    optimizer, w.grad = SGD([w], 1, beta), 1.0
    for _ in range(MOST_STEPS):
        w.data = 0.0
        optimizer.step()
    return -w.data


def run(report: Report, seed: int = 0) -> None:
    wild, plain, quick = (descend(seed, *settings) for settings in RUNS.values())
    report.note(steepness=STEEPNESS, goal=GOAL, start=plain[0].tolist(), runs=RUNS)
    report.note(first=trough(*wild[0]), later=trough(*wild[20]), limit=2 / STEEPNESS)
    report.notice("wild", trough(*wild[20]) > trough(*wild[0]))
    steps, bounces = len(plain) - 1, last_bounce(plain)
    report.notice("plain", bounces < steps / 2, steps=steps, bounces=bounces, rest=steps - bounces)
    report.notice("quick", len(quick) < len(plain), quick=len(quick) - 1)
    report.note(beta=0.9, speed_up=speed_up(0.9))

    figure, axes = panels(2, size=STRIP)
    for ax, name in zip(axes, ("wild", "plain"), strict=True):
        show(ax, seed, *RUNS[name])
    report.save(figure, "trough.png")
    figure, axes = panels(len(BETAS), size=STRIP)
    for ax, beta in zip(axes, BETAS, strict=True):
        show(ax, seed, RUNS["quick"][0], beta)
    report.save(figure, "betas.png", slider=True)


if __name__ == "__main__":
    teach_script("momentum", run, __file__)
