"""Matplotlib plots. Each draws on the `ax` you give it, or on a new one, and returns that Axes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.ticker import MaxNLocator

from autograd_core import Value, gradients, kind_of, total
from nn import History, Module
from nn.activations import Activation, checked, function_of, name_of
from nn.data.classification import require_an_output_for_each

from .. import palette
from .axes import legend_below, literal, nth_colour, styled
from .columns import Columns
from .plane import Plane, sample_tables

Losses = History | Iterable[float | Value]
_MARKERS = "o^sDvP*X"  # shapes as well as colours, for a print in grey


def plot_loss(history: Losses | Mapping[str, Losses], ax: Axes | None = None) -> Axes:
    """Plot what `fit` returns, or the losses from a loop of your own. A dict compares several.

    Any validation loss is dashed.
    """
    runs = history if isinstance(history, Mapping) else {"training": history}
    curves = {label: _curves(run) for label, run in runs.items()}
    ax = styled(ax)
    for index, (label, (loss, val_loss)) in enumerate(curves.items()):
        colour, epochs = nth_colour(index), range(1, len(loss) + 1)
        marker = "o" if len(loss) == 1 else ""
        ax.plot(epochs, loss, color=colour, linewidth=2, marker=marker, label=literal(label))
        if val_loss:
            alone = len(runs) == 1
            name, colour = ("validation", palette.ORANGE) if alone else (None, colour)
            ax.plot(epochs, val_loss, "--", color=colour, linewidth=2, marker=marker, label=name)
    losses = [x for pair in curves.values() for curve in pair for x in curve if np.isfinite(x)]
    if losses and 0 < 30 * min(losses) < max(losses):
        ax.set_yscale("log")
    by_epoch = any(isinstance(run, History) for run in runs.values())
    ax.set(xlabel="epoch" if by_epoch else "step", ylabel="loss")
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    if len(ax.get_legend_handles_labels()[0]) > 1:
        ax.legend(frameon=False)
    return ax


def _curves(run: Losses) -> tuple[list[float], list[float]]:
    """Give the training loss and the validation loss."""
    if isinstance(run, History):
        return run.loss, run.val_loss
    losses = []
    for loss in run if isinstance(run, Iterable) else [None]:
        if not isinstance(loss, Value | Real):
            raise TypeError(
                "plot_loss takes what fit returns, a list of numbers or Values, or several as "
                f'{{"name": losses, ...}}, and not a {kind_of(run if loss is None else loss)}'
            )
        losses.append(loss.data if isinstance(loss, Value) else float(loss))
    if not losses:
        raise ValueError("the list of losses is empty: append to it at each step of the loop")
    return losses, []


def plot_points(
    X: Any, y: Any, ax: Axes | None = None, legend: bool = True, columns: Columns = None
) -> Axes:
    """Plot points in the plane, by class. `columns` picks two of many, by name or position."""
    return _scatter(Plane(X, y, columns), styled(ax), legend)


def plot_boundary(
    model: Module,
    X: Any,
    y: Any,
    ax: Axes | None = None,
    resolution: int = 80,
    legend: bool = True,
    columns: Columns = None,
) -> Axes:
    """Shade the plane by the class that the model gives, paler where it is less sure.

    `columns` picks two of many, by name or position. The others are held at their medians.
    """
    plane = Plane(X, y, columns, model)
    extent, rows = plane.grid(resolution)
    scores = np.array(model.predict(rows)).reshape(resolution, resolution, -1)
    if model.class_names:
        require_an_output_for_each(model.class_names, scores.shape[2])
    if scores.shape[2] == 1:  # A lone output favours the label that it is nearest to.
        aims = (len(plane.numbers) == 2 and model.binary_labels) or plane.numbers
        scores = -np.abs(scores - np.array(aims)) / (aims[1] - aims[0])
    ax = _scatter(plane, styled(ax), legend, plane.held)
    ax.imshow(
        _shade(scores), extent=extent, origin="lower", aspect="auto", interpolation="bilinear"
    )
    for index in range(1, scores.shape[2]):
        lead = scores[..., index] - np.delete(scores, index, axis=2).max(axis=2)
        if lead.min() < 0 < lead.max():
            ax.contour(lead, [0], colors=palette.INK, linewidths=1.2, extent=extent, origin="lower")
    return ax


def _shade(scores: Any) -> Any:
    """Give the winner's colour, fading to white where its lead is small."""
    ranked = np.sort(scores)
    lead = np.clip(ranked[..., -1:] - ranked[..., -2:-1], 0, 1)
    colours = np.array([to_rgb(nth_colour(i, palette.CLASSES)) for i in range(scores.shape[2])])
    return 1 + (colours[scores.argmax(axis=2)] - 1) * (0.05 + 0.4 * lead)


def _scatter(plane: Plane, ax: Axes, legend: bool, note: str = "") -> Axes:
    size = float(np.clip(900 / len(plane.points) ** 0.7, 8, 170))
    for index, name in enumerate(plane.class_names):
        xs, ys = plane.points[plane.classes == index].T
        colour, marker = nth_colour(index, palette.CLASSES), _MARKERS[index % len(_MARKERS)]
        edge: Any = {"edgecolor": "white", "linewidth": min(1, size / 60)}
        ax.scatter(xs, ys, size, colour, marker=marker, label=literal(name), zorder=3, **edge)
    across, up = map(literal, plane.axis_names)
    ax.set(xlabel=f"{across}\n({literal(note)})" if note else across, ylabel=up)
    if legend:
        legend_below(ax, markerscale=(50 / size) ** 0.5)
    return ax


def plot_fit(model: Module, X: Any, y: Any, ax: Axes | None = None) -> Axes:
    """Plot a model of one input as a curve, over its data."""
    inputs, targets = sample_tables(X, y, model)
    if inputs.width != 1:
        raise ValueError(f"a curve needs one input, but X has {inputs.width} columns")
    ax, points = styled(ax), inputs.as_array()
    xs = np.linspace(points.min(), points.max(), 300)
    curves, heights = np.array(model.predict(xs)).reshape(len(xs), -1), targets.as_array()
    if model.class_names and curves.shape[1] > 1:
        raise ValueError("a curve shows one output, but this model has one for each class")
    ax.plot(points, heights, "o", color=palette.MUTED, markersize=4, label="data")
    ax.plot(xs, curves, color=palette.BLUE, linewidth=2.5, label="model")
    ax.set_xlabel(_title(X, inputs.columns or model.input_names, "x"))
    ax.set_ylabel(_title(y, targets.columns or model.output_names, "y"))
    if model.class_names:
        ax.set_yticks([0, 1], map(literal, model.class_names))
    ax.legend(frameon=False)
    return ax


def _title(data: Any, columns: Iterable[str] | None, otherwise: str) -> str:
    """Give the name of a data frame's column, or of a series."""
    name = ", ".join(columns) if columns else getattr(data, "name", None)
    return literal(name) if isinstance(name, str) and not name.isdigit() else otherwise


def plot_activations(
    activations: Activation | Iterable[Activation] = ("relu", "sigmoid", "tanh"),
    ax: Axes | None = None,
    reach: float = 4.0,
) -> Axes:
    """Plot each activation from −reach to reach, with its derivative dashed."""
    ax = styled(ax)
    chosen = [activations] if isinstance(activations, str) or callable(activations) else activations
    zs = np.linspace(-reach, reach, 400).tolist()
    leaves = list(map(Value, zs))
    for index, activation in enumerate(map(checked, chosen)):
        outputs = list(map(function_of(activation), leaves))
        slopes = gradients(total(outputs), leaves)  # Each output depends on its own z alone.
        colour, name = nth_colour(index), literal(name_of(activation))
        ax.plot(zs, [output.data for output in outputs], color=colour, linewidth=2.5, label=name)
        ax.plot(zs, slopes, "--", color=colour, linewidth=1.6, label=f"slope of {name}")
    ax.axhline(0, color=palette.FAINT, zorder=0)
    ax.axvline(0, color=palette.FAINT, zorder=0)
    ax.set(xlabel="z", ylabel="g(z) and g′(z)")
    ax.legend(frameon=False, loc="upper left")
    return ax
