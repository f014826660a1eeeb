"""This file writes a Scene as SVG."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from html import escape
from typing import Any

from ..canvas.fonts import FAMILIES
from ..canvas.scene import ALWAYS, BASELINE, Curve, Inset, Rect, Scene, Text, set_line
from ..text.direction import in_order
from ..text.tree import Line, text_of

_POINT, _BEZIER = "%.1f %.1f", "C%.1f %.1f %.1f %.1f %.1f %.1f"
_LOOSE_SPACE = re.compile("^ |  | $")
_ANCHORS = {0: ' text-anchor="start"', 0.5: "", 1: ' text-anchor="end"'}


def svg(scene: Scene, attributes: str = "") -> str:
    width, height = round(scene.width), round(scene.height)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{FAMILIES}" text-anchor="middle" '
        f'stroke-linejoin="round"{attributes}>\n'
        f'<rect width="{width}" height="{height}" '
        f'fill="{scene.paper}"/>\n{_groups(scene)}</svg>\n'
    )


def fitting_svg(scene: Scene) -> str:
    """Write SVG that shrinks to the width of a page or a notebook, and is never cropped."""
    return svg(scene, ' style="max-width:100%;height:auto"')


def _groups(scene: Scene) -> str:
    parts: list[str] = []
    for items, frames, tags in scene.groups:
        if not items:
            continue
        data = "" if frames is ALWAYS else _frames(frames)
        for key, value in tags.items():
            if value or value == 0:
                data += _tag(key, value) if isinstance(value, str) else f' data-{key}="{value}"'
        if data:
            parts.append(f"<g{data}>")
        for item in items:
            parts.append(_WRITERS[type(item)](item))
        parts.append("</g>\n" if data else "\n")
    return "".join(parts)


@lru_cache(maxsize=1024)
def _frames(frames: range) -> str:
    stop = f' data-stop="{frames.stop}"' if frames.stop < ALWAYS.stop else ""
    return f' data-start="{frames.start}"{stop}'


@lru_cache(maxsize=4096)
def _tag(key: str, value: str) -> str:
    return f' data-{key}="{escape(value)}"'


@lru_cache(maxsize=256)
def _paint(fill: str, stroke: str, thickness: float, dashed: bool) -> str:
    outline = f' stroke="{stroke}" stroke-width="{thickness:.3g}"' if stroke else ""
    return f'fill="{fill or "none"}"{outline}' + (' stroke-dasharray="7 5"' if dashed else "")


def _lettered(line: Line, size: float, bold: bool) -> str:
    """Each run moves on from where the last one ended."""
    runs, _ = set_line(line, bold)
    if len(runs) == 1 and runs[0].size == 1:
        letters = escape(in_order(runs[0].text), quote=False)
        return f'<tspan font-weight="bold">{letters}</tspan>' if runs[0].bold else letters
    spans, x, y = [], 0.0, 0.0
    for run in Text(0, -BASELINE * size, line, size, anchor=0, bold=bold).runs():
        style = ' font-weight="bold"' if run.bold else ""
        style += f' font-size="{run.size:.3g}"' if run.size != size else ""
        moves = {"dx": run.x - x, "dy": run.baseline - y}
        style += "".join(f' {axis}="{d:.1f}"' for axis, d in moves.items() if abs(d) > 0.05)
        letters = escape(in_order(run.text), quote=False)
        spans.append(f"<tspan{style}>{letters}</tspan>" if style else letters)
        x, y = run.end, run.baseline
    return "".join(spans)


def _text(text: Text) -> str:
    return f'<text x="{text.x:.1f}" y="{text.y + BASELINE * text.size:.1f}" {_styled(text[2:])}'


@lru_cache(maxsize=8192)
def _styled(style: tuple[Line, float, str, float, bool]) -> str:
    text, size, colour, anchor, bold = style
    letters = _lettered(text, size, bold)
    # Chromium would drop these spaces, even if the root of the SVG said to keep them.
    spaces = ' xml:space="preserve"' if _LOOSE_SPACE.search(text_of(text)) else ""
    return f'font-size="{size:.3g}" fill="{colour}"{_ANCHORS[anchor]}{spaces}>{letters}</text>'


def _rect(rect: Rect) -> str:
    return f'<rect x="{rect.x:.1f}" y="{rect.y:.1f}" {_sized(rect[2:])}/>'


@lru_cache(maxsize=1024)
def _sized(style: tuple[Any, ...]) -> str:
    width, height, radius, *look = style
    return f'width="{width:.1f}" height="{height:.1f}" rx="{radius:.1f}" {_paint(*look)}'


def _curve(curve: Curve) -> str:
    start, segments, stroke, thickness, fill, dashed = curve
    path = "M" + _POINT % start
    for segment in segments:
        if len(segment) == 1:
            path += "L" + _POINT % segment[0]
        else:
            path += _BEZIER % (segment[0] + segment[1] + segment[2])
    return f'<path d="{path}" {_paint(fill, stroke, thickness, dashed)}/>'


def _inset(inset: Inset) -> str:
    scene, x, y, scale, _ = inset
    return f'<g transform="translate({x:.1f} {y:.1f}) scale({scale:.4g})">{_groups(scene)}</g>'


_WRITERS: dict[type, Callable[..., str]] = {Text: _text, Rect: _rect, Curve: _curve, Inset: _inset}
