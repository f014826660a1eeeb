"""Three ways for a gradient never to arrive."""

from math import hypot

import numpy as np

from demos.course import teach_script
from demos.figures import panels
from demos.report import Report
from nn import MLP, SGD, Adam, datasets, fit, mse
from viz import diagnose

DEPTH = 8
X, Y = datasets.circles(40)


def gradient_by_layer(activation: str, seed: int) -> list[float]:
    model = MLP(2, [10] * DEPTH + [1], activation, seed=seed)
    mse([model(x) for x in X], Y).backward()
    return [hypot(*(p.grad for p in layer.parameters())) for layer in model.layers]


def overdriven(seed: int) -> MLP:
    """A ReLU net after a few steps that were far too long."""
    model = MLP(2, [6, 1], "relu", seed=seed)
    fit(model, X, Y, optimizer=SGD(model.parameters(), lr=3), epochs=60, max_step=8, progress=False)
    return model


def open_shares(model: MLP) -> list[float]:
    """For each hidden ReLU, the share of the rows on which it is open."""
    return list(np.mean(np.array(model.layers[0].predict(X)) > 0, axis=0))


def first_weights(seed: int, from_zero: bool) -> np.ndarray:
    """Each hidden neuron's weight on x₁, epoch by epoch."""
    model = MLP(2, [4, 1], "sigmoid", seed=seed)
    for parameter in model.parameters() * from_zero:
        parameter.data = 0.0
    watched = [model.parameters().index(neuron.w[0]) for neuron in model.layers[0].neurons]
    optimizer = Adam(model.parameters(), lr=0.1)
    history = fit(model, X, Y, "mse", optimizer, 60, snapshots=1, progress=False)
    return np.array([snapshot.weights for snapshot in history.snapshots])[:, watched]


def run(report: Report, seed: int = 0) -> None:
    sizes = {name: gradient_by_layer(name, seed) for name in ("relu", "sigmoid")}
    relu, sigmoid = (series[-1] / series[0] for series in sizes.values())
    report.note(depth=DEPTH, points=len(X), relu=relu, sigmoid=round(sigmoid))
    report.notice("fade", sigmoid > 1000 * relu)
    figure, [ax] = panels()
    for name, series in sizes.items():
        ax.semilogy(range(1, DEPTH + 2), series, "o-", linewidth=2, label=name)
    ax.set(xlabel="layer (1 is next to the input)", ylabel="length of the gradient")
    ax.legend(frameon=False, loc="lower right")
    report.save(figure, "layers.png")

    model = overdriven(seed)
    before, after = open_shares(MLP(2, [6, 1], "relu", seed=seed)), open_shares(model)
    report.note(neurons=len(after), dead=after.count(0))
    report.notice("dead", after.count(0) > before.count(0))
    rows = [[j + 1, f"{before[j]:.0%}", f"{after[j]:.0%}"] for j in range(len(after))]
    report.table("open", ["neuron", "at the start", "after training"], rows)
    report.save(diagnose(model, X, Y).picture, "dead.png")

    starts = {"From zero": first_weights(seed, True), "From random": first_weights(seed, False)}
    twins = starts["From zero"]
    report.notice("zero", not np.ptp(twins, axis=1).any(), twins=twins.shape[1])
    figure, axes = panels(2, size=(3.9, 2.9), sharey=True)
    for ax, (title, weights) in zip(axes, starts.items(), strict=True):
        for j, series in enumerate(weights.T):
            ax.plot(series, linewidth=7.5 - 2 * j)  # so that lines that coincide all show
        ax.set(title=title, xlabel="epoch", ylabel="each neuron's weight on x₁")
    report.save(figure, "zero.png")


if __name__ == "__main__":
    teach_script("vanishing", run, __file__)
