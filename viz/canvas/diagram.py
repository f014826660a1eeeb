"""`Diagram`: boxes and wires with their text and colours, but no positions yet."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .. import palette
from .fonts import width_of
from .routing import Route, Routing
from .scene import ALWAYS, Item, Point, Rect, Scene, Text, arrowhead, polyline

BLANK = "\u2003" * 4  # stands for a space to write in


class Span(NamedTuple):
    """Text, and the frames that show it. Several spans can take turns in one place."""

    text: str
    colour: str = palette.INK
    bold: int = 0
    frames: range = ALWAYS
    state: str = ""

    def at(self, x: float, y: float, size: float) -> Text:
        return Text(x, y, self.text, size, self.colour, 0.5, self.bold)


class Look(NamedTuple):
    stroke: str = palette.LINE
    thickness: float = 1.3
    fill: str = ""
    dashed: bool = False
    frames: range = ALWAYS


FOCUS = Look(palette.ORANGE, 3, palette.FOCUS_FILL)
DOWNSTREAM = Look(palette.BLUE, 3)
ALARM = Look(palette.ALARM, 3, palette.ALARM_FILL)
Cell = list[Span]


class Box(NamedTuple):
    rows: list[list[Cell]]
    looks: list[Look]  # each is painted over the one before


class Wire(NamedTuple):
    source: int
    target: int
    label: Cell
    looks: list[Look]


class Diagram(NamedTuple):
    boxes: list[Box]
    wires: list[Wire]
    direction: str = "LR"


_TEXT, _LABEL = 15, 13.5


def paint(diagram: Diagram, page: Point, tight: bool = False) -> Scene:
    """Lay the diagram out, folded toward the size of `page` if it is too long."""
    line, pad = (19, 7) if tight else (22, 11)
    widths = [[[_width(cell, _TEXT) for cell in row] for row in box.rows] for box in diagram.boxes]
    sizes = [
        (
            max(34, *(sum(row) + 12 * (len(row) - 1) for row in rows)) + 2 * pad,
            len(rows) * line + pad,
        )
        for rows in widths
    ]
    routing = Routing(
        sizes,
        [wire[:2] for wire in diagram.wires],
        [_width(wire.label, _LABEL) for wire in diagram.wires],
        diagram.direction,
        page,
        gap=9 if tight else 18,
    )
    scene = Scene(*routing.size)
    wires = list(zip(diagram.wires, routing.routes, strict=True))
    for wire, route in wires:
        scene.add(*_stroked(route, wire.looks[0]), tail=wire.source, head=wire.target)
    for wire, route in wires:
        for look in wire.looks[1:]:
            scene.add(*_stroked(route, look), frames=look.frames, lit="wire")
    for wire, route in wires:
        for span in wire.label:
            text = span.at(*route.label_at, _LABEL)
            if route.heading[1]:  # an upright wire runs behind its label
                backing = Rect(
                    text.x - text.width / 2, text.y - 9, text.width, 18, 0, palette.PAPER
                )
                scene.add(backing, frames=span.frames)
            write(scene, span, text)
    for index, (box, (x, y, width, height)) in enumerate(
        zip(diagram.boxes, routing.rects, strict=True)
    ):
        for layer, look in enumerate(box.looks):
            rect = Rect(x, y, width, height, 9, look.fill, look.stroke, look.thickness, look.dashed)
            name = box.rows[0][0][0]
            tags = {"lit": "box"} if layer else {"node": index, "name": name.text[: name.bold]}
            scene.add(rect, frames=look.frames, **tags)
        middle = y + (height - (len(box.rows) - 1) * line) / 2
        for row, cell_widths in zip(box.rows, widths[index], strict=True):
            left = x + (width - sum(cell_widths) - 12 * (len(row) - 1)) / 2
            for cell, cell_width in zip(row, cell_widths, strict=True):
                for span in cell:
                    write(scene, span, span.at(left + cell_width / 2, middle, _TEXT))
                left += cell_width + 12
            middle += line
    return scene


def write(scene: Scene, span: Span, text: Text) -> None:
    """Add a span's text, and a line to write on if it ends in a blank."""
    items: list[Item] = [text]
    if span.text.endswith(BLANK):
        right, y = text.x + text.width / 2, text.y + 0.55 * text.size
        items.append(
            polyline([(right - width_of(BLANK, text.size), y), (right, y)], span.colour, 0.7)
        )
    scene.add(*items, frames=span.frames, **({"state": span.state} if span.state else {}))


def _width(cell: Sequence[Span], size: float) -> float:
    return max((span.at(0, 0, size).width for span in cell), default=0)


def _stroked(route: Route, look: Look) -> tuple[Item, Item]:
    (x, y), (dx, dy) = route.curve.segments[-1][-1], route.heading
    return (
        route.curve._replace(stroke=look.stroke, thickness=look.thickness),
        arrowhead((x + 6 * dx, y + 6 * dy), route.heading, look.stroke, 7.5 + 1.3 * look.thickness),
    )
