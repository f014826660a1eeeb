"""Colours the plane by what a model says there."""

from __future__ import annotations

from collections.abc import Sequence
from colorsys import hsv_to_rgb
from typing import Any

import numpy as np

from .. import palette

Extent = tuple[float, float, float, float]


def nth_colour(index: int, first: Sequence[str] = palette.SERIES) -> str:
    if index < len(first):
        return first[index]
    return "#" + bytes(round(255 * c) for c in hsv_to_rgb(index * 0.618 % 1, 0.7, 0.75)).hex()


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
    codes = (nth_colour(index, palette.CLASSES) for index in range(scores.shape[-1]))
    colours = [list(bytes.fromhex(code[1:])) for code in codes]
    winners, strength = np.array(colours)[scores.argmax(axis=-1)], 0.05 + 0.4 * lead[..., None]
    return (255 + (winners - 255) * strength).round().astype(np.uint8)
