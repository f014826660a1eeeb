"""A Scene as SVG."""

from __future__ import annotations

from base64 import b64encode
from html import escape
from io import BytesIO

from .. import palette
from ..canvas.fonts import FAMILIES
from ..canvas.scene import ALWAYS, Bitmap, Curve, Inset, Item, Rect, Scene, Text

_ANCHORS = {0: ' text-anchor="start"', 0.5: "", 1: ' text-anchor="end"'}


def svg(scene: Scene, attributes: str = "") -> str:
    width, height = round(scene.width), round(scene.height)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{FAMILIES}" text-anchor="middle" '
        f'stroke-linejoin="round" xml:space="preserve"{attributes}>\n'
        f'<rect width="{width}" height="{height}" '
        f'fill="{palette.PAPER}"/>\n{_groups(scene)}</svg>\n'
    )


def fitting_svg(scene: Scene) -> str:
    """SVG that shrinks to the width of a page or a notebook, and is never cropped."""
    return svg(scene, ' style="max-width:100%;height:auto"')


def _groups(scene: Scene) -> str:
    parts = []
    for items, frames, tags in scene.groups:
        if frames != ALWAYS:
            tags = {"start": frames.start, "stop": frames.stop, **tags}
        body = "".join(map(_item, items))
        data = "".join(f' data-{key}="{escape(str(value))}"' for key, value in tags.items())
        parts.append(f"<g{data}>{body}</g>\n" if data else body + "\n")
    return "".join(parts)


def _paint(fill: str, stroke: str, thickness: float) -> str:
    outline = f' stroke="{stroke}" stroke-width="{thickness:.3g}"' if stroke else ""
    return f'fill="{fill or "none"}"{outline}'


def _item(item: Item) -> str:
    match item:
        case Text(x, _, text, size, colour, anchor, bold):
            body = escape(text[bold:], quote=False)
            if bold:
                body = f'<tspan font-weight="bold">{escape(text[:bold], quote=False)}</tspan>{body}'
            style = f'font-size="{size:.3g}" fill="{colour}"{_ANCHORS[anchor]}'
            return f'<text x="{x:.1f}" y="{item.baseline:.1f}" {style}>{body}</text>'
        case Rect(x, y, width, height, radius, fill, stroke, thickness, dashed):
            paint = _paint(fill, stroke, thickness) + ' stroke-dasharray="5 4"' * dashed
            size_ = f'width="{width:.1f}" height="{height:.1f}" rx="{radius:.1f}"'
            return f'<rect x="{x:.1f}" y="{y:.1f}" {size_} {paint}/>'
        case Curve((x, y), segments, stroke, thickness, fill):
            path = "".join(
                ("C" if segment[1:] else "L") + " ".join([f"{p:.1f} {q:.1f}" for p, q in segment])
                for segment in segments
            )
            return f'<path d="M{x:.1f} {y:.1f}{path}" {_paint(fill, stroke, thickness)}/>'
        case Bitmap(x, y, width, height, pixels):
            from PIL import Image

            Image.fromarray(pixels).quantize(48).save(png := BytesIO(), "png")
            return (
                f'<image x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" '
                'preserveAspectRatio="none" '
                f'href="data:image/png;base64,{b64encode(png.getvalue()).decode()}"/>'
            )
        case Inset(scene, x, y, scale):
            return (
                f'<g transform="translate({x:.1f} {y:.1f}) scale({scale:.4g})">{_groups(scene)}</g>'
            )
