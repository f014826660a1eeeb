"""Several numbers in a picture: an array with its value above and its gradient below, or a list."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from math import isfinite, sqrt
from typing import Any, Protocol, TypeAlias

from autograd_core import Array, Value

from .. import palette
from ..canvas.scene import ALWAYS, Rect, Scene, during, polyline, since
from ..canvas.wiring import Cell, Span, widest, write
from ..graph.arrays import Quantity, nodes_of, shape_of
from ..narration.matrices import grid_of, shape_in_brackets
from ..text.notation import Digits, elided, number
from ..text.tree import is_tall
from .annotations import Annotations
from .details import MOST_SQUARES, Table

_ROW, _GAP, _SQUARE = 22, 11, 11
_WIRE_GAP, _MARGIN = 5, 4  # between what stands on a wire and that wire, or the next
Grid: TypeAlias = list[list[Any]]  # the entries that are shown, with dots for the others
Amounts: TypeAlias = Mapping[Value, float]


class Block(Protocol):
    width: float
    height: float

    def paint(self, scene: Scene, left: float, top: float) -> None: ...


class _Entries:
    """These are the values of an array, or its gradients, or one branch's `share` of those."""

    def __init__(
        self, shown: Annotations, digits: Digits, is_gradient: bool, share: Amounts | None = None
    ) -> None:
        self._shown, self._digits = shown, digits
        self._is_gradient, self._share = is_gradient, share
        self.colour = palette.GRADIENT if is_gradient else palette.VALUE

    def cell(self, entry: Any) -> Cell:
        if isinstance(entry, str):  # dots
            return [Span(entry, palette.MUTED)]
        if not self._is_gradient:
            return self._shown.value(entry, self._digits)
        if self._share is not None:  # a branch's is in light type
            return [Span(number(self.number(entry), self._digits), palette.GRADIENT)]
        return self._shown.entry_derivative(entry, self._digits) if isinstance(entry, Value) else []

    def number(self, entry: Any) -> float:
        if isinstance(entry, str):
            return 0.0
        if self._share is not None:
            return self._share.get(entry, 0.0)
        return self._shown.gradient(entry) if self._is_gradient else self._shown.record.value(entry)

    def marks(self, entry: Any) -> tuple[Mapping[str, Any], list[range]]:
        """Give its tags, and the frames that highlight it."""
        if self._share is not None:
            return {}, []
        tags = self._shown.tags_of(entry)
        if entry is self._shown.record.focus:
            return tags, [ALWAYS]
        frames = self._shown.marked.get((tags.get("node", -1), self._is_gradient), ())
        return tags, list(map(during, frames))


def _frames_of(cells: list[list[Cell]]) -> range:
    """In an animation, brackets and dots appear with the first of their numbers."""
    starts = [span.frames.start for row in cells for cell in row for span in cell if span.state]
    return since(min(starts, default=0))


class _Numbers:
    """A matrix in brackets."""

    def __init__(self, grid: Grid, entries: _Entries) -> None:
        self._grid, self._entries = grid, entries
        self._cells = [list(map(entries.cell, row)) for row in grid]
        self._widths = [widest(chain(*column)) for column in zip(*self._cells, strict=True)]
        self.width: float = sum(self._widths) + _GAP * len(self._widths) + 4
        self.height: float = _ROW * len(grid) + 2

    def paint(self, scene: Scene, left: float, top: float) -> None:
        shown_in = _frames_of(self._cells)
        for i, row in enumerate(self._grid):
            x, y = left + 2 - _GAP / 2, top + 1 + i * _ROW
            for entry, cell, width in zip(row, self._cells[i], self._widths, strict=True):
                x += width + _GAP
                tags, marked = self._entries.marks(entry)
                for frames in marked:
                    behind = Rect(x - width - 3, y + 1, width + 6, _ROW - 2, 4, palette.FOCUS_FILL)
                    scene.add(behind, frames=frames)
                spans = [span if span.state else span._replace(frames=shown_in) for span in cell]
                write(scene, spans, x, y + _ROW / 2, 1, tags)
        bottom = top + self.height
        for edge, lip in ((left, 4), (left + self.width, -4)):
            corners = (edge + lip, top), (edge, top), (edge, bottom), (edge + lip, bottom)
            scene.add(polyline(corners, self._entries.colour, 1.1), frames=shown_in)


class _HeatMap:
    """Each entry is a square whose area is its size, and which is hollow if it is negative."""

    def __init__(self, grid: Grid, entries: _Entries) -> None:
        self._grid, self._entries = grid, entries
        self.width: float = _SQUARE * len(grid[0]) + 2
        self.height: float = _SQUARE * len(grid) + 2

    def paint(self, scene: Scene, left: float, top: float) -> None:
        entries, colour = self._entries, self._entries.colour
        cells = [list(map(entries.cell, row)) for row in self._grid]
        border = Rect(left, top, self.width, self.height, 2, palette.PAPER, palette.FAINT, 1)
        scene.add(border, frames=_frames_of(cells))
        numbers = filter(isfinite, map(entries.number, chain(*self._grid)))
        largest = max(map(abs, numbers), default=0)
        for i, row in enumerate(self._grid):
            for j, entry in enumerate(row):
                x, y = left + 1 + j * _SQUARE, top + 1 + i * _SQUARE
                (tags, marked), amount = entries.marks(entry), entries.number(entry)
                for frames in marked:
                    ring = Rect(x, y, _SQUARE, _SQUARE, 1, palette.FOCUS_FILL, palette.ORANGE, 1.5)
                    scene.add(ring, frames=frames)
                if not (cells[i][j] and isfinite(amount)):
                    continue
                last = cells[i][j][-1]  # a sum so far has no square
                side = (_SQUARE - 3) * sqrt(abs(amount) / largest) if amount else 0
                margin, fill = (_SQUARE - side) / 2, colour if amount > 0 else palette.PAPER
                square = Rect(x + margin, y + margin, side or 1, side or 1, 0, fill, colour, 1)
                if not amount:  # a zero has no ink, but it can still be clicked
                    square = square._replace(stroke="")
                scene.add(square, frames=last.frames, state=last.state, **tags)


class OnALine:
    """One line stands above the wire and one below, such as a value and its gradient."""

    def __init__(self, value: Cell, derivative: Cell, clearance: float = 0) -> None:
        self._value, self._derivative = value, derivative
        self.width: float = widest(value + derivative)
        self.height: float = 44 + 2 * clearance

    def paint(self, scene: Scene, left: float, top: float) -> None:
        write(scene, self._value, left + self.width / 2, top + 9)
        write(scene, self._derivative, left + self.width / 2, top + self.height - 9)


class OnAWire:
    """An array's value stands above the middle, and its gradient below."""

    def __init__(
        self,
        shown: Annotations,
        array: Array,
        table: Table,
        digits: Digits,
        share: Amounts | None = None,
        clearance: float = _WIRE_GAP,
    ) -> None:
        self._clearance = clearance
        self._above: Block | None = None
        self._below: Block | None = None
        if table.rows or table.is_heat_map:
            kind = _Numbers if table.rows else _HeatMap
            grid = [
                [at if isinstance(at, str) else array.entries[at] for at in row]
                for row in grid_of(array.shape, table.rows or MOST_SQUARES)
            ]
            if share is None:
                self._above = kind(grid, _Entries(shown, digits, False))
            if any(map(shown.has_gradient, array.values())):
                self._below = kind(grid, _Entries(shown, digits, True, share))
        self.width_below = self._below.width if self._below else 0.0
        self.width: float = max(self._above.width if self._above else 0.0, self.width_below)
        either = self._above or self._below  # the two are of one height
        self.height: float = 2 * (either.height + clearance + _MARGIN) if either else 0

    def paint(self, scene: Scene, left: float, top: float) -> None:
        middle = top + self.height / 2
        if above := self._above:
            level = middle - self._clearance - above.height
            above.paint(scene, left + (self.width - above.width) / 2, level)
        if below := self._below:
            below.paint(scene, left + (self.width - below.width) / 2, middle + self._clearance)


class SideBySide:
    """Several arrays, each under its name and shape, with one line between values and gradients."""

    def __init__(self, shown: Annotations, arrays: Mapping[Quantity, Block]) -> None:
        names = shown.record.names
        self._columns = [
            ([Span(names[array])], [Span(shape_in_brackets(shape_of(array)), palette.MUTED)], block)
            for array, block in arrays.items()
        ]
        self._widths = [
            max(widest(name) + widest(shape) + 8, block.width)
            for name, shape, block in self._columns
        ]
        self._has_gradients = any(shown.has_gradient(n) for a in arrays for n in nodes_of(a))
        self._stack = max(block.height for block in arrays.values())
        self.width: float = sum(self._widths) + 16 * (len(arrays) - 1)
        self.height: float = 27 + (self._stack if self._has_gradients else self._stack / 2)

    def paint(self, scene: Scene, left: float, top: float) -> None:
        middle = top + 27 + self._stack / 2
        if self._has_gradients and self._stack:
            scene.add(polyline([(left, middle), (left + self.width, middle)], palette.LINE, 1.2))
        for (name, shape, block), width in zip(self._columns, self._widths, strict=True):
            start = left + (width - widest(name) - widest(shape) - 8) / 2
            write(scene, name, start, top + 13, 0)
            write(scene, shape, start + widest(name) + 8, top + 13, 0)
            block.paint(scene, left + (width - block.width) / 2, middle - block.height / 2)
            left += width + 16


class Listing:
    """Values that are no array, in at most `rows` rows of a name, a value and a gradient."""

    def __init__(
        self, shown: Annotations, nodes: Sequence[Value], rows: int, digits: Digits
    ) -> None:
        def cells(node: Value | None) -> list[Cell]:
            if node is None:
                return [[Span("⋮", palette.MUTED)], [], []]
            name = [Span(shown.record.names[node])]
            return [name, shown.value(node, digits), shown.derivative(node, digits)]

        self._shown, self._nodes = shown, elided(list[Value | None](nodes), rows, None)
        self._rows = list(map(cells, self._nodes))
        self._widths = [widest(chain(*column)) for column in zip(*self._rows, strict=True)]
        self._pitch = 29 if any(is_tall(row[0][0].line) for row in self._rows) else 25
        self.width: float = sum(width + 14 for width in self._widths if width) - 14
        self.height: float = self._pitch * len(self._rows)

    def paint(self, scene: Scene, left: float, top: float) -> None:
        for i, row in enumerate(self._rows):
            tags = self._shown.tags_of(self._nodes[i])
            x, y = left - 14, top + (i + 0.5) * self._pitch
            for cell, width in zip(row, self._widths, strict=True):
                x += width + 14
                write(scene, cell, x, y, 1, tags)
