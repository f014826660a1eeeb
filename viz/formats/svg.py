"""A Scene as SVG."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from html import escape
from itertools import chain
from typing import Any

from ..canvas.fonts import FAMILIES, width_of
from ..canvas.scene import ALWAYS, BASELINE, Curve, Inset, Point, Rect, Scene, Segment, Text
from ..text.scripts import has_none, in_order

_ANCHORS = {0: ' text-anchor="start"', 0.5: "", 1: ' text-anchor="end"'}


def svg(scene: Scene, attributes: str = "") -> str:
    width, height = round(scene.width), round(scene.height)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{FAMILIES}" text-anchor="middle" '
        f'stroke-linejoin="round" xml:space="preserve"{attributes}>\n'
        f'<rect width="{width}" height="{height}" '
        f'fill="{scene.paper}"/>\n{_groups(scene)}</svg>\n'
    )


def fitting_svg(scene: Scene) -> str:
    """SVG that shrinks to the width of a page or a notebook, and is never cropped."""
    return svg(scene, ' style="max-width:100%;height:auto"')


def _groups(scene: Scene) -> str:
    parts = []
    for items, frames, tags in scene.groups:
        data = "" if frames == ALWAYS else f' data-start="{frames.start}" data-stop="{frames.stop}"'
        for key, value in tags.items():
            data += f' data-{key}="{escape(value) if type(value) is str else value}"'
        body = "".join([_WRITERS[type(item)](*item) for item in items])
        parts.append(f"<g{data}>{body}</g>\n" if data else body + "\n")
    return "".join(parts)


@lru_cache(maxsize=256)
def _paint(fill: str, stroke: str, thickness: float, dashed: bool) -> str:
    outline = f' stroke="{stroke}" stroke-width="{thickness:.3g}"' if stroke else ""
    return f'fill="{fill or "none"}"{outline}' + ' stroke-dasharray="7 5"' * dashed


@lru_cache(maxsize=8192)
def _lettered(text: str, size: float, bold: int) -> str:
    """Each run moves on from where the last one ended."""
    if bold in (0, len(text)) and has_none(text):
        letters = escape(in_order(text), quote=False)
        return f'<tspan font-weight="bold">{letters}</tspan>' if bold else letters
    spans, x, y = [], 0.0, 0.0
    for run in Text(0, -BASELINE * size, text, size, anchor=0, bold=bold).runs():
        style = ' font-weight="bold"' * run.bold
        style += f' font-size="{run.size:.3g}"' * (run.size != size)
        moves = {"dx": run.x - x, "dy": run.baseline - y}
        style += "".join(f' {axis}="{d:.1f}"' for axis, d in moves.items() if abs(d) > 0.05)
        letters = escape(in_order(run.text), quote=False)
        spans.append(f"<tspan{style}>{letters}</tspan>" if style else letters)
        x, y = run.x + width_of(run.text, run.size, run.bold), run.baseline
    return "".join(spans)


def _text(x: float, y: float, text: str, size: float, colour: str, anchor: float, bold: int) -> str:
    return (
        f'<text x="{x:.1f}" y="{y + BASELINE * size:.1f}" font-size="{size:.3g}" '
        f'fill="{colour}"{_ANCHORS[anchor]}>{_lettered(text, size, bold)}</text>'
    )


def _rect(x: float, y: float, width: float, height: float, radius: float, *look: Any) -> str:
    return (
        f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" '
        f'rx="{radius:.1f}" {_paint(*look)}/>'
    )


def _curve(
    start: Point,
    segments: Sequence[Segment],
    stroke: str,
    thickness: float,
    fill: str,
    dashed: bool,
) -> str:
    path, numbers = "M%.1f %.1f", [*start]
    for segment in segments:
        path += "L%.1f %.1f" if len(segment) == 1 else "C%.1f %.1f %.1f %.1f %.1f %.1f"
        numbers += chain(*segment)
    return f'<path d="{path % tuple(numbers)}" {_paint(fill, stroke, thickness, dashed)}/>'


def _inset(scene: Scene, x: float, y: float, scale: float) -> str:
    return f'<g transform="translate({x:.1f} {y:.1f}) scale({scale:.4g})">{_groups(scene)}</g>'


_WRITERS: dict[type, Callable[..., str]] = {Text: _text, Rect: _rect, Curve: _curve, Inset: _inset}
