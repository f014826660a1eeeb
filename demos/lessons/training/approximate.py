"""One hidden layer can fit a curve as closely as you like, if it is wide enough."""

import numpy as np

from demos.course import teach_script
from demos.figures import panels
from demos.report import Report
from nn import MLP, Adam, datasets, fit
from viz import plot_fit

WIDTHS, POINTS = (1, 2, 8), 30


def train(width: int, seed: int) -> tuple[MLP, float]:
    model = MLP(1, [width, 1], seed=seed)
    X, y = datasets.curve(POINTS, seed=seed)
    history = fit(model, X, y, "mse", Adam(model.parameters(), lr=0.1), 400, progress=False)
    return model, history.loss[-1]


def run(report: Report, seed: int = 0) -> None:
    models, losses = zip(*(train(width, seed) for width in WIDTHS), strict=True)
    report.note(widths=WIDTHS, errors=losses, points=POINTS)
    report.notice("wider", losses[0] > losses[1] > losses[2])

    figure, axes = panels(3, 2, size=(3.7, 2.5), sharey="row")
    xs = np.linspace(-2, 2, 200)
    for width, model, loss, above, below in zip(
        WIDTHS, models, losses, axes, axes[3:], strict=False
    ):
        plot_fit(model, *datasets.curve(POINTS, seed=seed), above)
        above.set(title=f"Width {width}: error {loss:.2g}")
        above.legend(frameon=False, loc="upper left")
        hidden, [outgoing] = model.layers[0], model.layers[1].get_weights()
        parts = np.array(hidden.predict(xs)) * outgoing
        below.plot(xs, parts, linewidth=1.8)
        below.set(title="Each neuron's part", xlabel="x", ylabel="weight × output")
    report.save(figure, "curves.png")


if __name__ == "__main__":
    teach_script("approximate", run, __file__)
