"""Sets one line of mathematics, with stacked fractions, raised powers and matrices."""

from __future__ import annotations

from functools import lru_cache

from .. import palette
from ..text import scripts
from ..text.blocks import Matrix
from ..text.notation import Fraction, Power, Tree, is_a_number
from .scene import Inset, Scene, Text, polyline, text_width


def formula(tree: Tree, size: float, colour: str, bold: bool = False) -> Scene:
    """Its middle is at half its height."""
    if len(tree) == 1 and isinstance(tree[0], str):
        return word(tree[0], size, colour, bold)
    scene = Scene(0, 1.4 * size)
    placed: list[tuple[Scene, float, float]] = []  # with its x, and how far its middle is raised
    for part in tree:
        if isinstance(part, Fraction):
            piece, lift = _fraction(part, size, colour), 0.0
        elif isinstance(part, Power):
            piece, lift = word(part.exponent, scripts.SCALE * size, colour), 0.36 * size
        else:
            piece, lift = word(part, size, colour), 0.0
        placed.append((piece, scene.width, lift))
        scene.width, scene.height = scene.width + piece.width, max(scene.height, piece.height)
    scene.add(*(Inset(p, x, (scene.height - p.height) / 2 - lift) for p, x, lift in placed))
    return scene


def word(text: str, size: float, colour: str = "", bold: bool = False) -> Scene:
    bold |= colour == palette.GRADIENT and is_a_number(text)  # so that it shows in grey too
    letters = Text(0, 0.7 * size, text, size, colour or palette.INK, 0, len(text) * bold)
    scene = Scene(letters.width, 1.4 * size)
    scene.add(letters)
    return scene


@lru_cache(maxsize=1024)
def _fraction(fraction: Fraction, size: float, colour: str) -> Scene:
    top, bottom = (formula(part, size, colour) for part in fraction)
    is_tall = any(
        piece.raised
        for part in fraction.bottom
        if isinstance(part, str)
        for piece in scripts.pieces(part)
    )
    drop = 0.2 * size * is_tall  # or a superscript would touch the bar
    half = max(top.height, bottom.height + drop) - 0.04 * size
    scene = Scene(max(top.width, bottom.width) + 0.4 * size, 2 * half)
    bar = (0.1 * size, half), (scene.width - 0.1 * size, half)
    scene.add(
        Inset(top, (scene.width - top.width) / 2, half - top.height),
        Inset(bottom, (scene.width - bottom.width) / 2, half + drop),
        polyline(bar, colour or palette.INK, size / 16),
    )
    return scene


def matrix(grid: Matrix, size: float) -> Scene:
    colour, pitch = grid.colour or palette.INK, 1.22 * size
    scene = Scene(0, pitch * len(grid.rows) + 0.4 * size)
    for column in zip(*grid.rows, strict=True):
        scene.width += max(text_width(cell.text, size) for cell in column) + 0.6 * size
        for i, cell in enumerate(column):
            scene.add(Text(scene.width, 0.2 * size + (i + 0.5) * pitch, cell.text, size, colour, 1))
    scene.width += 0.6 * size
    top, bottom = 0.2 * size, scene.height - 0.2 * size
    for x, lip in ((3, 6), (scene.width - 3, -6)):
        scene.add(polyline([(x + lip, top), (x, top), (x, bottom), (x + lip, bottom)], colour))
    return scene
