"""This file gives the outlines of letters, from DejaVu Sans or an installed font that has them."""

from __future__ import annotations

import re
import warnings
from contextlib import suppress
from functools import cache, lru_cache

import matplotlib
import numpy as np
from matplotlib.font_manager import FontProperties, fontManager, get_font
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from ..canvas.fonts import font_file, width_of
from ..text.direction import RIGHT_TO_LEFT, in_order
from ..text.tex import ACCENTS

_ACCENTED = re.compile(f"(?<=[A-Za-zα-ωΑ-Ω])([{''.join(ACCENTS)}])")
_INDIC = re.compile("[\u0900-\u0dff\u0f00-\u109f\u1780-\u17ff]")  # whose letters join and reorder


@lru_cache(maxsize=2000)
def lettering(text: str, bold: bool) -> Path:
    """Give the outlines at size 1. They are far quicker to paint again than text is."""
    if matplotlib.__version_info__ < (3, 11) and (
        RIGHT_TO_LEFT.search(text) or _INDIC.search(text)
    ):
        raise ValueError(
            f"Matplotlib sets {text!r} properly only from 3.11 on: save as .svg or .html, or run "
            "pip install -U matplotlib"
        )
    pieces = _ACCENTED.split(text)
    paths = [_outlines("".join(pieces[::2]), bold)]
    for i in range(1, len(pieces), 2):
        paths.append(_accent(pieces[i], "".join(pieces[:i:2]), bold))
    return Path.make_compound_path(*paths) if paths[1:] else paths[0]


def _accent(mark: str, before: str, bold: bool) -> Path:
    """Put it over the last letter's middle. Matplotlib 3.10 would put it through a capital."""
    path = _outlines(" " + mark, bold)  # alone, it would get a dotted circle to stand on
    own, letter = path.get_extents(), _outlines(before[-1], bold).get_extents()
    middle = width_of(before[:-1], 1, bold) + (letter.x0 + letter.x1) / 2
    shift = middle - (own.x0 + own.x1) / 2, letter.y1 + 0.07 - own.y0
    return path.transformed(Affine2D().translate(*shift))


def can_print(text: str) -> bool:
    """Say whether the installed fonts have all its letters."""
    return None not in map(_family_for, text)


def _outlines(text: str, bold: bool) -> Path:
    if not can_print(text):
        warnings.warn(f"No installed font can print {text!r}: save as .svg or .html.", stacklevel=1)
    families = dict.fromkeys(["DejaVu Sans", *filter(None, map(_family_for, text))])
    font = FontProperties(
        family=list(families), style="normal", weight=700 if bold and len(families) == 1 else 400
    )
    points, codes = text_to_path.get_text_path(font, in_order(text), ismath=False)
    return Path(np.reshape(points, (-1, 2)) / text_to_path.FONT_SCALE, codes or None)


@cache
def _family_for(character: str) -> str | None:
    """Name a font that has the letter. That is "" if DejaVu Sans does, and None if none does."""
    if character.isspace() or get_font(font_file(False)).get_char_index(ord(character)):
        return ""
    for font in sorted(fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.name)):
        with suppress(OSError, RuntimeError):  # a font that has since been removed
            is_real = "Last Resort" not in font.name and font.weight == 400
            if is_real and get_font(font.fname).get_char_index(ord(character)):
                return str(font.name)
    return None
