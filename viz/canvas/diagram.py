"""`Diagram`: boxes and wires with their text and colours, but no positions yet."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from .folding import folded
from .routing import Shape
from .scene import Point, Scene, Spot
from .wiring import Cell, Look, Part, Wire, Wired, outline_with, widest, write

GAP, _LINE, _PAD = 16, 26, 11


class Box(NamedTuple):
    rows: list[list[Cell]]
    looks: list[Look]  # each is painted over the one before
    tags: dict[str, Any] = {}  # for the player  # noqa: RUF012
    spots: Sequence[Spot] = ()  # for a window


class Diagram(NamedTuple):
    boxes: list[Box]
    wires: list[Wire]
    direction: str = "LR"

    def wired(self) -> Wired:
        return Wired(list(map(as_part, self.boxes)), self.wires, self.direction, GAP)


def paint(diagram: Diagram, page: Point) -> Scene:
    """Lay the diagram out, folded toward the size of `page` if it is too long."""
    drawing = folded(diagram.wired(), page, GAP)
    scene = Scene(drawing.width + 4, drawing.height + 4)
    drawing.paint(scene, 2, 2)
    return scene


def as_part(box: Box) -> Part:
    widths = [list(map(widest, row)) for row in box.rows]
    totals = [sum(row) + 12 * (len(row) - 1) for row in widths]

    def paint_box(scene: Scene, x: float, y: float, width: float, height: float) -> None:
        outline_with(scene, (x, y, width, height, 9), box.looks, box.tags)
        scene.spotlight(x, y, width, height, box.spots)
        middle = y + (height - (len(box.rows) - 1) * _LINE) / 2
        for row, cell_widths, whole in zip(box.rows, widths, totals, strict=True):
            left = x + (width - whole) / 2
            for cell, cell_width in zip(row, cell_widths, strict=True):
                write(scene, cell, left + cell_width / 2, middle)
                left += cell_width + 12
            middle += _LINE

    return Part(Shape(max(34, *totals) + 2 * _PAD, len(box.rows) * _LINE + _PAD), paint_box)
