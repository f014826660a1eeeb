"""Draws a net as circles and lines, with as many of its numbers as there is room for."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from itertools import product
from math import isfinite
from typing import NamedTuple

from autograd_core import Value

from .. import palette
from ..canvas.diagram import Box, Diagram, as_part
from ..canvas.scene import (
    ALWAYS,
    END_OF_NODES,
    SIZE,
    START_OF_NODE,
    Curve,
    Point,
    Rect,
    Scene,
    Text,
    during,
    polyline,
    since,
)
from ..canvas.wiring import Look, Span, Wire, outline_with, widest, write
from ..text.notation import Decimals, Digits, Math, clean, indexed, maths, name, number
from .arithmetic import DOTS, shown_of
from .record import NetworkPass

Place = tuple[int, int]  # (column, position in it). Column 0 holds the inputs.
MAX_LAYERS = 16
_LINE, _TITLES = 24, 54
SIGNS = [
    ("line", palette.POSITIVE, "positive weight"),
    ("dashes", palette.NEGATIVE, "negative weight"),
]
KEY = [*SIGNS, ("text", palette.MUTED, "a thicker line is a larger weight")]


class Connection(NamedTuple):
    weight: Value
    strokes: list[tuple[Look, range]]  # each with the frames that show it
    label: list[Span]


class NeuronView:
    """A wide layer shows its ends and any neurons that are `kept`.

    A neuron has room for the numbers of its `letters`, such as "zaδ", or with none for its name.
    `changes` has the frame at which a parameter changes, and its new number.
    """

    def __init__(
        self,
        run: NetworkPass,
        room: Point,
        letters: str = "",
        kept: Collection[Place] = (),
        has_notes: bool = True,
        changes: Mapping[Value, tuple[int, float]] | None = None,
    ) -> None:
        self.run, self.letters, self.has_notes = run, letters, has_notes
        self._changes = changes or {}
        self._names = [[Span(clean(own, 20)) for own in names] for names in run.names()]
        self._lay_out(room, [*kept, *((len(run.layers), j) for j in run.true_classes())])
        self.notes: dict[Place, list[Span]] = {}  # under a circle
        self.lit: dict[int, list[int]] = {}  # by column, the frames that light the lines into it
        self.boxes: dict[Place, Box] = {}
        for column, j in self.places:
            look = Look(palette.MUTED, 1.5, palette.FILLS["result" if column else "input"])
            self.boxes[column, j] = Box([[[self._symbol(column, j)]]], [look])
        self.connections = {
            ((column - 1, i), (column, j)): Connection(layer.weights[j][i], [], [])
            for column, layer in enumerate(run.layers, 1)
            for j, i in product(self.shown(column), self.shown(column - 1))
        }
        turns = [(c, *turn) for c in self.connections.values() for turn in self._turns(c.weight)]
        largest = max(abs(weight) for _, weight, _ in turns if isfinite(weight)) or 1
        for connection, weight, frames in turns:
            share = weight / largest if isfinite(weight) else 0
            colour = palette.POSITIVE if share > 0 else palette.NEGATIVE if share else palette.FAINT
            look = Look(colour, 0.5 + 4.5 * abs(share), dashed=share < 0)
            connection.strokes.append((look, frames))

    def _lay_out(self, room: Point, kept: Collection[Place]) -> None:
        sizes, height = self.run.sizes, room[1] - _TITLES - 14
        radius = 29 if height / max(sizes) >= 66 or max(sizes) > 5 else 24
        self.half = (72, 13 * len(self.letters) + 3) if self.letters else (radius, radius)
        # From a neuron's middle to the end of its name. A column's title may be wider still.
        self._reach = [self.half[0] + (widest(own) + 12 if own else 0) for own in self._names]
        left, right = (max(66, reach + 3) for reach in self._reach)
        least = 2 * self.half[1] + (30 if self.has_notes else 8)
        most = max(3 if self.letters else 4, min(7, int(height / least)))
        down = max(least, min(least + 60, height / min(most, max(sizes))))
        across = max(2 * self.half[0] + 72, min(400, (room[0] - left - right) / (len(sizes) - 1)))
        self._pitch, self._rows = (across, down), []
        for column, size in enumerate(sizes):
            self._rows.append(shown_of(size, most, [j for c, j in kept if c == column]))
        tall = max(map(len, self._rows)) * down
        self._left, self._middle = left, _TITLES + tall / 2
        self.width, self.height = left + (len(sizes) - 1) * across + right, _TITLES + tall
        self.is_too_wide = self.width > room[0] + 7
        self.fits_whole = max(sizes) <= most and not self.is_too_wide and tall <= height + 1
        self.places: dict[Place, Point] = {}
        self._dots: list[Point] = []
        for column, rows in enumerate(self._rows):
            for row, j in enumerate(rows):
                point = left + column * across, self._middle + (row - (len(rows) - 1) / 2) * down
                if j == DOTS:
                    self._dots.append(point)
                else:
                    self.places[column, j] = point

    def shown(self, column: int) -> list[int]:
        return [j for j in self._rows[column] if j != DOTS]

    def _symbol(self, column: int, j: int) -> Span:
        own = self.run.layers[column - 1].symbol("a") if column else name("x")
        return Span(indexed(own, j + 1), bold=True)

    def _turns(self, parameter: Value) -> list[tuple[float, range]]:
        """List the numbers that a parameter has, each with the frames that show it."""
        if parameter not in self._changes:
            return [(self.run.before[parameter], ALWAYS)]
        frame, new = self._changes[parameter]
        return [(self.run.before[parameter], range(frame)), (new, since(frame))]

    def write_neurons(
        self, digits: Digits, when: Callable[[str, int], range] = lambda letter, layer: ALWAYS
    ) -> None:
        """Write each neuron's letters in it, in the frames that `when` gives."""
        for (column, j), box in self.boxes.items() if self.letters else ():
            if not column:
                box.rows.append([[Span(short(self.run.x[j], digits), palette.VALUE)]])
                continue
            layer = self.run.layers[column - 1]
            box.rows.clear()
            for letter, numbers in zip(self.letters, (layer.z, layer.a, layer.delta), strict=False):
                text = maths(letter + " = @", short(numbers[j], digits))
                colour = palette.GRADIENT if letter == "δ" else palette.VALUE
                box.rows.append([[Span(text, colour, letter == "δ", when(letter, column - 1))]])

    def write_parameters(self, digits: Digits) -> None:
        """Write the weights on their lines and the biases under their neurons, where they fit."""
        for (_, (column, _)), (weight, _, label) in self.connections.items():
            if self._can_be_labelled(column):
                label += [Span(number(n, digits), frames=when) for n, when in self._turns(weight)]
        for column, j in self.places if self.has_notes else ():
            if column and (biases := self.run.layers[column - 1].biases):
                self.notes[column, j] = [
                    Span(maths("b = @", number(n, digits)), palette.MUTED, frames=when)
                    for n, when in self._turns(biases[j])
                ]

    def _can_be_labelled(self, column: int) -> bool:
        left, right = len(self.shown(column - 1)), len(self.shown(column))
        if DOTS in self._rows[column - 1] + self._rows[column] and 1 not in (left, right):
            return False  # The lines are not evenly spread, so a label could sit on another's.
        apart = 2 if 1 in (left, right) else min(left, right) + 1
        gap = self._pitch[0] - 2 * self.half[0]
        return left * right <= 9 and self._pitch[1] / apart >= 25 and gap / apart >= 50

    def diagram(self) -> Diagram:
        """For Graphviz, each box carries its name and its note, and more boxes stand for the ⋮."""
        boxes, order = [], {place: index for index, place in enumerate(self.boxes)}
        for place, box in self.boxes.items():
            title = [[[self._symbol(*place)]]] if self.letters and place[0] else []
            notes = [[[note]] for note in self.notes.get(place, ())]
            boxes.append(box._replace(rows=title + box.rows + notes))
        wires = [
            Wire(order[source], order[target], label, [look for look, _ in strokes])
            for (source, target), (_, strokes, label) in self.connections.items()
        ]
        for column, size in enumerate(self.run.sizes):
            if hidden := size - len(self.shown(column)):
                look = Look(palette.MUTED, fill=palette.PAPER, dashed=True)
                near = order[abs(column - 1), self.shown(abs(column - 1))[-1]]
                ends = (near, len(boxes)) if column else (len(boxes), near)
                wires.append(Wire(*ends, [], [Look(palette.FAINT)]))
                boxes.append(Box([[[Span(f"and {hidden} more", palette.MUTED)]]], [look]))
        return Diagram(boxes, wires)

    def paint(self, end: Box | None = None) -> Scene:
        """`end` is a box that the outputs lead to."""
        scene = Scene(self.width, self.height + (14 if self.notes else 0))
        self._paint_connections(scene)
        if end:
            self._paint_end(scene, end)
        for place in self.places:
            self._paint_neuron(scene, place)
        scene.add(*(Text(*point, "⋮", 28, palette.MUTED) for point in self._dots))
        for column, size in enumerate(self.run.sizes):
            title, detail = "Input", f"{size} number{'s' if size > 1 else ''}"
            if column:
                activation = clean(self.run.layers[column - 1].activation_name, 10)
                title, detail = f"Layer {column}", f"{size} × {activation}"
            x = self._left + column * self._pitch[0]
            scene.add(Text(x, 16, title, bold=True), Text(x, 40, detail, SIZE, palette.MUTED))
        return scene

    def _paint_connections(self, scene: Scene) -> None:
        halos, strokes, labels = Scene(), [], Scene()  # which lie on each other in this order
        for (source, target), (_, looks, label) in self.connections.items():
            (x0, y0), (x1, y1) = self.places[source], self.places[target]
            x0, x1, lit = x0 + self.half[0], x1 - self.half[0], self.lit.get(target[0], [])
            line = Curve((x0, y0), [((x1, y1),)])
            halo = line._replace(stroke=palette.FOCUS_FILL, thickness=looks[0][0].thickness + 9)
            for frame in lit:
                halos.add(halo, frames=during(frame))
            for (stroke, thickness, _, dashed), frames in looks:
                strokes.append((Curve(*line[:2], stroke, thickness, "", dashed), frames))
            # Labels stand where the lines are evenly spread, toward the longer column.
            left, right = len(self.shown(source[0])), len(self.shown(target[0]))
            share = 1 / (right + 1) if left > right else left / (left + 1)
            x, y = x0 + share * (x1 - x0), y0 + share * (y1 - y0)
            scene.spotlight(x - 50, y - 14, 100, 28, [(frame, 2) for frame in lit])
            for span in label:
                _on_paper(labels, span, x, y, palette.FAINT)
        scene.groups += halos.groups
        for curve, frames in sorted(strokes, key=lambda pair: pair[0].stroke != palette.FAINT):
            scene.add(curve, frames=frames)
        scene.groups += labels.groups

    def _paint_neuron(self, scene: Scene, place: Place) -> None:
        (x, y), box, (across, down) = self.places[place], self.boxes[place], self.half
        rectangle = x - across, y - down, 2 * across, 2 * down
        scene.groups.append(START_OF_NODE)
        outline_with(scene, (*rectangle, min(29, down)), box.looks, box.tags)
        scene.spotlight(*rectangle, [(frame, 1) for frame in box.tags.get("lit", ())])
        for index, [cell] in enumerate(box.rows):
            write(scene, cell, x, y + (index - (len(box.rows) - 1) / 2) * _LINE)
        scene.groups.append(END_OF_NODES)
        for note in self.notes.get(place, ()):
            _on_paper(scene, note, x, y + down + 15)
        column, j = place
        if column == 0:
            write(scene, self._names[0][j : j + 1], x - across - 8, y, anchor=1)
        elif column == len(self.run.layers):
            write(scene, self._names[1][j : j + 1], x + across + 8, y, anchor=0)

    def _paint_end(self, scene: Scene, end: Box) -> None:
        (shape, paint), left, last = as_part(end), self.width + 20, len(self.run.layers)
        for j in self.shown(last):
            x, y = self.places[last, j]
            scene.add(polyline([(x + self._reach[1], y), (left, self._middle)], palette.LINE))
        scene.groups.append(START_OF_NODE)
        paint(scene, left, self._middle - shape.height / 2, shape.width, shape.height)
        scene.groups.append(END_OF_NODES)
        scene.width = left + shape.width + 3


def _on_paper(scene: Scene, span: Span, x: float, y: float, outline: str = "") -> None:
    """Write on a patch that hides the lines behind it."""
    text = span.at(x, y)
    patch = Rect(text.left - 4, y - 12, text.width + 8, 24, 7, palette.PAPER, outline, 1)
    scene.add(patch, text, frames=span.frames)


def short(value: float, digits: Digits) -> Math:
    """Write a number so that it fits in a circle."""
    forms = (number(value, each) for each in (digits if isinstance(digits, Decimals) else 3, 2))
    return next((form for form in forms if len(form.text) <= 7), number(value, 1))
