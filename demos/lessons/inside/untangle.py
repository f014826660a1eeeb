"""A net with two hidden neurons, so that we can watch it bend the plane."""

from math import cos, sin
from random import Random
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from demos.course import teach_script
from demos.figures import panels
from demos.report import Report
from nn import MLP, Adam, fit
from viz import palette, plot_points

TITLES = ["The input", "After the affine map", "After tanh"]


def two_waves(seed: int) -> tuple[list[list[float]], list[int]]:
    random, labels = Random(seed), [i % 2 for i in range(60)]
    xs = np.linspace(-1, 1, len(labels)).tolist()
    return [
        [x, 0.5 * sin(3.3 * x) + 0.6 * k - 0.3 + random.gauss(0, 0.02)]
        for x, k in zip(xs, labels, strict=True)
    ], labels


def train(X: list[list[float]], y: list[int], seed: int) -> tuple[MLP, float]:
    """The net and its accuracy. So narrow a net often gets stuck, so it may start afresh."""
    for attempt in range(5):
        model = MLP(2, [2, 1], output="sigmoid", seed=5 * seed + attempt)
        fit(model, X, y, "bce", Adam(model.parameters(), lr=0.1), epochs=250, progress=False)
        accuracy = model.accuracy(X, y)
        if accuracy == 1:
            break
    return model, accuracy


def stages(model: MLP, points: Any) -> list[Any]:
    """Where the points are at first, after the affine map, and after the squashing."""
    hidden = model.layers[0]
    sums = points @ np.transpose(hidden.get_weights()) + hidden.get_biases()
    return [np.array(points), sums, np.tanh(sums)]


def show(ax: Any, points: Any, y: list[int], mesh: Any, title: str) -> None:
    for lines in (mesh[::4], mesh.swapaxes(0, 1)[::4]):
        ax.plot(*lines.T, color=palette.FAINT, linewidth=0.8)
    (left, bottom), (right, top) = mesh.min(axis=(0, 1)) - 0.1, mesh.max(axis=(0, 1)) + 0.1
    plot_points(points, y, ax, legend=False)
    ax.set(title=title, xlabel="", ylabel="", xlim=(left, right), ylim=(bottom, top))


def separate(ax: Any, model: MLP) -> None:
    """The line on which the last neuron's z is 0."""
    [w], [b] = np.array(model.layers[-1].get_weights()), model.layers[-1].get_biases()
    nearest = -b * w / (w @ w)
    ax.axline(nearest, (nearest[0] - w[1], nearest[1] + w[0]), color=palette.INK)


def run(report: Report, seed: int = 0) -> None:
    X, y = two_waves(seed)
    model, accuracy = train(X, y, seed)
    report.notice("parted", accuracy == 1, accuracy=accuracy, points=len(X))
    mesh = np.stack(np.meshgrid(*[np.linspace(-1, 1, 49)] * 2), axis=-1)
    points, meshes = stages(model, X), stages(model, mesh)
    figure, axes = panels(3, size=(3.6, 3.2))
    for stage, ax in enumerate(axes):
        show(ax, points[stage], y, meshes[stage], TITLES[stage])
    separate(axes[-1], model)
    report.save(figure, "strip.png")

    figure, [ax] = panels()
    ax.set_position((0.14, 0.1, 0.82, 0.8))  # fixed, so that the frame does not jitter
    figure.set_layout_engine("none")
    figure.set_dpi(140)
    canvas, frames = FigureCanvasAgg(figure), []
    for time in np.linspace(0, 2, 21):
        before, after = int(time), int(np.ceil(time))
        share = (1 - cos(np.pi * (time - before))) / 2
        for artist in [*ax.lines, *ax.collections]:  # far quicker than ax.clear()
            artist.remove()
        between = [(1 - share) * s[before] + share * s[after] for s in (points, meshes)]
        show(ax, between[0], y, between[1], TITLES[after])
        if before == 2:
            separate(ax, model)
        canvas.draw()
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        frames.append((image, 1400 if before == after else 90))
    report.save(frames, "animation.gif")


if __name__ == "__main__":
    teach_script("untangle", run, __file__)
