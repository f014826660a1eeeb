"""A derivative is what a nudge does, and descent uses it to lower a loss."""

from math import isclose
from typing import Any

import numpy as np

from autograd_core import Value, gradients
from demos.course import teach_script
from demos.figures import panels
from demos.prose import written
from demos.report import Report
from viz import palette

X, TARGET, START = 2.0, 6.0, 1.0
NUDGES, RATE, STEPS = (1.0, 0.1, 0.01, 0.001), 0.05, 8
RATES = (RATE, 0.1, 0.15, 0.2, 0.23, 0.26)


def loss(w: Any) -> Any:
    return (w * X - TARGET) ** 2


def slope(w: float) -> float:
    leaf = Value(w)
    return gradients(loss(leaf), [leaf])[0]


def descend(rate: float) -> list[float]:
    visited = [START]
    for _ in range(STEPS):
        visited.append(visited[-1] - rate * slope(visited[-1]))
    return visited


def bowl(ax: Any, title: str) -> None:
    ws = np.linspace(-0.5, 6.5, 100)
    ax.plot(ws, loss(ws), linewidth=2.5)
    ax.set(title=title, xlabel="weight w", ylabel="loss L", xlim=(-0.5, 6.5), ylim=(-2, 45))


def run(report: Report, seed: int = 0) -> None:
    first, exact = loss(START), slope(START)
    changes = [loss(START + nudge) - first for nudge in NUDGES]
    report.note(x=X, target=TARGET, w=START, guess=START * X, loss=first, slope=exact, fall=-exact)
    rows = [
        [n, written(c, ".6g"), written(c / n, ".6g")] for n, c in zip(NUDGES, changes, strict=True)
    ]
    report.table("nudges", ["nudge to w", "change in L", "change ÷ nudge"], rows)
    report.notice("settles", isclose(changes[-1] / NUDGES[-1], exact, rel_tol=1e-3))

    figure, [ax] = panels()
    bowl(ax, f"At w = {written(START)}, the slope is {written(exact)}")
    ax.axline((START, first), slope=exact, color=palette.ORANGE, linewidth=2)
    ax.plot(START, first, "o", color=palette.ORANGE)
    report.save(figure, "slope.png")

    route = np.array(descend(RATE))
    report.note(rate=RATE, steps=STEPS, route=route, end=route[-1], losses=loss(route))
    report.notice("descends", all(np.diff(loss(route)) < 0), best=TARGET / X)
    figure, axes = panels(len(RATES))
    for ax, rate in zip(axes, RATES, strict=True):
        route = np.array(descend(rate))
        bowl(ax, f"{STEPS} steps at a rate of {rate}")
        ax.plot(route, loss(route), "o-", color=palette.ORANGE, linewidth=1.2)
    report.save(figure, "rates.png", slider=True)


if __name__ == "__main__":
    teach_script("derivative", run, __file__)
