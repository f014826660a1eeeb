"""Scenes as the pages of a PDF, whose text can be searched and copied."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from io import BytesIO
from itertools import groupby
from typing import Any
from unicodedata import east_asian_width

from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from ..canvas.fonts import font_file, width_of
from ..canvas.scene import DASHES, Placed, Rect, Scene, Text, outline

_POINTS_PER_PIXEL, _LONGEST_SIDE = 0.75, 14_400


def pdf(pages: Iterable[Scene]) -> bytes:
    """The same scenes always give the same bytes."""
    file = BytesIO()
    settings: Any = {"invariant": True, "initialFontName": _font("regular")}
    canvas = Canvas(file, **settings)
    canvas.setCreator("gradwalk")
    # Slides share most of their items, so each is turned into PDF operators only once.
    written: dict[object, tuple[Placed, str]] = {}
    for scene in pages:
        scale = min(_POINTS_PER_PIXEL, _LONGEST_SIDE / max(scene.width, scene.height))
        canvas.setPageSize((scene.width * scale, scene.height * scale))
        canvas.transform(scale, 0, 0, scale, 0, scene.height * scale)  # y is now minus the scene's
        written = {
            p.key: written.get(p.key) or (p, _operators(canvas, p)) for p in scene.flattened()
        }
        canvas.addLiteral("\n".join(operators for _, operators in written.values()))
        canvas.showPage()
    canvas.save()
    return file.getvalue()


@cache
def _font(kind: str) -> str:
    """DejaVu is embedded. It has no East Asian letters, so those are left to the reader's fonts."""
    font: Any
    if kind in ("regular", "bold"):
        font = TTFont(f"gradwalk-{kind}", font_file(kind == "bold"))
    else:
        font = UnicodeCIDFont(kind)
    registerFont(font)
    return str(font.fontName)


def _script(character: str) -> str:
    if east_asian_width(character) not in "WF" or character > "\uffff":
        return ""
    return "HYGothic-Medium" if "가" <= character <= "힣" else "STSong-Light"


def _rgb(colour: str) -> str:
    return " ".join(f"{part / 255:.3f}" for part in bytes.fromhex(colour[1:] or "000000"))


def _operators(canvas: Any, placed: Placed) -> str:
    def at(x: float, y: float) -> tuple[float, float]:
        x, y = placed.at(x, y)
        return round(x, 2), round(-y, 2)

    item, scale = placed.item, placed.scale
    if isinstance(item, Text):
        text = canvas.beginText()
        for x, run, bold in item.runs():
            for script, letters in groupby(run, _script):
                piece = "".join(c if c <= "\uffff" else "\ufffd" for c in letters)
                text.setTextOrigin(*at(x, item.baseline))
                text.setFont(_font(script or ("bold" if bold else "regular")), scale * item.size)
                text.textOut(piece)
                x += width_of(piece, item.size, bold)
        return f"{_rgb(item.colour)} rg {text.getCode()}"
    curve = outline(item)
    path = "{} {} m".format(*at(*curve.start))
    for segment in curve.segments:
        path += "".join(" {} {}".format(*at(*point)) for point in segment)
        path += " c" if segment[1:] else " l"
    dashes = " ".join(f"{scale * d:.2f}" for d in DASHES if isinstance(item, Rect) and item.dashed)
    pen = (
        f"{_rgb(curve.stroke)} RG {_rgb(curve.fill)} rg {scale * curve.thickness:.2f} w "
        f"[{dashes}] 0 d"
    )
    return f"{pen} {path} {'B' if curve.fill and curve.stroke else 'f' if curve.fill else 'S'}"
