"""A derivative is what a nudge does, and descent uses it to lower a loss."""

from math import isclose
from typing import Any

import numpy as np

from autograd_core import Value, gradients
from demos.course import teach_script
from demos.figures import panels
from demos.report import Report
from viz import explain, palette

X, TARGET, START = 2.0, 6.0, 1.0
NUDGES, RATE, STEPS = (1.0, 0.1, 0.01, 0.001), 0.05, 8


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


def run(report: Report, seed: int = 0) -> None:
    first, exact = loss(START), slope(START)
    changes = [loss(START + nudge) - first for nudge in NUDGES]
    ratios = [change / nudge for change, nudge in zip(changes, NUDGES, strict=True)]
    report.note(x=X, target=TARGET, w=START, guess=START * X, loss=first, slope=exact, fall=-exact)
    rows = list(zip(NUDGES, changes, (f"{r:.3f}".replace("-", "−") for r in ratios), strict=True))
    report.table("nudges", ["nudge to w", "change in L", "change ÷ nudge"], rows)
    report.notice("settles", isclose(ratios[-1], exact, rel_tol=1e-3))

    route = np.array(descend(RATE))
    report.note(rate=RATE, steps=STEPS, route=route, end=route[-1], losses=loss(route))
    report.notice("descends", all(np.diff(loss(route)) < 0), best=TARGET / X)

    ws, near = np.linspace(0, 5, 100), np.array([-0.8, 0.9])
    figure, (touching, stepping) = panels(2)
    for ax, title in [(touching, "The slope at the start"), (stepping, "Steps against the slope")]:
        ax.plot(ws, loss(ws), color=palette.BLUE, linewidth=2.5)
        ax.set(title=title, xlabel="weight w", ylabel="loss L")
    touching.plot(START + near, first + exact * near, color=palette.ORANGE, linewidth=2)
    touching.plot(START, first, "o", color=palette.ORANGE)
    stepping.plot(route, loss(route), "o:", color=palette.ORANGE)
    report.save(figure, "slope.png")

    guess = (Value(START, "w", parameter=True) * X).named("guess")
    report.save(explain(((guess - TARGET).named("error") ** 2).named("L")), "steps.html")


if __name__ == "__main__":
    teach_script("derivative", run, __file__)
