"""Measures text in DejaVu Sans, which comes with Matplotlib, so no system font is needed."""

from __future__ import annotations

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unicodedata import east_asian_width

FAMILIES = "'DejaVu Sans', Verdana, sans-serif"  # Verdana's letters are nearly as wide


def font_file(bold: bool) -> str:
    package = find_spec("matplotlib")  # found but not imported, which would take far longer
    assert package and package.origin
    return str(Path(package.origin).parent / f"mpl-data/fonts/ttf/DejaVuSans{'-Bold' * bold}.ttf")


@cache
def _font(bold: bool) -> Any:
    from PIL import ImageFont

    return ImageFont.truetype(font_file(bold), 1000)


class _Widths(dict[str, float]):
    def __init__(self, bold: bool) -> None:
        self.bold = bold

    def __missing__(self, character: str) -> float:
        wide = east_asian_width(character) in "WF"
        self[character] = 1.0 if wide else _font(self.bold).getlength(character) / 1000
        return self[character]


_WIDTHS = _Widths(False), _Widths(True)


def width_of(text: str, size: float, bold: bool = False) -> float:
    return size * sum(map(_WIDTHS[bold].__getitem__, text))
