"""The parts of a written page. Text, Markdown, LaTeX, HTML and PDF are all made from these."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

from .notation import Math, elided, maths, number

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
        sides: list[list[Math | Matrix]] = [[]]
        for part in self.parts:
            if part == EQUALS:
                sides.append([])
            sides[-1].append(part)
        return sides


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Math | None]]  # None is a blank to fill in


class Figure(NamedTuple):
    scene: Any  # a Scene from the canvas


Block: TypeAlias = Heading | Paragraph | Equation | Table | Figure
Side: TypeAlias = Math | Matrix | list[Math | Matrix] | None


class Frame(NamedTuple):
    """One step of a walkthrough."""

    phase: str
    blocks: Sequence[Block]
    cue: str = ""  # a heading for a slide, which a handout does not need
    node: Any = None  # in the spotlight: a node, a list of them or a group
    flows: Sequence[Any] = ()  # the chain-rule steps that it tells
    when: int = 0  # its place in the whole pass, by which two views of a graph keep in step

    def caption(self) -> list[Block]:
        return [Paragraph(self.cue), *self.blocks] if self.cue else list(self.blocks)


def sections(frames: Sequence[Frame]) -> list[Block]:
    """All the frames as a handout, under a heading for each phase."""
    blocks: list[Block] = []
    for phase, group in groupby(frames, lambda frame: frame.phase):
        blocks += [Heading(phase), *(block for frame in group for block in frame.blocks)]
    return blocks


def text_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    return Table(header, [[Math(cell, "") for cell in row] for row in rows])


def equation(*sides: Side, note: str = "") -> Equation:
    """a = b = c, without any side that is None or that only repeats the one before."""
    parts: list[Math | Matrix] = []
    previous: Sequence[Math | Matrix] = ()
    for side in sides:
        if not side:
            continue
        pieces = side if isinstance(side, list) else (side,)
        if (
            len(pieces) == len(previous)
            and pieces[0][0] == previous[0][0]
            and _alike(pieces, previous)
        ):
            parts[-len(pieces) :] = pieces
        else:
            parts += (EQUALS, *pieces) if parts else pieces
        previous = pieces
    return Equation(parts, note)


def _alike(these: Sequence[Math | Matrix], those: Sequence[Math | Matrix]) -> bool:
    """Whether they read the same, whatever their colours."""
    return [piece[0] for piece in these] == [piece[0] for piece in those]


def shown_of(count: int, most: int, kept: Mapping[int, int]) -> list[int]:
    """Which of so many rows to show, with −1 for dots. `kept` may name one for this count."""
    rows, own = elided(range(count), max(3, most), -1), kept.get(count)
    if own is None or own in rows:
        return rows
    if most < 5:
        return [-1, own, -1]
    return [0, -1, own, -1, count - 1] if own < count - 2 else [0, 1, -1, own, count - 1]


def matrix(
    rows: Sequence[Sequence[float]], digits: int, colour: str, most: int, kept: Mapping[int, int]
) -> Matrix:
    """A matrix of numbers, with dots for the middle of a large one."""
    kept_rows, kept_columns = (shown_of(n, most, kept) for n in (len(rows), len(rows[0])))
    if most < 3 and kept_columns == [0, 1, 2]:  # dots are narrower than a number, though no lower
        kept_columns[1] = -1

    def entry(row: int, column: int) -> Math:
        if row < 0 or column < 0:
            return maths("⋯" if row >= 0 else "⋮" if column >= 0 else "⋱")
        return number(rows[row][column], digits)

    return Matrix([[entry(row, column) for column in kept_columns] for row in kept_rows], colour)
