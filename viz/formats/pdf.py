"""This file writes scenes as the pages of a PDF, whose text can be searched and copied."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache, partial
from io import BytesIO
from typing import Any
from unicodedata import combining

from reportlab import rl_config
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from ..canvas.fonts import font_file
from ..canvas.scene import DASHES, Placed, Scene, Text, outline
from ..text.direction import RIGHT_TO_LEFT

_POINTS_PER_PIXEL, _LONGEST_SIDE = 0.75, 14_400
rl_config.useA85 = 0  # spelling its streams in ASCII is slow, and makes them a quarter longer


def pdf(pages: Iterable[Scene]) -> bytes:
    """The same scenes always give the same bytes."""
    file = BytesIO()
    settings: Any = {"invariant": True, "initialFontName": _font(False).fontName}
    canvas = Canvas(file, **settings)
    canvas.setCreator("gradwalk")
    canvas.setTitle("")  # so that a reader shows the file's name, and not "untitled"
    letters = cache(partial(_letters, canvas))
    # Slides share most of their items, so each is turned into PDF operators only once.
    written: dict[object, tuple[Placed, str]] = {}
    for scene in pages:
        scale = min(_POINTS_PER_PIXEL, _LONGEST_SIDE / max(scene.width, scene.height))
        canvas.setPageSize((scene.width * scale, scene.height * scale))
        canvas.transform(scale, 0, 0, scale, 0, scene.height * scale)  # y is now minus the scene's
        canvas.addLiteral(f"{_rgb(scene.paper)} rg 0 0 {scene.width:.0f} {-scene.height:.0f} re f")
        written = {
            p.key: written.get(p.key) or (p, _operators(letters, p)) for p in scene.flattened()
        }
        canvas.addLiteral("\n".join(operators for _, operators in written.values()))
        canvas.showPage()
    canvas.save()
    return file.getvalue()


@cache
def _font(bold: bool) -> Any:
    registerFont(font := TTFont(f"gradwalk-{'bold' if bold else 'regular'}", font_file(bold)))
    return font


def _letters(canvas: Any, text: str, size: float, bold: bool) -> str:
    """Set the letters as type if DejaVu has them all, and they run singly from left to right."""
    glyphs = _font(bold).face.charToGlyph
    is_simple = all(ord(c) in glyphs and c <= "\uffff" and not combining(c) for c in text)
    if RIGHT_TO_LEFT.search(text) or not is_simple:
        return _as_outlines(text, size, bold)
    line = canvas.beginText()
    line.setFont(_font(bold).fontName, size)
    line.textOut(text)
    return str(line.getCode())


def _as_outlines(text: str, size: float, bold: bool) -> str:
    """Draw shapes that carry their text, so that it can still be copied."""
    from matplotlib.transforms import Affine2D

    from .lettering import lettering

    # Curves become lines to within a unit, so the letters are made large for that.
    shapes: Any = lettering(text, bold).transformed(Affine2D().scale(200)).to_polygons()
    path = " ".join(
        f"{x * size / 200:.2f} {y * size / 200:.2f} {'l' if i else 'm'}"
        for shape in shapes
        for i, (x, y) in enumerate(shape)
    )
    return f"/Span <</ActualText <FEFF{text.encode('utf-16-be').hex()}>>> BDC {path} f EMC"


@cache
def _rgb(colour: str) -> str:
    return " ".join(f"{part / 255:.3f}" for part in bytes.fromhex(colour[1:] or "000000"))


def _operators(letters: Callable[[str, float, bool], str], placed: Placed) -> str:
    item, left, top, scale = placed

    def at(x: float, y: float) -> str:
        return f"{left + scale * x:.2f} {-top - scale * y:.2f}"

    if isinstance(item, Text):
        runs = [
            f"q 1 0 0 1 {at(x, y)} cm {letters(text, scale * size, bold)} Q"
            for x, y, text, size, bold in item.runs()
        ]
        return f"{_rgb(item.colour)} rg {' '.join(runs)}"
    curve = outline(item)
    path = f"{at(*curve.start)} m"
    for segment in curve.segments:
        for point in segment:
            path += f" {at(*point)}"
        path += " l" if len(segment) == 1 else " c"
    dashes = " ".join(f"{scale * d:.2f}" for d in DASHES if curve.dashed)
    colours = f"{_rgb(curve.stroke)} RG {_rgb(curve.fill)} rg"
    pen = f"{colours} {scale * curve.thickness:.2f} w [{dashes}] 0 d"
    return f"{pen} {path} {'B' if curve.fill and curve.stroke else 'f' if curve.fill else 'S'}"
