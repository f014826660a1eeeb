"""The parts of a written page. Text, Markdown, LaTeX, HTML and PDF are all made from these."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from .notation import Math, elided, maths, number

if TYPE_CHECKING:
    from .scene import Scene

EQUALS = maths("=")


class Heading(NamedTuple):
    text: str
    level: int = 2


class Paragraph(NamedTuple):
    text: str


class Matrix(NamedTuple):
    rows: Sequence[Sequence[Math]]
    colour: str = ""


class Equation(NamedTuple):
    parts: Sequence[Math | Matrix]  # a line may break between any two
    note: str = ""

    def sides(self) -> list[list[Math | Matrix]]:
        """The parts, cut before each equals sign, which is the best place to break a line."""
        cuts = [0, *(i for i, part in enumerate(self.parts) if part == EQUALS), len(self.parts)]
        return [list(self.parts[start:stop]) for start, stop in pairwise(cuts)]


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Math | None]]  # None is a blank to fill in


class Figure(NamedTuple):
    scene: Scene


Block: TypeAlias = Heading | Paragraph | Equation | Table | Figure
Side: TypeAlias = Math | Matrix | list[Math | Matrix] | None


def equation(*sides: Side, note: str = "") -> Equation:
    """a = b = c, without any side that is None or that only repeats the one before."""
    parts: list[Math | Matrix] = []
    previous = None
    for side in sides:
        if side is None:
            continue
        pieces = side if isinstance(side, list) else [side]
        written = [piece[0] for piece in pieces]
        if written != previous:
            parts += [EQUALS, *pieces] if parts else pieces
        elif parts:
            parts[-len(pieces) :] = pieces
        previous = written
    return Equation(parts, note)


def matrix(rows: Sequence[Sequence[float]], digits: int, colour: str = "", most: int = 5) -> Matrix:
    """A matrix of numbers, with dots for the middle of a large one."""
    kept_rows, kept_columns = (elided(range(n), most, -1) for n in (len(rows), len(rows[0])))

    def entry(row: int, column: int) -> Math:
        if row < 0 or column < 0:
            return maths("⋯" if row >= 0 else "⋮" if column >= 0 else "⋱")
        return number(rows[row][column], digits)

    return Matrix([[entry(row, column) for column in kept_columns] for row in kept_rows], colour)
