"""One hidden layer can fit a curve as closely as you like, if it is wide enough."""

import numpy as np

from demos.course import teach_script
from demos.figures import panels
from demos.report import Report
from nn import MLP, Adam, datasets, fit
from viz import palette, plot_fit

WIDTHS = (1, 2, 8)


def train(width: int, seed: int) -> tuple[MLP, float]:
    model = MLP(1, [width, 1], seed=seed)
    optimizer = Adam(model.parameters(), lr=0.05)
    history = fit(
        model, *datasets.curve(seed=seed), optimizer=optimizer, epochs=600, progress=False
    )
    return model, history.loss[-1]


def run(report: Report, seed: int = 0) -> None:
    models, losses = zip(*(train(width, seed) for width in WIDTHS), strict=True)
    report.note(widths=WIDTHS, errors=losses, points=len(datasets.curve(seed=seed)[1]))
    report.notice("wider", losses[0] > losses[1] > losses[2])
    report.table(
        "errors", ["hidden neurons", "mean squared error"], list(zip(WIDTHS, losses, strict=True))
    )

    figure, axes = panels(3, 2, size=(3.7, 2.7), sharey="row")
    xs = np.linspace(-2, 2, 200)
    for width, model, above, below in zip(WIDTHS, models, axes, axes[3:], strict=False):
        plot_fit(model, *datasets.curve(seed=seed), above).set(title=f"{width} hidden")
        above.legend(frameon=False, loc="upper left")
        hidden, [outgoing] = model.layers[0], model.layers[1].get_weights()
        parts = np.array(hidden.predict(xs)) * outgoing
        below.set_prop_cycle(color=palette.SERIES)
        below.plot(xs, parts, linewidth=1.8)
        below.set(title="Each neuron's part", xlabel="x", ylabel="weight × output")
    report.save(figure, "curves.png")


if __name__ == "__main__":
    teach_script("approximate", run, __file__)
