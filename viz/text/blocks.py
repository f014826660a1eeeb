"""The parts of a written page. Text, Markdown, LaTeX, HTML and PDF are all made from these."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

from .notation import Line, Math, maths, words

EQUALS = maths("=")
SPACE = words("_" * 8)  # to write in, in an equation or a matrix


class Heading(NamedTuple):
    text: Line
    level: int = 2


class Paragraph(NamedTuple):
    text: Line


class Matrix(NamedTuple):
    rows: Sequence[Sequence[Math]]
    colour: str = ""
    note: Line = ""  # under it, such as its shape
    marked: Collection[tuple[int, int]] = ()  # the (row, column) of each entry to highlight
    nodes: Sequence[Sequence[int | None]] = ()  # what each entry stands for, for the player

    @property
    def has_blanks(self) -> bool:
        """Its rows then need room for handwriting."""
        return any(cell.text == SPACE.text for row in self.rows for cell in row)


class Bracket(NamedTuple):
    """One of a pair that is as tall as the matrices between them."""

    text: str
    rows: int
    power: str = ""


Term: TypeAlias = Math | Matrix | Bracket


class Equation(NamedTuple):
    parts: Sequence[Term]  # a line may break between any two
    note: Line = ""

    def sides(self) -> list[list[Term]]:
        """The parts, cut before each equals sign, which is the best place to break a line."""
        sides: list[list[Term]] = [[]]
        for part in self.parts:
            if part == EQUALS:
                sides.append([])
            sides[-1].append(part)
        return sides


class Table(NamedTuple):
    header: Sequence[Line]
    rows: Sequence[Sequence[Math | None]]  # None is a blank to fill in


class Figure(NamedTuple):
    scene: Any  # a Scene from the canvas


Block: TypeAlias = Heading | Paragraph | Equation | Table | Figure
Side: TypeAlias = Math | Matrix | list[Any] | None  # a list holds terms


class Frame(NamedTuple):
    """One step of a walkthrough."""

    phase: str
    blocks: Sequence[Block]
    cue: Line = ""  # a heading for a slide, which a handout does not need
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
    return Table(header, [[words(cell) for cell in row] for row in rows])


def equation(*sides: Side, note: Line = "") -> Equation:
    """a = b = c, without any side that is None or that only repeats the one before."""
    parts: list[Term] = []
    previous: Sequence[Term] = ()
    for side in sides:
        if not side:
            continue
        pieces = side if isinstance(side, list) else (side,)
        if previous and pieces[0][0] == previous[0][0] and _alike(pieces, previous):
            parts[-len(pieces) :] = pieces
        else:
            parts += (EQUALS, *pieces) if parts else pieces
        previous = pieces
    return Equation(parts, note)


def _alike(these: Sequence[Term], those: Sequence[Term]) -> bool:
    """Whether they read the same, whatever their colours."""
    return [piece[0] for piece in these] == [piece[0] for piece in those]


def in_brackets(terms: Sequence[Term], signs: str = "()", power: str = "") -> list[Term]:
    """The terms between tall brackets. With "‖‖" and "2" that is their squared norm."""
    rows = max((len(term.rows) for term in terms if isinstance(term, Matrix)), default=1)
    return [Bracket(signs[0], rows), *terms, Bracket(signs[1], rows, power)]
