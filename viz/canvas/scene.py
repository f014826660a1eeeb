"""`Scene`: shapes and text at fixed places, in pixels from the top left. Every picture is one.

A group can be limited to a range of frames, so one scene also holds a whole animation in which
nothing moves.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from .. import palette
from .fonts import width_of

Point: TypeAlias = tuple[float, float]
Segment: TypeAlias = tuple[Point] | tuple[Point, Point, Point]  # a line, or a cubic Bézier curve
ALWAYS = range(10**9)
DASHES = 5, 4


def since(frame: int) -> range:
    return ALWAYS[frame:]


def during(frame: int) -> range:
    return range(frame, frame + 1)


class Text(NamedTuple):
    x: float
    y: float  # the middle of the line
    text: str
    size: float = 14
    colour: str = palette.INK
    anchor: float = 0.5  # 0 starts the text at x, and 1 ends it there
    bold: int = 0  # how many of its first characters are bold

    @property
    def width(self) -> float:
        lead, rest = self.text[: self.bold], self.text[self.bold :]
        return width_of(lead, self.size, True) + width_of(rest, self.size)

    @property
    def left(self) -> float:
        return self.x - self.anchor * self.width

    def runs(self) -> Iterator[tuple[float, str, bool]]:
        """The bold part and the rest, each with the x at which it starts."""
        lead, rest = self.text[: self.bold], self.text[self.bold :]
        both = (self.left, lead, True), (self.left + width_of(lead, self.size, True), rest, False)
        return (run for run in both if run[1].strip())

    @property
    def baseline(self) -> float:
        return self.y + 0.36 * self.size


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    radius: float = 0
    fill: str = ""
    stroke: str = ""
    thickness: float = 1.2
    dashed: bool = False


class Curve(NamedTuple):
    start: Point
    segments: Sequence[Segment]
    stroke: str = palette.LINE
    thickness: float = 1.2
    fill: str = ""


class Bitmap(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    pixels: Any  # rows × columns × RGB, as bytes in an array


class Inset(NamedTuple):
    scene: Scene
    x: float
    y: float
    scale: float = 1


Item: TypeAlias = Text | Rect | Curve | Bitmap | Inset


class Placed(NamedTuple):
    """An item with the shift and the scale of all the insets around it."""

    item: Any
    left: float
    top: float
    scale: float

    @property
    def key(self) -> object:
        """Equal for the same item in the same place on two pages."""
        return id(self.item), *self[1:]

    def at(self, x: float, y: float) -> Point:
        return self.left + self.scale * x, self.top + self.scale * y


class Group(NamedTuple):
    items: Sequence[Item]
    frames: range
    tags: dict[str, Any]  # for the player, as data- attributes


class Scene:
    def __init__(self, width: float = 0, height: float = 0) -> None:
        self.width, self.height = width, height
        self.groups: list[Group] = []

    def add(self, *items: Item, frames: range = ALWAYS, **tags: Any) -> None:
        self.groups.append(Group(items, frames, tags))

    def items(self, frame: int = 0) -> Iterator[Item]:
        return (item for group in self.groups if frame in group.frames for item in group.items)

    def flattened(self, left: float = 0, top: float = 0, scale: float = 1) -> Iterator[Placed]:
        for item in self.items():
            if type(item) is Inset:
                x, y = left + scale * item.x, top + scale * item.y
                yield from item.scene.flattened(x, y, scale * item.scale)
            else:
                yield Placed(item, left, top, scale)

    def still(self, frame: int) -> Scene:
        """One frame as a scene of its own."""
        scene = Scene(self.width, self.height)
        items = self.items(frame)
        scene.add(
            *(i._replace(scene=i.scene.still(frame)) if type(i) is Inset else i for i in items)
        )
        return scene

    def fitted(self, x: float, y: float, width: float, height: float, most: float = 1) -> Inset:
        """This scene in the middle of a rectangle, as large as fits but at most `most` times."""
        scale = min(most, width / self.width, height / self.height)
        left, top = (width - scale * self.width) / 2, (height - scale * self.height) / 2
        return Inset(self, x + left, y + top, scale)


def stacked(scenes: Sequence[Scene], gap: float = 0, margin: float = 0) -> Scene:
    """The scenes one above another, centred."""
    whole = Scene(max(scene.width for scene in scenes) + 2 * margin, margin - gap)
    for scene in scenes:
        whole.add(Inset(scene, (whole.width - scene.width) / 2, whole.height + gap))
        whole.height += gap + scene.height
    whole.height += margin
    return whole


def polyline(points: Iterable[Point], stroke: str, thickness: float = 1.2, fill: str = "") -> Curve:
    first, *rest = points
    return Curve(first, [(point,) for point in rest], stroke, thickness, fill)


def outline(shape: Rect | Curve) -> Curve:
    """A rectangle as a curve, for a format that has no rounded rectangles."""
    if isinstance(shape, Curve):
        return shape
    x, y, width, height, radius = shape[:5]
    right, bottom, pull = x + width, y + height, 0.448 * radius  # a quarter circle's handles
    segments: Any = [
        [(right - radius, y)], [(right - pull, y), (right, y + pull), (right, y + radius)],
        [(right, bottom - radius)],
        [(right, bottom - pull), (right - pull, bottom), (right - radius, bottom)],
        [(x + radius, bottom)], [(x + pull, bottom), (x, bottom - pull), (x, bottom - radius)],
        [(x, y + radius)], [(x, y + pull), (x + pull, y), (x + radius, y)],
    ]  # fmt: skip
    return Curve((x + radius, y), segments, shape.stroke, shape.thickness, shape.fill)


def disc(x: float, y: float, radius: float, fill: str, stroke: str, thickness: float = 1.2) -> Rect:
    return Rect(x - radius, y - radius, 2 * radius, 2 * radius, radius, fill, stroke, thickness)


def arrowhead(tip: Point, heading: Point, colour: str, size: float = 9) -> Curve:
    """`heading` is a unit vector."""
    (x, y), (dx, dy) = tip, (heading[0] * size, heading[1] * size)
    wings = [(x - dx + side * dy, y - dy - side * dx) for side in (0.45, -0.45)]
    return polyline([tip, *wings], "", fill=colour)


def legend(entries: Sequence[tuple[str, str, str]]) -> Scene:
    """A row of (kind, colour, meaning), where kind is "box", "line" or "text"."""
    scene = Scene(0, 18)
    for kind, colour, meaning in entries:
        if kind == "box":
            scene.add(Rect(scene.width, 2, 20, 14, 4, colour, palette.LINE, 1))
        elif kind == "line":
            scene.add(polyline([(scene.width, 9), (scene.width + 20, 9)], colour, 3))
        scene.width += 0 if kind == "text" else 26
        text = Text(scene.width, 9, meaning, 12, colour if kind == "text" else palette.MUTED, 0)
        scene.add(text)
        scene.width += text.width + 18
    scene.width -= 18
    return scene
