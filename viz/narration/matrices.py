"""Sets an array's numbers as a matrix in a step, with as many of them as a line has room for."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from autograd_core import Array

from .. import palette
from ..graph.arrays import entries_of
from ..graph.record import Record
from ..text.blocks import Matrix, Term
from ..text.notation import Digits, Line, Math, elided, maths, number, significant, text_of
from ..text.tree import TEXT

Built = TypeVar("Built", bound=Sequence[Any])
Shape = tuple[int, ...]
LINE = 78  # the characters on one line of a slide, or of a handout


class Extent(NamedTuple):
    most: int  # rows and columns, counting one for the dots
    digits: Digits


def fewer(digits: Digits, count: int) -> Digits:
    """Any number of digits but the default was the user's choice, and stays."""
    return count if digits == 4 else digits


def corners(count: int, most: int) -> list[int]:
    """List which of so many rows to show, with −1 for the dots."""
    return elided(range(count), most, -1)


@lru_cache(maxsize=256)
def grid_of(shape: Shape, most: int, as_row: bool = False) -> Sequence[Sequence[int | str]]:
    """Lay out the positions of the entries that are shown, with dots for the others."""
    height, width = shape if len(shape) == 2 else (1, *shape) if as_row else (*shape, 1)
    return [
        [
            i * width + j if min(i, j) >= 0 else "⋯" if i >= 0 else "⋮" if j >= 0 else "⋱"
            for j in corners(width, most)
        ]
        for i in corners(height, most)
    ]


def shape_note(shape: Shape) -> str:
    """A vector may serve as a row or as a column, so its shape is written as in NumPy."""
    return " × ".join(map(str, shape)) if len(shape) == 2 else str(shape)


def shape_in_brackets(shape: Shape) -> str:
    return f"({shape_note(shape)})" if len(shape) == 2 else shape_note(shape) if shape else ""


def as_term(
    record: Record,
    thing: Any,
    numbers: Sequence[float],
    colour: str,
    extent: Extent,
    as_row: bool = False,
    marked: Collection[int] = (),
    note: Line = "",
) -> Math | Matrix:
    """Set `numbers` in the shape of `thing`, whose entries they belong to."""
    if not isinstance(thing, Array):
        return number(numbers[0], max(record.digits, extent.digits, key=significant)).coloured(
            colour
        )
    grid = grid_of(thing.shape, extent.most, as_row)
    shape = thing.shape if thing.ndim == 2 else (1, thing.size) if as_row else (thing.size, 1)
    cells = [
        [maths(at) if isinstance(at, str) else number(numbers[at], extent.digits) for at in row]
        for row in grid
    ]
    nodes = [
        [None if isinstance(at, str) else record.tag(thing.entries[at]) for at in row]
        for row in grid
    ]
    rows = enumerate(grid if marked else ())
    places = {(i, j) for i, row in rows for j, at in enumerate(row) if at in marked}
    return Matrix(cells, colour, note or shape_note(shape), places, nodes)


def value_term(record: Record, thing: Any, extent: Extent, as_row: bool = False) -> Math | Matrix:
    numbers = list(map(record.value, entries_of(thing)))
    return as_term(record, thing, numbers, palette.VALUE, extent, as_row)


def characters(terms: Iterable[Term]) -> int:
    """Estimate how wide the terms are, without typesetting them."""
    width = 0
    for term in terms:
        if isinstance(term, Matrix):
            columns = zip(*term.rows, strict=True)
            letters = sum([1 + max(map(len, map(TEXT, column))) for column in columns])
            letters += letters // 10 if term.colour == palette.GRADIENT else 0  # they are bold
            width += 1 + max(letters, len(text_of(term.note)) * 3 // 4)
        else:
            width += 1 + len(term.text) - term.text.count("/") * 3  # a fraction is stacked
    return width


class Room:
    """A Room is what a step has: one line of a slide, or rather more of a handout."""

    def __init__(self, digits: Digits, is_slide: bool, line: float = LINE) -> None:
        self.is_slide, self.line = is_slide, line
        self.width = line if is_slide else 1.5 * line
        three, two = fewer(digits, 3), fewer(digits, 2)
        if is_slide:
            sizes = [(5, digits), (5, three), (5, two), (4, three), (3, three), (3, two)]
        else:
            sizes = [(8, digits), (8, three), (6, three), (5, three)]
        self.extents = [Extent(*size) for size in dict.fromkeys(sizes)]

    def fitted(self, build: Callable[[Extent], Built]) -> Built:
        """Build the terms as fully as fits, or failing that as briefly as can be."""
        for extent in self.extents:
            if characters(terms := build(extent)) <= self.width:
                break
        return terms
