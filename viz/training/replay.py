"""`replay`: a training run as a page to scrub through."""

from __future__ import annotations

from collections.abc import Sequence
from math import log10
from pathlib import Path
from typing import Any

import numpy as np

from autograd_core import Value
from autograd_core.naming import subscript
from nn import History, Snapshot
from nn.activations import function_of
from nn.files import FilePath

from .. import palette
from ..canvas.scene import Bitmap, Inset, Rect, Scene, Text, arrowhead, disc, during, polyline
from ..documents.picture import captioned
from ..documents.saving import save_as
from ..formats.player import replay_page
from ..formats.web import framed
from ..network.circles import SIGNS, Columns, weight_look
from ..network.record import LayerPass, layer_passes
from ..text.notation import number
from .shading import class_colour, class_grid, grid_around, plane_data, shade, tint

MOST_FRAMES, _MOST_POINTS, _MOST_CURVE, _MOST_NEURONS = 48, 300, 300, 6
_CELLS, _TILE, _PLANE, _CHART = 36, 56, 320, 270


class Replay:
    """It plays in a notebook, and `save` writes it as one HTML file that works offline."""

    def __init__(self, page: str) -> None:
        self._page = page

    def save(self, path: FilePath) -> Path:
        return save_as(path, {".html": lambda: self._page})

    def _repr_html_(self) -> str:
        return framed(self._page, 620, "Training replay")

    def __repr__(self) -> str:
        return "<Replay: save it with .save('name.html')>"


def replay(history: History, path: FilePath | None = None) -> Replay:
    """The boundary, the loss, the weights, each neuron's own map and the gradients, by epoch.

    It needs a net with two inputs, trained with `fit(..., snapshots=True)`. With `path`, it saves.
    """
    if not history.snapshots:
        raise ValueError("this history has no snapshots: train with fit(..., snapshots=True)")
    count = len(history.snapshots)
    # Snapshots at even steps are thinned toward the end, where little changes.
    spread = (
        np.linspace(0, 1, MOST_FRAMES) ** 2 if count > MOST_FRAMES else np.linspace(0, 1, count)
    )
    snapshots = [
        history.snapshots[i] for i in dict.fromkeys((spread * (count - 1)).round().astype(int))
    ]
    film = _Film(history, snapshots).paint()
    labels = [f"Epoch {snapshot.epoch:,} of {len(history.loss):,}" for snapshot in snapshots]
    result = Replay(replay_page("Training replay", film, labels, 220))
    if path is not None:
        result.save(path)
    return result


class _Film:
    def __init__(self, history: History, snapshots: Sequence[Snapshot]) -> None:
        self.history, self.snapshots = history, snapshots
        self.points, self.classes, self.names = plane_data(history.X, history.y)
        self.extent, self.grid = grid_around(self.points, _CELLS)
        self.layers = layer_passes(history.model)
        position = {parameter: i for i, parameter in enumerate(history.model.parameters())}
        # Where each layer's weights are in a snapshot, with the bias as the last column. A bias
        # that is not there is at −1, where a 0 is added.
        self.where = [
            np.array([[position.get(p, -1) for p in [*n.w, n.b]] for n in step.layer.neurons])
            for step in self.layers
        ]
        self.columns = Columns(
            [2, *map(len, self.where)], (max(155, 400 / len(self.where)), _TILE + 18), _MOST_NEURONS
        )
        self.largest = np.abs([snapshot.weights for snapshot in snapshots]).max()
        self.steepest = np.abs([snapshot.gradients for snapshot in snapshots]).max() or 1.0

    def paint(self) -> Scene:
        net, plane, bars = Scene(), Scene(), Scene()
        computed = [place for place in self.columns.places if place[0]]
        tiles = []
        for frame, snapshot in enumerate(self.snapshots):
            maps = self._maps(np.append(snapshot.weights, 0))
            boundary = shade(class_grid(maps[-1], self.names).reshape(_CELLS, _CELLS, -1))[::-1]
            self._add_lines(net, frame, snapshot)
            tiles.append([self._tile(place, maps, boundary) for place in computed])
            plane.add(Bitmap(0, 0, _PLANE, _PLANE, boundary), frames=during(frame))
            self._add_bars(bars, frame, snapshot)
        for frame, pictures in enumerate(tiles):
            net.add(*pictures, frames=during(frame))
        net.add(*(self._tile((0, j), [self.grid], None) for j in range(2)))
        self._label_net(net)
        self._add_points(plane)

        stage = max(self.columns.height, _PLANE + 30)
        middle = self.columns.width + 2 * _TILE + 70
        right, top = middle + _PLANE + 80, 44 + (stage - _PLANE - 30) / 2
        scene = Scene(right + _CHART + 20, stage + 50)
        scene.add(
            Inset(net, _TILE, 44 + (stage - self.columns.height) / 2),
            Inset(plane, middle, top),
            _title(right, top - 18, "Loss"),
            Inset(self._loss_chart(_CHART), right, top + 22),
            _title(right, top + 200, "Length of the gradient"),
            Inset(bars, right, top + 214),
        )
        key = [
            *SIGNS,
            ("text", palette.LOCAL, "◀ gradient flowing back, larger where it is steeper"),
        ]
        return captioned(scene, key, margin=14)

    def _maps(self, weights: Any) -> list[Any]:
        """Every neuron's output over the grid. This is for colour only, so matrices will do."""
        maps = [self.grid]
        for step, where in zip(self.layers, self.where, strict=True):
            z = step.keep * maps[-1] @ weights[where[:, :-1]].T + weights[where[:, -1]]
            maps.append(_activated(step, z))
        return maps

    def _tile(self, place: tuple[int, int], maps: list[Any], boundary: Any) -> Bitmap:
        (column, j), (x, y) = place, self.columns.places[place]
        if column == len(self.layers) and maps[column].shape[1] == 1:  # a lone output decides it
            pixels = boundary[::2, ::2]
        else:
            heights = maps[column][:, j].reshape(_CELLS, _CELLS)[::-2, ::2]
            size = np.abs(heights) / max(1, np.abs(heights).max())
            signs = (heights > 0).astype(int)
            pixels = tint([palette.NEGATIVE, palette.POSITIVE], signs, 0.85 * size)
        return Bitmap(x - _TILE / 2, y - _TILE / 2, _TILE, _TILE, pixels)

    def _add_lines(self, net: Scene, frame: int, snapshot: Snapshot) -> None:
        lines, arrows = [], []
        for column, where in enumerate(self.where, 1):
            for j, i in self.columns.connections(column):
                start, end = self.columns.ends((column, j, i), _TILE / 2)
                look = weight_look(snapshot.weights[where[j, i]], self.largest)
                line = polyline([start, end], look.stroke, look.thickness)
                lines.append(line._replace(dashed=look.dashed))
                size = 21 * (abs(snapshot.gradients[where[j, i]]) / self.steepest) ** 0.25
                back = np.subtract(start, end)
                drift = 0.2 + 0.1 * ((frame + i + j) % 7)  # the arrows move back as it plays
                tip = end + drift * back
                if size > 2:
                    arrows.append(
                        arrowhead(tuple(tip), tuple(back / np.hypot(*back)), palette.LOCAL, size)
                    )
        net.add(*lines, *arrows, frames=during(frame))

    def _label_net(self, net: Scene) -> None:
        for (column, j), (x, y) in self.columns.places.items():
            net.add(Rect(x - _TILE / 2, y - _TILE / 2, _TILE, _TILE, 2, "", palette.INK, 1.4))
            if not column:
                net.add(Text(x - _TILE / 2 - 6, y, "x" + subscript(j + 1), 15, anchor=1))
        net.add(*self.columns.titles(self.layers, size=14), *self.columns.dots())

    def _add_points(self, plane: Scene) -> None:
        left, right, bottom, top = self.extent
        chosen = np.random.default_rng(0).permutation(len(self.points))[:_MOST_POINTS]
        for (x, y), index in zip(self.points[chosen], self.classes[chosen], strict=True):
            at = (x - left) / (right - left) * _PLANE, (top - y) / (top - bottom) * _PLANE
            plane.add(disc(*at, 9 if len(chosen) < 10 else 4, class_colour(index), palette.PAPER))
        plane.add(
            Rect(0, 0, _PLANE, _PLANE, 0, "", palette.LINE), _title(0, -18, "Decision boundary")
        )
        marks = [
            (0, _PLANE + 14, left, 0),
            (_PLANE, _PLANE + 14, right, 1),
            (-6, _PLANE - 6, bottom, 1),
            (-6, 6, top, 1),
        ]
        plane.add(
            *(Text(x, y, number(v, 2).text, 12, palette.MUTED, side) for x, y, v, side in marks)
        )
        plane.add(Text(_PLANE / 2, _PLANE + 14, "x₁", 14), Text(-6, _PLANE / 2, "x₂", 14, anchor=1))

    def _loss_chart(self, width: float, height: float = 125) -> Scene:
        chart, history = Scene(), self.history
        chart.add(polyline([(0, 0), (0, height), (width, height)], palette.LINE))
        if not history.loss:
            return chart
        everything = history.loss + history.val_loss
        scale = log10 if min(everything) > 0 else float
        low, high, epochs = min(everything), max(everything), len(history.loss)

        def at(epoch: float, loss: float) -> tuple[float, float]:
            return width * epoch / epochs, height * (scale(high) - scale(loss)) / (
                scale(high) - scale(low) or 1
            )

        chosen = sorted(set(np.linspace(0, epochs - 1, _MOST_CURVE).astype(int).tolist()))
        curves = [
            ("training", history.loss, palette.BLUE, 0),
            ("validation", history.val_loss, palette.ORANGE, 1),
        ]
        for name, losses, colour, lag in curves:
            if not losses:
                continue
            chart.add(polyline([at(e + lag, losses[e]) for e in chosen], colour, 2))
            for frame, snapshot in enumerate(self.snapshots):
                loss = losses[min(max(snapshot.epoch - lag, 0), epochs - 1)]
                label = Text(width * lag, -14, f"{name} {number(loss, 3).text}", 13, colour, lag)
                chart.add(
                    disc(*at(snapshot.epoch, loss), 5, colour, palette.PAPER),
                    label,
                    frames=during(frame),
                )
        marks = [
            (-6, 0, number(high, 2).text, 1),
            (-6, height, number(low, 2).text, 1),
            (0, height + 14, "0", 0.5),
            (width, height + 14, f"{epochs:,}", 0.5),
            (width / 2, height + 14, "epoch", 0.5),
        ]
        marks += [(-6, height / 2, "log", 1)] * (scale is log10)
        chart.add(*(Text(x, y, text, 12, palette.MUTED, side) for x, y, text, side in marks))
        return chart

    def _add_bars(self, bars: Scene, frame: int, snapshot: Snapshot) -> None:
        pitch = min(28, 120 / len(self.where))
        for row, where in enumerate(self.where):
            length = float(np.linalg.norm(np.append(snapshot.gradients, 0)[where]))
            decades = log10(length / self.steepest or 1e-9)
            reach, y = 140 * min(1, max(0.01, 0.9 + decades / 6)), (row + 0.5) * pitch
            size = min(13, pitch)
            bars.add(
                Text(0, y, f"Layer {row + 1}", size, palette.MUTED, 0),
                Rect(66, y - 0.3 * pitch, reach, 0.6 * pitch, 2, palette.GREEN),
                Text(72 + reach, y, number(length, 2).text, size, palette.LOCAL, 0),
                frames=during(frame),
            )


def _title(x: float, y: float, text: str) -> Text:
    return Text(x, y, text, 15, anchor=0, bold=len(text))


def _activated(step: LayerPass, z: Any) -> Any:
    """The layer's own activation, sampled and interpolated: far quicker than a Value per pixel."""
    if step.layer.softmax:
        sizes = np.exp(z - z.max(axis=1, keepdims=True))
        return sizes / sizes.sum(axis=1, keepdims=True)
    knots = np.sinh(np.linspace(np.arcsinh(z.min()), np.arcsinh(z.max()), 257))  # densest near 0
    g = function_of(step.layer.activation)
    return np.interp(z, knots, [g(Value(knot)).data for knot in knots])
