"""Colours the plane by what a model says there."""

from __future__ import annotations

from collections.abc import Sequence
from colorsys import hsv_to_rgb
from typing import Any

import numpy as np

from nn import Module, Table, read_samples

from .. import palette

Extent = tuple[float, float, float, float]
MOST_CLASSES = 30


def class_colour(index: int) -> str:
    if index < len(palette.SERIES):
        return palette.SERIES[index]
    return "#" + bytes(round(255 * c) for c in hsv_to_rgb(index * 0.618 % 1, 0.7, 0.75)).hex()


def sample_arrays(X: Any, y: Any, model: Module | None = None) -> tuple[Any, Any]:
    """The columns of a data frame come in the order that `model` was fitted on."""
    inputs, targets = sample_tables(X, y, model)
    return as_array(inputs), as_array(targets)


def sample_tables(X: Any, y: Any, model: Module | None = None) -> tuple[Table, Table]:
    """The data with its columns and classes in the model's order, if there is a model."""
    if model is None:
        return read_samples(X, y)
    return read_samples(X, y, "", (model.input_names, model.output_names), model.class_names or ())


def as_array(table: Table) -> Any:
    return np.frombuffer(table.cells).reshape(len(table), -1)


def class_indexes(targets: Any) -> tuple[Any, list[int]]:
    """Each row's class as an index, and the number that stands for each class."""
    labels = targets.argmax(axis=1) if targets.shape[1] > 1 else np.round(targets[:, 0]).astype(int)
    if not -1 <= labels.min() <= labels.max() < MOST_CLASSES:
        raise ValueError(
            f"a plot shows up to {MOST_CLASSES} classes: y must be their names, or -1 and 1, "
            f"or class numbers from 0 to {MOST_CLASSES - 1}"
        )
    names = (
        sorted({-1, 1, *labels.tolist()})
        if labels.min() < 0
        else list(range(max(2, labels.max() + 1)))
    )
    return np.searchsorted(names, labels), names


def grid_around(points: Any, resolution: int) -> tuple[Extent, Any]:
    """A margin around the points, and the middles of its cells, row by row from the bottom."""
    margin = 0.15 * np.where(np.ptp(points, axis=0), np.ptp(points, axis=0), 1)
    low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
    middles = low + (np.arange(resolution)[:, None] + 0.5) / resolution * (high - low)
    grid = np.stack(np.meshgrid(*middles.T), axis=-1).reshape(-1, 2)
    return (low[0], high[0], low[1], high[1]), grid


def class_grid(outputs: Any, names: Sequence[int]) -> Any:
    """A score for each class. A single output favours the label that it is nearest to."""
    outputs = outputs.reshape(len(outputs), -1)
    if outputs.shape[1] > 1:
        return outputs
    return -np.abs(outputs - np.array(names)) / (names[1] - names[0])


def shade(scores: Any) -> Any:
    """The winner's colour, fading to white where its lead is small."""
    ranked = np.sort(scores, axis=-1)
    lead = np.clip(ranked[..., -1] - ranked[..., -2], 0, 1)
    colours = [class_colour(index) for index in range(scores.shape[-1])]
    return tint(colours, scores.argmax(axis=-1), 0.05 + 0.4 * lead)


def tint(colours: Sequence[str], choice: Any, strength: Any) -> Any:
    """Pixels between white and the chosen colours."""
    table = np.array([list(bytes.fromhex(colour[1:])) for colour in colours], dtype=float)
    return (255 + (table[choice] - 255) * strength[..., None]).round().astype(np.uint8)
