"""This file paints scenes as pixels, with Matplotlib's Agg renderer."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import Any

from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image

from ..canvas.scene import DASHES, Placed, Rect, Scene, Text, outline
from ..limits import TooLargeError
from .lettering import lettering

_MAX_SIDE, _MAX_PIXELS = 30_000, 60e6


def png(scene: Scene, scale: float = 2) -> bytes:
    """Twice its size makes a sharp picture. It is smaller if that would be too many pixels."""
    longest, area = max(scene.width, scene.height), scene.width * scene.height
    scale = min(scale, _MAX_SIDE / longest, (_MAX_PIXELS / area) ** 0.5)
    if scale < 0.6:
        raise TooLargeError(
            f"this picture needs {scene.width:,.0f} x {scene.height:,.0f} pixels, too many for a "
            "PNG: save it as .svg or .pdf, or show a part with depth="
        )
    image(scene, scale).save(file := BytesIO(), "png", compress_level=2)
    return file.getvalue()


def gif(frames: Iterable[Image.Image], pauses: Sequence[int]) -> bytes:
    """Make a GIF that loops. `pauses` are in milliseconds."""
    first, *rest = (frame.quantize(255, Image.Quantize.FASTOCTREE) for frame in frames)
    options: Any = {"duration": list(pauses), "loop": 0, "optimize": False}
    first.save(file := BytesIO(), "gif", save_all=True, append_images=rest, **options)
    return file.getvalue()


def image(scene: Scene, scale: float = 1) -> Image.Image:
    size = round(scene.width * scale), round(scene.height * scale)
    renderer = RendererAgg(*size, 72)
    sheet = Placed(Rect(-1, -1, size[0] + 2, size[1] + 2, 0, scene.paper), 0, 0, 1)
    for placed in (sheet, *scene.flattened(0, 0, scale)):
        _paint(renderer, placed)
    return Image.frombytes("RGB", size, renderer.buffer_rgba(), "raw", "RGBX")


def _paint(renderer: Any, placed: Placed) -> None:
    item, left, top, scale = placed
    pen = renderer.new_gc()
    pen.set_snap(False)
    if isinstance(item, Text):
        pen.set_linewidth(0)
        for run in item.runs():
            (x, y), size = placed.at(*run[:2]), scale * run.size
            to_page = Affine2D.from_values(size, 0, 0, size, x, renderer.height - y)
            renderer.draw_path(pen, lettering(run.text, run.bold), to_page, to_rgba(item.colour))
        return
    curve = outline(item)
    pen.set_foreground(curve.stroke or curve.fill)
    pen.set_linewidth(curve.thickness * scale if curve.stroke else 0)
    if curve.dashed:
        pen.set_dashes(0, [scale * length for length in DASHES])
    points, codes = [curve.start], [Path.MOVETO]
    for segment in curve.segments:
        points += segment
        codes += [Path.CURVE4] * 3 if segment[1:] else [Path.LINETO]
    to_page = Affine2D.from_values(scale, 0, 0, -scale, left, renderer.height - top)
    renderer.draw_path(
        pen, Path(points, codes), to_page, to_rgba(curve.fill) if curve.fill else None
    )
