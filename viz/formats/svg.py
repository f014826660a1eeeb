"""A Scene as SVG."""

from __future__ import annotations

from functools import lru_cache
from html import escape

from ..canvas.fonts import FAMILIES, width_of
from ..canvas.scene import ALWAYS, Curve, Inset, Item, Rect, Scene, Text
from ..text.scripts import in_order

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
        if "spot" in tags and isinstance(items[0], Rect):
            continue
        if frames != ALWAYS:
            tags = {"start": frames.start, "stop": frames.stop, **tags}
        body = "".join(map(_item, items))
        data = "".join(f' data-{key}="{escape(str(value))}"' for key, value in tags.items())
        parts.append(f"<g{data}>{body}</g>\n" if data else body + "\n")
    return "".join(parts)


def _paint(fill: str, stroke: str, thickness: float, dashed: bool) -> str:
    outline = f' stroke="{stroke}" stroke-width="{thickness:.3g}"' if stroke else ""
    return f'fill="{fill or "none"}"{outline}' + ' stroke-dasharray="7 5"' * dashed


@lru_cache(maxsize=8192)
def _lettered(text: str, size: float, bold: int) -> str:
    """Each run moves on from where the last one ended."""
    spans, x, y = [], 0.0, 0.0
    for run in Text(0, -0.36 * size, text, size, anchor=0, bold=bold).runs():
        style = ' font-weight="bold"' * run.bold
        style += f' font-size="{run.size:.3g}"' * (run.size != size)
        moves = {"dx": run.x - x, "dy": run.baseline - y}
        style += "".join(f' {axis}="{d:.1f}"' for axis, d in moves.items() if abs(d) > 0.05)
        letters = escape(in_order(run.text), quote=False)
        spans.append(f"<tspan{style}>{letters}</tspan>" if style else letters)
        x, y = run.x + width_of(run.text, run.size, run.bold), run.baseline
    return "".join(spans)


def _item(item: Item) -> str:
    match item:
        case Text(x, _, text, size, colour, anchor, bold):
            style = f'font-size="{size:.3g}" fill="{colour}"{_ANCHORS[anchor]}'
            letters = _lettered(text, size, bold)
            return f'<text x="{x:.1f}" y="{item.baseline:.1f}" {style}>{letters}</text>'
        case Rect(x, y, width, height, radius, fill, stroke, thickness, dashed):
            paint = _paint(fill, stroke, thickness, dashed)
            size_ = f'width="{width:.1f}" height="{height:.1f}" rx="{radius:.1f}"'
            return f'<rect x="{x:.1f}" y="{y:.1f}" {size_} {paint}/>'
        case Curve((x, y), segments, stroke, thickness, fill, dashed):
            path = "".join(
                ("C" if segment[1:] else "L") + " ".join([f"{p:.1f} {q:.1f}" for p, q in segment])
                for segment in segments
            )
            return f'<path d="M{x:.1f} {y:.1f}{path}" {_paint(fill, stroke, thickness, dashed)}/>'
        case Inset(scene, x, y, scale):
            return (
                f'<g transform="translate({x:.1f} {y:.1f}) scale({scale:.4g})">{_groups(scene)}</g>'
            )
