"""Sets blocks as Scenes, for captions, slides and printed pages."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from .. import palette
from ..text.blocks import Block, Equation, Figure, Heading, Matrix, Paragraph, Table
from .fonts import width_of
from .scene import Inset, Rect, Scene, Text, polyline

_PAGE_WIDTH, _PAGE_HEIGHT, _MARGIN = 794, 1123, 64  # A4, with margins that suit US Letter too


def typeset(blocks: Iterable[Block], width: float, size: float, centred: bool = False) -> Scene:
    """The blocks in one column, which is at most `width` wide."""
    lines = [line for block in blocks for line in _lines(block, width, size)]
    scene = Scene(max((line.width for line in lines), default=1), 0)
    for line in lines:
        scene.add(Inset(line, (scene.width - line.width) / 2 * centred, scene.height))
        scene.height += line.height
    return scene


def paginate(blocks: Sequence[Block]) -> list[Scene]:
    pages: list[Scene] = []
    top: float = _PAGE_HEIGHT
    for block in blocks:
        room = 110 if isinstance(block, Heading) else 40 * isinstance(block, Paragraph)
        lines = list(_lines(block, _PAGE_WIDTH - 2 * _MARGIN, 13))
        for line in lines:
            if top + line.height + room > _PAGE_HEIGHT - _MARGIN:  # a heading stays with its text
                pages.append(Scene(_PAGE_WIDTH, _PAGE_HEIGHT))
                top = _MARGIN
                if isinstance(block, Table) and line not in (lines[0], lines[-1]):
                    pages[-1].add(Inset(lines[0], _MARGIN, top))  # the header again
                    top += lines[0].height
            pages[-1].add(Inset(line, _MARGIN, top))
            top += line.height
    return pages


def _lines(block: Block, width: float, size: float) -> Iterator[Scene]:
    match block:
        case Heading(text, level):
            size *= 1.5 if level == 1 else 1.15
            yield Scene(0, 0.5 * size)
            yield from _flow([_word(word, size, bold=True) for word in text.split()], width, size)
        case Paragraph(text):
            yield Scene(0, 0.3 * size)
            yield from _flow([_word(word, size) for word in text.split()], width, size)
        case Equation():
            yield from _flow(_sides(block, width, size), width, size, indent=size)
        case Table():
            yield from _table(block, width, size)
        case Figure(scene):
            scale = min(0.9, width / scene.width, 0.85 * width / scene.height)
            holder = Scene(width, scale * scene.height + size)
            holder.add(scene.fitted(0, 0, width, holder.height, scale))
            yield holder


def _word(text: str, size: float, colour: str = "", bold: bool = False) -> Scene:
    word = Text(0, 0.78 * size, text, size, colour or palette.INK, 0, len(text) * bold)
    scene = Scene(word.width, 1.56 * size)
    scene.add(word)
    return scene


def _sides(equation: Equation, width: float, size: float) -> list[Scene]:
    """The pieces that a line may break between: whole sides where they fit, or else less."""
    pieces: list[Scene] = []
    for side in equation.sides():
        words = []
        for part in side:
            if isinstance(part, Matrix):
                words.append(_matrix(part, 0.85 * size))
            else:
                words += [_word(word, size, part.colour) for word in part.text.split(" ")]
        pieces += _flow(words, width - size, size)
    return pieces + [_word(f"   {equation.note}", 0.8 * size, palette.MUTED)] * bool(equation.note)


def _flow(pieces: list[Scene], width: float, size: float, indent: float = 0) -> Iterator[Scene]:
    """Fill lines from the left. A piece that is too wide even by itself is shrunk."""
    space = width_of(" ", size)
    rows: list[list[Inset]] = [[]]
    x = 0.0
    for piece in pieces:
        if rows[-1] and x + piece.width > width:
            rows.append([])
            x = indent
        rows[-1].append(Inset(piece, x, 0, min(1, (width - x) / (piece.width or 1))))
        x += piece.width * rows[-1][-1].scale + space
    for row in filter(None, rows):
        last = row[-1]
        line = Scene(
            last.x + last.scene.width * last.scale, max(i.scene.height * i.scale for i in row)
        )
        placed = [i._replace(y=(line.height - i.scene.height * i.scale) / 2) for i in row]
        line.add(*_merged(placed))
        yield line


def _merged(insets: list[Inset]) -> Iterator[Inset | Text]:
    """Join neighbouring words of one style, so that a sentence can be searched for and copied."""
    run: Text | None = None
    for inset in insets:
        items = list(inset.scene.items())
        if inset.scale != 1 or not all(isinstance(item, Text) for item in items):
            yield from [run] if run else []
            yield inset
            run = None
            continue
        for item in items:
            assert isinstance(item, Text)
            word = item._replace(x=item.x + inset.x, y=item.y + inset.y)
            if run and (run.size, run.colour, run.y) == (word.size, word.colour, word.y):
                text = f"{run.text} {word.text}"
                run = run._replace(text=text, bold=len(text) * bool(run.bold))
            else:
                yield from [run] if run else []
                run = word
    yield from [run] if run else []


def _matrix(matrix: Matrix, size: float) -> Scene:
    colour, pitch = matrix.colour or palette.INK, 1.4 * size
    scene = Scene(0, pitch * len(matrix.rows) + 0.7 * size)
    for column in zip(*matrix.rows, strict=True):
        scene.width += max(width_of(cell.text, size) for cell in column) + 0.7 * size
        for i, cell in enumerate(column):
            scene.add(
                Text(scene.width, 0.35 * size + (i + 0.5) * pitch, cell.text, size, colour, 1)
            )
    scene.width += 0.7 * size
    top, bottom = 0.3 * size, scene.height - 0.3 * size
    for x, lip in ((2, 5), (scene.width - 2, -5)):
        scene.add(polyline([(x + lip, top), (x, top), (x, bottom), (x + lip, bottom)], colour))
    return scene


def _table(table: Table, width: float, size: float) -> Iterator[Scene]:
    rows = [[_word(title, 0.9 * size, palette.MUTED, True) for title in table.header]]
    rows += [
        [_word(cell.text, size, cell.colour) if cell else Scene(8 * size, size) for cell in row]
        for row in table.rows
    ]
    widths = [max(cell.width for cell in column) + 1.6 * size for column in zip(*rows, strict=True)]
    scale, height = min(1, width / sum(widths)), 2 * size
    for row in rows:
        line, x = Scene(scale * sum(widths), scale * height), 0.0
        for cell, room in zip(row, widths, strict=True):
            line.add(Rect(scale * x, 0, scale * room, line.height, 0, "", palette.LINE, 0.7))
            line.add(
                Inset(cell, scale * (x + 0.8 * size), scale * (height - cell.height) / 2, scale)
            )
            x += room
        yield line
    yield Scene(0, 0.4 * size)
