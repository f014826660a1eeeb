"""Scenes as PNG and PDF, through Matplotlib's renderers."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from io import BytesIO
from typing import Any

from matplotlib import rc_context
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_pdf import PdfFile, RendererPdf
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image

from . import palette
from .fonts import width_of
from .record import TooLargeError
from .scene import Curve, Inset, Rect, Scene, Text

_SETTINGS: Any = {"pdf.fonttype": 42, "pdf.use14corefonts": False, "text.hinting": "no_hinting"}
_MAX_SIDE, _MAX_PIXELS, _MAX_PAGE = 30_000, 60e6, 14_400
_EAST_ASIAN = ("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS")


def image(scene: Scene, scale: float = 2) -> Image.Image:
    """The scene in pixels: at `scale` if that is not too many."""
    longest, area = max(scene.width, scene.height), scene.width * scene.height
    scale = min(scale, _MAX_SIDE / longest, (_MAX_PIXELS / area) ** 0.5)
    if scale < 0.6:
        raise TooLargeError(
            f"this picture needs {scene.width:,.0f} x {scene.height:,.0f} pixels, too many for a "
            "PNG: save it as .svg or .pdf, or show a part with depth="
        )
    with rc_context(_SETTINGS):
        renderer = RendererAgg(round(scene.width * scale), round(scene.height * scale), 72)
        _Painter(renderer).page(scene, scale)
    return Image.frombytes(
        "RGBA", (renderer.width, renderer.height), renderer.buffer_rgba()
    ).convert("RGB")


def png(scene: Scene, scale: float = 2) -> bytes:
    image(scene, scale).save(file := BytesIO(), "png", compress_level=3)
    return file.getvalue()


def pdf(pages: Iterable[Scene]) -> bytes:
    """One page for each scene. The same scenes give the same bytes."""
    file = BytesIO()
    with rc_context(_SETTINGS):
        document: Any = PdfFile(file, {"CreationDate": None, "Creator": "gradwalk"})
        for scene in pages:
            scale = min(0.75, _MAX_PAGE / max(scene.width, scene.height))  # 96 pixels to the inch
            width, height = scene.width * scale / 72, scene.height * scale / 72
            document.newPage(width, height)
            renderer = RendererPdf(document, 72, height, width)
            _Painter(renderer).page(scene, scale)
            renderer.finalize()
        document.finalize()
        document.close()
    return file.getvalue()


@cache
def _font(size: float, bold: bool) -> FontProperties:
    installed = {font.name for font in fontManager.ttflist}
    families = ["DejaVu Sans", *(name for name in _EAST_ASIAN if name in installed)]
    return FontProperties(
        family=families, style="normal", weight="bold" if bold else "normal", size=size
    )


def _outline(rect: Rect) -> Curve:
    x, y, width, height, radius = rect[:5]
    right, bottom, pull = x + width, y + height, 0.448 * radius  # a quarter circle's handles
    segments: Any = [
        [(right - radius, y)], [(right - pull, y), (right, y + pull), (right, y + radius)],
        [(right, bottom - radius)],
        [(right, bottom - pull), (right - pull, bottom), (right - radius, bottom)],
        [(x + radius, bottom)], [(x + pull, bottom), (x, bottom - pull), (x, bottom - radius)],
        [(x, y + radius)], [(x, y + pull), (x + pull, y), (x + radius, y)],
    ]  # fmt: skip
    return Curve((x + radius, y), segments, rect.stroke, rect.thickness, rect.fill)


class _Painter:
    def __init__(self, renderer: Any) -> None:
        self.renderer = renderer

    def page(self, scene: Scene, scale: float) -> None:
        self.height = scene.height * scale
        sheet = Scene()
        sheet.add(Rect(-1, -1, scene.width + 2, scene.height + 2, 0, palette.PAPER))
        sheet.add(Inset(scene, 0, 0))
        self.paint(sheet, 0, 0, scale)

    def paint(self, scene: Scene, left: float, top: float, scale: float) -> None:
        to_page = Affine2D().scale(scale, -scale).translate(left, self.height - top)
        for item in scene.items():
            if isinstance(item, Inset):
                self.paint(
                    item.scene, left + scale * item.x, top + scale * item.y, scale * item.scale
                )
            elif isinstance(item, Text):
                x = left + scale * (item.x - item.anchor * item.width)
                self.write(item, x, top + scale * item.baseline, round(scale * item.size, 2))
            elif isinstance(item, Rect):
                self.stroke(_outline(item), to_page, scale, item.dashed)
            elif isinstance(item, Curve):
                self.stroke(item, to_page, scale, False)

    def write(self, text: Text, x: float, y: float, size: float) -> None:
        pen = self.renderer.new_gc()
        pen.set_foreground(text.colour)
        y = y if self.renderer.flipy() else self.height - y
        for run, bold in ((text.text[: text.bold], True), (text.text[text.bold :], False)):
            if run.strip():
                self.renderer.draw_text(pen, x, y, run, _font(size, bold), 0)
            x += width_of(run, size, bold)

    def stroke(self, curve: Curve, to_page: Affine2D, scale: float, dashed: bool) -> None:
        pen = self.renderer.new_gc()
        pen.set_snap(False)
        pen.set_foreground(curve.stroke or curve.fill)
        pen.set_linewidth(curve.thickness * scale if curve.stroke else 0)
        if dashed:
            pen.set_dashes(0, [5 * scale, 4 * scale])
        points, codes = [curve.start], [Path.MOVETO]
        for segment in curve.segments:
            points += segment
            codes += [Path.CURVE4] * 3 if segment[1:] else [Path.LINETO]
        fill = to_rgba(curve.fill) if curve.fill else None
        self.renderer.draw_path(pen, Path(points, codes), to_page, fill)
