"""A net with room to learn the noise, and the guards that stop it."""

from math import dist
from typing import Any

import numpy as np

from demos.report import Report, panels
from nn import MLP, Adam, History, binary_cross_entropy, datasets, fit
from viz import palette, plot_boundary, plot_loss

GUARDS: dict[str, dict[str, Any]] = {
    "No guard": {},
    "L1": {"l1": 0.006},
    "L2": {"l2": 0.004},
    "Dropout": {},
    "Early stopping": {"patience": 20},
}
MAX_STEP = 0.03


def data(count: int, seed: int) -> tuple[list[list[float]], list[int]]:
    return datasets.moons(count, noise=0.45, seed=seed)


def train(guard: str, seed: int, **settings: Any) -> History:
    model = MLP(2, [14, 1], output="sigmoid", dropout=0.4 if guard == "Dropout" else 0, seed=seed)
    optimizer = Adam(model.parameters(), lr=0.06)
    settings = {"validation": data(40, seed + 1000), "epochs": 250, **GUARDS[guard], **settings}
    return fit(model, *data(36, seed), "bce", optimizer, seed=seed, progress=False, **settings)


def loss_on_new_points(history: History, seed: int) -> float:
    X, y = data(300, seed + 2000)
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
    report.notice(
        max(unseen, key=unseen.__getitem__) == "No guard",
        "With no guard, the net bends around single noisy points: it fits its own data closely, "
        "and does worst on new points. L2 keeps all weights small, and L1 drives many to zero.",
    )
    report.table(
        ["guard", "training cost", "loss on new points", "largest weight", "weights under 0.02"],
        [
            [g, h.loss[-1], unseen[g], weights[g].max(), (weights[g] < 0.02).sum()]
            for g, h in runs.items()
        ],
    )
    figure, axes = panels(5, 3, size=(2.9, 2.6), sharey="row")
    for column, (guard, history) in enumerate(runs.items()):
        plane, curves, sizes = axes[column::5]
        plot_boundary(history.model, *data(36, seed), plane, resolution=50, legend=False).set(
            title=guard
        )
        plot_loss(history, curves).set(yscale="linear", ylim=(0, 2), xlim=(0, 250))
        curves.get_legend().set_visible(column == 1)
        sizes.bar(range(len(weights[guard])), np.sort(weights[guard])[::-1], 1, color=palette.BLUE)
        sizes.set(xlabel="parameters, largest first", ylabel="size")
    report.save(figure, "guards.png", "Boundaries, losses and weights under each guard")

    free, held = travel(seed, None), travel(seed, MAX_STEP)
    bound = MAX_STEP * np.arange(len(held))
    report.notice(
        all(held <= bound + 1e-12),
        f"Clipping is a guard too. With each step held to {MAX_STEP}, 40 steps cannot move the "
        f"weights more than {bound[-1]:.1f}. They moved {held[-1]:.2f}, against {free[-1]:.2f} "
        "when free.",
    )
    figure, [ax] = panels(size=(6, 3.6))
    ax.plot(free, color=palette.BLUE, linewidth=2.5, label="free")
    ax.plot(held, color=palette.ORANGE, linewidth=2.5, label=f"max_step = {MAX_STEP}")
    ax.plot(bound, ":", color=palette.INK, label="the bound: steps × max_step")
    ax.set(xlabel="step", ylabel="distance from the first weights")
    ax.legend(frameon=False, loc="center right")
    report.save(figure, "clipping.png", "The bound that clipping gives")


if __name__ == "__main__":
    run(Report("overfitting"))
