"""Matplotlib plots. Each draws on the `ax` you give it, or on a new one, and returns that Axes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from autograd_core import Value, gradients
from nn import History, Module
from nn.activations import Activation, checked, function_of, name_of

from .. import palette
from .shading import class_colour, class_grid, grid_around, plane_data, sample_arrays, shade

_MARKERS = "o^sDvP*X"  # shapes as well as colours, for a print in grey


def styled(ax: Axes | None = None) -> Axes:
    """`ax` or a new Axes, in the look of the other pictures. No global setting is changed."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(palette.LINE)
    ax.tick_params(color=palette.LINE, labelcolor=palette.MUTED)
    return ax


def plot_loss(history: History | Mapping[str, History], ax: Axes | None = None) -> Axes:
    """Loss against epoch, with any validation loss dashed. A dict compares several runs."""
    runs = history if isinstance(history, Mapping) else {"training": history}
    if not all(isinstance(run, History) for run in runs.values()):
        raise TypeError('plot_loss takes what fit returns, or several as {"name": history, ...}')
    ax = styled(ax)
    losses: list[float] = []
    for index, (label, run) in enumerate(runs.items()):
        colour, epochs = class_colour(index), range(1, len(run.loss) + 1)
        ax.plot(epochs, run.loss, color=colour, linewidth=2, label=_literal(label))
        losses += run.loss + run.val_loss
        if run.val_loss:
            alone = len(runs) == 1
            name, colour = ("validation", palette.ORANGE) if alone else (None, colour)
            ax.plot(epochs, run.val_loss, "--", color=colour, linewidth=2, label=name)
    if losses and 0 < 30 * min(losses) < max(losses):
        ax.set_yscale("log")
    ax.set(xlabel="epoch", ylabel="loss")
    if len(ax.get_legend_handles_labels()[0]) > 1:
        ax.legend(frameon=False)
    return ax


def plot_points(X: Any, y: Any, ax: Axes | None = None, legend: bool = True) -> Axes:
    """Points in the plane, by class."""
    points, classes, names = plane_data(X, y)
    ax = styled(ax)
    size = float(np.clip(900 / len(points) ** 0.7, 8, 170))
    for index, name in enumerate(names):
        xs, ys = points[classes == index].T
        look: Any = {"color": class_colour(index), "marker": _MARKERS[index % len(_MARKERS)]}
        ax.scatter(xs, ys, size, edgecolor="white", label=f"class {name}", zorder=3, **look)
    ax.set(xlabel="x₁", ylabel="x₂")
    if legend:
        columns = min(len(names), 4)
        ax.legend(
            loc="upper center",
            bbox_to_anchor=(0.5, -0.14),
            ncols=columns,
            frameon=False,
            markerscale=(50 / size) ** 0.5,
        )
    return ax


def plot_boundary(
    model: Module, X: Any, y: Any, ax: Axes | None = None, resolution: int = 80, legend: bool = True
) -> Axes:
    """The class that the model gives each point of the plane, paler where it is less sure."""
    X, y = sample_arrays(X, y, model)
    points, _, names = plane_data(X, y)
    extent, grid = grid_around(points, resolution)
    scores = class_grid(np.array(model.predict(grid)), names).reshape(resolution, resolution, -1)
    ax = plot_points(X, y, ax, legend)
    ax.imshow(shade(scores), extent=extent, origin="lower", aspect="auto", interpolation="bilinear")
    for index in range(1, scores.shape[2]):
        lead = scores[..., index] - np.delete(scores, index, axis=2).max(axis=2)
        if lead.min() < 0 < lead.max():
            ax.contour(lead, [0], colors=palette.INK, linewidths=1.2, extent=extent, origin="lower")
    return ax


def plot_fit(model: Module, X: Any, y: Any, ax: Axes | None = None) -> Axes:
    """A model of one input as a curve, over its data."""
    points, targets = sample_arrays(X, y, model)
    if points.shape[1] != 1:
        raise ValueError(f"a curve needs one input, but X has {points.shape[1]} columns")
    ax = styled(ax)
    xs = np.linspace(points.min(), points.max(), 300)
    ax.plot(points, targets, "o", color=palette.MUTED, markersize=4, label="data")
    ax.plot(xs, model.predict(xs), color=palette.BLUE, linewidth=2.5, label="model")
    ax.set(xlabel="x", ylabel="y")
    ax.legend(frameon=False)
    return ax


def plot_activations(
    activations: Activation | Iterable[Activation] = ("relu", "sigmoid", "tanh"),
    ax: Axes | None = None,
    reach: float = 4.0,
) -> Axes:
    """Each activation from −reach to reach, with its derivative dashed."""
    ax = styled(ax)
    chosen = [activations] if isinstance(activations, str) or callable(activations) else activations
    zs = np.linspace(-reach, reach, 400).tolist()
    for index, activation in enumerate(map(checked, chosen)):
        leaves = list(map(Value, zs))
        outputs = list(map(function_of(activation), leaves))
        slopes = [
            gradients(output, [leaf])[0] for output, leaf in zip(outputs, leaves, strict=True)
        ]
        colour, name = class_colour(index), _literal(name_of(activation))
        ax.plot(zs, [output.data for output in outputs], color=colour, linewidth=2.5, label=name)
        ax.plot(zs, slopes, "--", color=colour, linewidth=1.6, label=f"slope of {name}")
    ax.axhline(0, color=palette.FAINT, zorder=0)
    ax.axvline(0, color=palette.FAINT, zorder=0)
    ax.set(xlabel="z", ylabel="g(z) and g′(z)")
    ax.legend(frameon=False, loc="upper left")
    return ax


def _literal(label: object) -> str:
    """Matplotlib reads $ as maths, and hides a label that starts with _."""
    text = str(label).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text
