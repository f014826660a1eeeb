"""A net with room to learn the noise, and the guards that stop it."""

from math import dist
from typing import Any

import numpy as np

from demos.course import teach_script
from demos.figures import panels
from demos.report import Report
from nn import MLP, Adam, History, binary_cross_entropy, datasets, fit
from viz import plot_boundary, plot_loss

GUARDS: dict[str, dict[str, Any]] = {
    "No guard": {},
    "L1": {"l1": 0.006},
    "L2": {"l2": 0.004},
    "Dropout": {},
    "Early stopping": {"patience": 20},
}
POINTS, NEW_POINTS, MAX_STEP, TINY = 36, 300, 0.03, 0.05


def data(count: int, seed: int) -> tuple[list[list[float]], list[int]]:
    return datasets.moons(count, noise=0.45, seed=seed)


def train(guard: str, seed: int, **settings: Any) -> History:
    model = MLP(2, [10, 1], output="sigmoid", dropout=0.4 if guard == "Dropout" else 0, seed=seed)
    optimizer = Adam(model.parameters(), lr=0.15)
    watched = data(40, seed + 1000) if guard in ("No guard", "Early stopping") else None
    settings = {"validation": watched, "epochs": 120, **GUARDS[guard], **settings}
    return fit(model, *data(POINTS, seed), "bce", optimizer, seed=seed, progress=False, **settings)


def loss_on_new_points(history: History, seed: int) -> float:
    X, y = data(NEW_POINTS, seed + 2000)
    history.model.eval()
    return binary_cross_entropy([history.model(x) for x in X], y).data


def travel(seed: int, max_step: float | None) -> list[float]:
    """How far the weights are from their start, after each step."""
    snapshots = train(
        "No guard", seed, epochs=20, validation=None, max_step=max_step, snapshots=1
    ).snapshots
    return [dist(snapshot.weights, snapshots[0].weights) for snapshot in snapshots]


def show(ax: Any, history: History, seed: int, title: str) -> None:
    plot_boundary(history.model, *data(POINTS, seed), ax, resolution=50, legend=False)
    ax.set_title(title)


def run(report: Report, seed: int = 0) -> None:
    runs = {guard: train(guard, seed) for guard in GUARDS}
    unseen = {guard: loss_on_new_points(history, seed) for guard, history in runs.items()}
    weights = {g: np.abs([p.data for p in h.model.parameters()]) for g, h in runs.items()}
    report.note(points=POINTS, new=NEW_POINTS, parameters=len(weights["L1"]))
    report.note(seen=runs["No guard"].loss[-1], unseen=unseen["No guard"])
    report.notice("worst", max(unseen, key=unseen.__getitem__) == "No guard")
    figure, [plane, curves] = panels(2)
    show(plane, runs["No guard"], seed, "No guard")
    plot_loss(runs["No guard"], curves).set(title="Its two losses", yscale="linear")
    report.save(figure, "unguarded.png")

    figure, axes = panels(4, size=(2.9, 2.7))
    for ax, guard in zip(axes, list(GUARDS)[1:], strict=True):
        show(ax, runs[guard], seed, guard)
    report.save(figure, "guards.png")
    rows = [
        [guard, f"{unseen[guard]:.2f}", f"{sizes.max():.1f}", (sizes < TINY).sum()]
        for guard, sizes in weights.items()
    ]
    report.table("guards", ["guard", "test loss", "largest weight", f"weights under {TINY}"], rows)

    free, held = travel(seed, None), travel(seed, MAX_STEP)
    bound = MAX_STEP * np.arange(len(held))
    report.note(step=MAX_STEP, steps=len(held) - 1, bound=bound[-1], held=held[-1], free=free[-1])
    report.notice("clipping", all(held <= bound + 1e-12))


if __name__ == "__main__":
    teach_script("overfitting", run, __file__)
