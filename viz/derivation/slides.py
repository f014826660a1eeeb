"""This file sets a derivation as 16:9 slides, with its sections side by side where they fit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .. import palette
from ..canvas.formulas import word
from ..canvas.scene import Inset, Scene
from ..canvas.typesetting import caption
from ..formats.plain import plain
from ..formats.slides import HEIGHT, WIDTH, titled
from ..text.blocks import Block, Heading, Paragraph

_LEFT, _TOP, _GAP, _GUTTER = 28, 64, 8, 56
_WIDTH, _HEIGHT = WIDTH - 2 * _LEFT, HEIGHT - _TOP - 16
_Column = list[tuple[Block, Scene]]


def slides(title: str, sections: dict[str, list[Block]]) -> Iterator[tuple[Scene, str]]:
    """Short sections share a column if that saves a slide. The key goes under the first."""
    key = sections.pop("Key", [])
    sections[next(iter(sections))] += key
    lines = [_lines(heading, blocks) for heading, blocks in sections.items()]
    pages = min((_pages(lines, may_share) for may_share in (False, True)), key=len)
    for columns in pages:
        slide, x = titled(title), float(_LEFT)
        for column in columns:
            scale = min(1, _HEIGHT / _height(column))  # one line may be taller than a slide
            for i, (_, line) in enumerate(column):
                slide.add(Inset(line, x, _TOP + scale * _height(column[:i]), scale, is_unit=True))
            x += _width(column) + _GUTTER
        yield slide, plain(block for column in columns for block, _ in column)


def _lines(heading: str, blocks: Sequence[Block]) -> _Column:
    lines: _Column = [(Heading(heading), word(heading, 22, palette.BLUE, True))]
    for block in blocks:
        width = max(_width(lines), 340) if isinstance(block, Paragraph) else _WIDTH
        lines.append((block, caption([block], width, centred=False)))
    return lines


def _pages(sections: Sequence[_Column], may_share: bool) -> list[list[_Column]]:
    columns: list[_Column] = []
    for heading, *lines in sections:
        if not (may_share and columns and _height([*columns[-1], heading, *lines]) <= _HEIGHT):
            columns.append([])
        columns[-1].append(heading)
        for line in lines:
            if columns[-1][1:] and _height([*columns[-1], line]) > _HEIGHT:
                columns.append([heading])
            columns[-1].append(line)
    pages: list[list[_Column]] = []
    for column in columns:
        if not pages or sum(_width(c) + _GUTTER for c in pages[-1]) + _width(column) > _WIDTH:
            pages.append([])
        pages[-1].append(column)
    return pages


def _width(column: _Column) -> float:
    return max(line.width for _, line in column)


def _height(column: _Column) -> float:
    return sum(line.height + _GAP for _, line in column)
