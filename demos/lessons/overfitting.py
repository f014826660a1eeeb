"""A net with room to learn the noise, and the guards that stop it."""

from math import dist
from typing import Any

import numpy as np

from demos.course import teach_script
from demos.figures import panels
from demos.report import Report
from nn import MLP, Adam, History, binary_cross_entropy, datasets, fit
from viz import palette, plot_boundary, plot_loss

GUARDS: dict[str, dict[str, Any]] = {
    "No guard": {},
    "L1": {"l1": 0.006},
    "L2": {"l2": 0.004},
    "Dropout": {},
    "Early stopping": {"patience": 20},
}
POINTS, NEW_POINTS, MAX_STEP = 36, 300, 0.03


def data(count: int, seed: int) -> tuple[list[list[float]], list[int]]:
    return datasets.moons(count, noise=0.45, seed=seed)


def train(guard: str, seed: int, **settings: Any) -> History:
    model = MLP(2, [14, 1], output="sigmoid", dropout=0.4 if guard == "Dropout" else 0, seed=seed)
    optimizer = Adam(model.parameters(), lr=0.06)
    settings = {"validation": data(40, seed + 1000), "epochs": 250, **GUARDS[guard], **settings}
    return fit(model, *data(POINTS, seed), "bce", optimizer, seed=seed, progress=False, **settings)


def loss_on_new_points(history: History, seed: int) -> float:
    X, y = data(NEW_POINTS, seed + 2000)
    history.model.eval()
    return binary_cross_entropy([history.model(x) for x in X], y).data


def travel(seed: int, max_step: float | None) -> list[float]:
    """How far the weights are from their start, after each step."""
    snapshots = train(
        "No guard", seed, epochs=40, validation=None, max_step=max_step, snapshots=1
    ).snapshots
    return [dist(snapshot.weights, snapshots[0].weights) for snapshot in snapshots]


def run(report: Report, seed: int = 0) -> None:
    runs = {guard: train(guard, seed) for guard in GUARDS}
    unseen = {guard: loss_on_new_points(history, seed) for guard, history in runs.items()}
    weights = {g: np.abs([p.data for p in h.model.parameters()]) for g, h in runs.items()}
    report.note(points=POINTS, new=NEW_POINTS, parameters=len(weights["L1"]))
    report.note(seen=runs["No guard"].loss[-1], unseen=unseen["No guard"])
    report.notice("worst", max(unseen, key=unseen.__getitem__) == "No guard")
    report.table(
        "guards",
        ["guard", "training cost", "loss on new points", "largest weight", "weights under 0.02"],
        [
            [g, h.loss[-1], unseen[g], weights[g].max(), (weights[g] < 0.02).sum()]
            for g, h in runs.items()
        ],
    )
    figure, axes = panels(5, 3, size=(2.9, 2.6), sharey="row")
    for column, (guard, history) in enumerate(runs.items()):
        plane, curves, sizes = axes[column::5]
        plot_boundary(history.model, *data(POINTS, seed), plane, resolution=50, legend=False).set(
            title=guard
        )
        plot_loss(history, curves).set(yscale="linear", ylim=(0, 2), xlim=(0, 250))
        curves.get_legend().set_visible(column == 1)
        sizes.bar(range(len(weights[guard])), np.sort(weights[guard])[::-1], 1, color=palette.BLUE)
        sizes.set(xlabel="parameters, largest first", ylabel="size")
    report.save(figure, "guards.png")

    free, held = travel(seed, None), travel(seed, MAX_STEP)
    bound = MAX_STEP * np.arange(len(held))
    report.note(step=MAX_STEP, steps=len(held) - 1, bound=bound[-1], held=held[-1], free=free[-1])
    report.notice("clipping", all(held <= bound + 1e-12))
    figure, [ax] = panels()
    ax.plot(free, color=palette.BLUE, linewidth=2.5, label="free")
    ax.plot(held, color=palette.ORANGE, linewidth=2.5, label=f"max_step = {MAX_STEP}")
    ax.plot(bound, ":", color=palette.INK, label="the bound: steps × max_step")
    ax.set(xlabel="step", ylabel="distance from the first weights")
    ax.set_ylim(top=1.5 * max(free))  # room for the legend
    ax.legend(frameon=False, loc="upper left")
    report.save(figure, "clipping.png")


if __name__ == "__main__":
    teach_script("overfitting", run, __file__)
