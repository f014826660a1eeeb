"""Several values as one table: a vector or matrices, with the gradients beside the values."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from autograd_core import Value
from autograd_core.naming import LOWERED, RAISED

from .. import palette
from ..canvas.scene import Scene, polyline
from ..canvas.wiring import Cell, Span, widest, write
from ..text.notation import elided
from ..text.scripts import is_tall
from .cues import Cues

_GAP, _LIP, _MOST_COLUMNS = 13, 9, 4
_INDEXES = (
    f"([{LOWERED}]+),([{LOWERED}]+)",
    f"([{LOWERED}])([{LOWERED}])",
    r"\[(\d+)\]\[(\d+)\]",
    r"\[(\d+), ?(\d+)\]",
    r"_?(\d)_?(\d)",
)
_INDEXED = re.compile(rf"(.+?)(?:{'|'.join(_INDEXES)})(#\d+)?")
Grid = list[list[Value | None]]  # None stands for those that are left out


class _Block(NamedTuple):
    names: list[Cell]
    sides: list[list[list[Cell]]]  # the values and the gradients, each by column
    grid: Grid


class _Entry(NamedTuple):
    matrix: str
    place: tuple[int, ...]
    ninth: list[str]  # after an x₉, x₁₂ is the twelfth and not an entry of a matrix


@lru_cache(maxsize=4096)
def _as_entry(name: str) -> _Entry | None:
    if not (match := _INDEXED.fullmatch(name)):
        return None
    stem, *indexes, copy = match.groups("")
    place = tuple(int(normalize("NFKC", index)) for index in indexes if index)
    return _Entry(stem + copy, place, [stem + nine + copy for nine in ("9", "_9", "₉")])


class Table:
    """It has at most `rows` rows. `by_row` says how the values fall into rows, if they do."""

    def __init__(
        self, cues: Cues, nodes: Sequence[Value], rows: int, digits: int, by_row: Grid | None = None
    ) -> None:
        self.cues, self.digits = cues, digits
        grids = {"": by_row} if by_row else self._by_name(nodes)
        is_too_wide = any(len(grid[0]) > _MOST_COLUMNS for grid in grids.values())
        is_too_large = is_too_wide or sum(map(len, grids.values())) > rows
        self.is_elided = is_too_large and len(nodes) > rows
        self.held = len(nodes)  # those that it shows, or that its dots stand for
        stem, first = next(iter(grids.items()))
        if is_too_large and stem and rows > 2:  # a corner of the first matrix says more than a list
            corner = elided([elided(row, _MOST_COLUMNS, None) for row in first], rows, None)
            grids = {stem: [row or [None] * len(corner[0] or ()) for row in corner]}
            self.is_elided, self.held = True, len(first) * len(first[0])
        elif is_too_large:
            kept = elided(list[Value | None](nodes), rows, None)
            grids = {"": [[node] for node in kept]}
        self.blocks = [self._block(name, grid) for name, grid in grids.items()]
        if by_row and not is_too_large:  # as on a wire, the gradients go beneath the values
            self.blocks = [self.blocks[0]._replace(sides=[side]) for side in self.blocks[0].sides]
        names = (span.text for block in self.blocks for name in block.names for span in name)
        self._line = 29 if any(map(is_tall, names)) else 25
        self._name_width = max(widest(name) for block in self.blocks for name in block.names)
        self._widths = [
            [[max(map(widest, c)) for c in side] for side in b.sides] for b in self.blocks
        ]
        sides = (
            sum(sum(side) + _GAP * len(side) + _LIP for side in widths) for widths in self._widths
        )
        self.width = self._name_width + 6 + max(sides)
        self.height = sum(len(block.names) * self._line + 7 for block in self.blocks) - 3

    def _by_name(self, nodes: Sequence[Value]) -> dict[str, Grid]:
        """A matrix for each full set of names such as w₁₁, w₁₂, …, and one vector of the rest."""
        record = self.cues.record
        cells: dict[str, dict[tuple[int, ...], Value]] = defaultdict(dict)
        for node in nodes if len(nodes) >= 4 else ():
            entry = _as_entry(record.names[node].text)
            if entry and record.labels.isdisjoint(entry.ninth):
                cells[entry.matrix][entry.place] = node
        grids: dict[str, Grid] = {}
        for stem, found in cells.items():
            rows, columns = (sorted({place[axis] for place in found}) for axis in (0, 1))
            if len(rows) > 1 < len(columns) and len(found) == len(rows) * len(columns):
                grids[stem] = [[found[row, column] for column in columns] for row in rows]
        placed = {node for grid in grids.values() for row in grid for node in row}
        rest: Grid = [[node] for node in nodes if node not in placed]
        return grids | ({"": rest} if rest else {})

    def _block(self, stem: str, grid: Grid) -> _Block:
        cues, dots, across = self.cues, [Span("⋮", palette.MUTED)], [Span("⋯", palette.MUTED)]
        names = [
            [Span(cues.record.names[row[0]].text)] if row[0] is not None else dots for row in grid
        ]
        if len(grid[0]) > 1:
            stem = re.sub(f"^w([{RAISED}]+)", r"W⁽\1⁾", stem)  # as in w¹₂₃, that is its layer
            names = [
                [Span(stem)] * (i == (len(grid) - 1) // 2 and bool(stem)) for i in range(len(grid))
            ]
        sides = [
            [
                [
                    (dots if column[0] is not None else across)
                    if n is None
                    else text(n, self.digits)
                    for n in column
                ]
                for column in zip(*grid, strict=True)
            ]
            for text in [cues.value, cues.derivative][: 1 + cues.grads]
        ]
        return _Block(names, sides, grid)

    def paint(self, scene: Scene, left: float, top: float) -> None:
        for block, widths in zip(self.blocks, self._widths, strict=True):
            x, bottom = left + self._name_width + 8, top + len(block.names) * self._line + 3
            for i, name in enumerate(block.names):
                write(scene, name, x - 7, top + 2 + (i + 0.5) * self._line, 1)
            for side, side_widths in zip(block.sides, widths, strict=True):
                start = x
                for j, (column, width) in enumerate(zip(side, side_widths, strict=True)):
                    x += width + _GAP
                    for i, cell in enumerate(column):
                        node, level = block.grid[i][j], top + 2 + (i + 0.5) * self._line
                        write(scene, cell, x - _GAP / 2 + 1, level, 1, self.cues.tags_of(node))
                for edge, lip in ((start, 4), (x + 2, -4)):
                    corners = [
                        (edge + lip, top + 2),
                        (edge, top + 2),
                        (edge, bottom),
                        (edge + lip, bottom),
                    ]
                    scene.add(polyline(corners, palette.LINE, 1.2))
                x += _LIP
            top = bottom + 4
