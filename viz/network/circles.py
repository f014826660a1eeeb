"""Draws a net as circles and lines. The caller says what is written in them, and when."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product

from autograd_core.naming import subscript

from .. import palette
from ..canvas.diagram import Box, Diagram, Look, Span, Wire
from ..canvas.scene import ALWAYS, Inset, Point, Rect, Scene, Text, disc, polyline
from ..text.notation import clean, number
from .record import LayerPass

Place = tuple[int, int]  # (column, position in it). Column 0 holds the inputs.
SIGNS = [
    ("line", palette.POSITIVE, "positive weight"),
    ("line", palette.NEGATIVE, "negative weight"),
]


class Columns:
    """Where each neuron stands. A wide layer shows its ends, any that are `kept`, and a ⋮."""

    def __init__(
        self, sizes: Sequence[int], pitch: Point, most: int, kept: Iterable[Place] = ()
    ) -> None:
        self.sizes = sizes
        self.rows: list[list[int]] = []  # −1 stands for the neurons that are left out
        kept = list(kept)
        for column, size in enumerate(sizes):
            ends_first = [0, size - 1, 1, size - 2, *range(2, most)]
            wanted = [j for c, j in kept if c == column] + ends_first
            shown = sorted(list(dict.fromkeys(wanted))[: most - 1]) if size > most else range(size)
            rows = [row for a, b in pairwise([-1, *shown]) for row in [-1] * (b > a + 1) + [b]]
            self.rows.append(rows + [-1] * (rows[-1] < size - 1))
        self.height = max(map(len, self.rows)) * pitch[1]
        self.pitch = max(pitch[0], 0.35 * self.height), pitch[1]
        self.width = (len(sizes) - 1) * self.pitch[0]
        self.places = {
            (column, j): self._point(column, row)
            for column, rows in enumerate(self.rows)
            for row, j in enumerate(rows)
            if j >= 0
        }

    def _point(self, column: int, row: int) -> Point:
        middle = (len(self.rows[column]) - 1) / 2
        return column * self.pitch[0], self.height / 2 + (row - middle) * self.pitch[1]

    def shown(self, column: int) -> list[int]:
        return [j for j in self.rows[column] if j >= 0]

    def connections(self, column: int) -> Iterator[tuple[int, int]]:
        """(neuron of this column, input) for each line that is drawn into it."""
        return product(self.shown(column), self.shown(column - 1))

    def ends(self, line: tuple[int, int, int], radius: float) -> tuple[Point, Point]:
        """Where the line (column, neuron, input) leaves one neuron and meets the next."""
        column, j, i = line
        (x0, y0), (x1, y1) = self.places[column - 1, i], self.places[column, j]
        return (x0 + radius, y0), (x1 - radius, y1)

    def titles(self, layers: Sequence[LayerPass], input_detail: str = "") -> Iterator[Text]:
        """Two lines above each column."""
        details = [f"{len(step.layer.neurons)} × {clean(step.activation, 14)}" for step in layers]
        for column, detail in enumerate([input_detail, *details]):
            title, x = f"Layer {column}" if column else "Input", column * self.pitch[0]
            yield Text(x, -32, title, 15, bold=len(title))
            yield Text(x, -13, detail, 13, palette.MUTED)

    def dots(self) -> list[Text]:
        gaps = [(c, row) for c, rows in enumerate(self.rows) for row, j in enumerate(rows) if j < 0]
        return [Text(*self._point(*gap), "⋮", 28, palette.MUTED) for gap in gaps]


def weight_look(weight: float, largest: float) -> Look:
    """Width shows the size, and colour the sign."""
    colour = palette.POSITIVE if weight > 0 else palette.NEGATIVE if weight else palette.FAINT
    return Look(colour, 0.5 + 4.5 * abs(weight) / (largest or 1))


class NeuronView:
    """Fill in `boxes` (by place) and `wires` (by column, neuron and input), then `paint`."""

    def __init__(
        self, layers: Sequence[LayerPass], radius: float, kept: Iterable[Place] = ()
    ) -> None:
        self.layers, self.radius = layers, radius
        sizes = [len(layers[0].layer.neurons[0].w), *(len(step.layer.neurons) for step in layers)]
        self.columns = Columns(
            sizes, (2 * radius + 230, 2 * radius + 24), 6 if radius > 40 else 7, kept
        )
        self.boxes: dict[Place, Box] = {}
        self.notes: dict[Place, list[Span]] = {}  # under a circle
        for column, j in self.columns.places:
            look = Look(palette.MUTED, 1.5, palette.FILLS["result" if column else "input"])
            self.boxes[column, j] = Box([[[self._name(column, j)]]], [look])

        self.weights = {
            (column, j, i): step.layer.neurons[j].w[i].data
            for column, step in enumerate(layers, 1)
            for j, i in self.columns.connections(column)
        }
        largest = max(map(abs, self.weights.values()))
        order = {place: index for index, place in enumerate(self.boxes)}
        self.wires = {
            (c, j, i): Wire(order[c - 1, i], order[c, j], [], [weight_look(weight, largest)])
            for (c, j, i), weight in self.weights.items()
        }

    def has_room(self, column: int) -> bool:
        """Whether the lines into this column are few enough to be labelled."""
        return len(self.columns.shown(column)) * len(self.columns.shown(column - 1)) <= 9

    def label(
        self, line: tuple[int, int, int], value: float, digits: int, frames: range = ALWAYS
    ) -> None:
        self.wires[line].label.append(Span(number(value, digits).text, frames=frames))

    def diagram(self) -> Diagram:
        """For Graphviz. Each box carries its name and its note, and more boxes stand for the ⋮."""
        boxes, wires, order = [], list(self.wires.values()), list(self.boxes)
        for place, box in self.boxes.items():
            name = [] if box.rows[0][0][0].bold else [[[self._name(*place)]]]
            boxes.append(
                box._replace(rows=name + box.rows + [[[n]] for n in self.notes.get(place, ())])
            )
        for column, size in enumerate(self.columns.sizes):
            if hidden := size - len(self.columns.shown(column)):
                look = Look(palette.MUTED, fill=palette.PAPER, dashed=True)
                near = order.index((abs(column - 1), self.columns.shown(abs(column - 1))[-1]))
                ends = (near, len(boxes)) if column else (len(boxes), near)
                wires.append(Wire(*ends, [], [Look(palette.FAINT)]))
                boxes.append(Box([[[Span(f"and {hidden} more", palette.MUTED)]]], [look]))
        return Diagram(boxes, wires)

    def _name(self, column: int, j: int) -> Span:
        name = (f"a{self.layers[column - 1].number}" if column else "x") + subscript(j + 1)
        return Span(name, bold=len(name))

    def paint(self, end: Box | None = None) -> Scene:
        """`end` is a box that the outputs lead to."""
        body, places, radius = Scene(), self.columns.places, self.radius
        for layer in range(max(len(wire.looks) for wire in self.wires.values())):
            for line, wire in self.wires.items():
                for look in wire.looks[layer : layer + 1]:
                    ends = self.columns.ends(line, radius)
                    body.add(polyline(ends, look.stroke, look.thickness), frames=look.frames)
        for (column, j, i), wire in self.wires.items():
            (x0, y0), (x1, y1) = self.columns.ends((column, j, i), radius)
            # Labels stand where the lines are evenly spread, toward the longer column.
            left, right = (len(self.columns.shown(c)) for c in (column - 1, column))
            share = 1 / (right + 1) if left > right else left / (left + 1)
            share = 0.5 if 1 in (left, right) else share
            for span in wire.label:
                text = span.at(x0 + share * (x1 - x0), y0 + share * (y1 - y0), 13)
                pill = Rect(
                    text.x - text.width / 2 - 4,
                    text.y - 9,
                    text.width + 8,
                    18,
                    6,
                    palette.PAPER,
                    palette.FAINT,
                    1,
                )
                body.add(pill, text, frames=span.frames)
        width = self.columns.width + 2 * radius + 20
        if end:
            width = self._paint_end(body, end) + radius + 14
        for place, (x, y) in places.items():
            for look in self.boxes[place].looks:
                circle = disc(x, y, radius, look.fill, look.stroke, look.thickness)
                body.add(
                    circle, frames=look.frames, **({"lit": "box"} if look.frames != ALWAYS else {})
                )
            _write_rows(body, self.boxes[place], x, y, 13 if self.boxes[place].rows[1:] else 15)
            for note in self.notes.get(place, ()):
                text = note.at(x, y + radius + 11, 12)
                backing = Rect(x - text.width / 2, text.y - 7, text.width, 15, 4, palette.PAPER)
                body.add(backing, text, frames=note.frames)
        inputs = f"{self.columns.sizes[0]} number{'s' * (self.columns.sizes[0] > 1)}"
        body.add(*self.columns.dots(), *self.columns.titles(self.layers, inputs))
        scene = Scene(width + 40, self.columns.height + 54)
        scene.add(Inset(body, radius + 30, 44))
        return scene

    def _paint_end(self, body: Scene, end: Box) -> float:
        last = len(self.layers)
        spans = [span for row in end.rows for span in row[0]]
        width, height = max(span.at(0, 0, 15).width for span in spans) + 26, 21 * len(end.rows) + 16
        left, y = self.columns.width + self.radius + 70, self.columns.height / 2
        for j in self.columns.shown(last):
            body.add(polyline([self.columns.places[last, j], (left, y)], palette.LINE))
        for look in end.looks:
            box = Rect(
                left, y - height / 2, width, height, 9, look.fill, look.stroke, look.thickness
            )
            body.add(box, frames=look.frames)
        _write_rows(body, end, left + width / 2, y, 15)
        return left + width


def _write_rows(scene: Scene, box: Box, x: float, y: float, size: float) -> None:
    pitch = size + 5
    for index, row in enumerate(box.rows):
        for span in row[0]:
            scene.add(
                span.at(x, y + (index - (len(box.rows) - 1) / 2) * pitch, size), frames=span.frames
            )
