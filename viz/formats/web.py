"""Blocks as HTML, and the page around them. A page is one file that needs no network."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from html import escape
from pathlib import Path
from typing import Any

from .. import palette
from ..canvas.fonts import FAMILIES
from ..text.blocks import Block, Equation, Figure, Heading, Matrix, Paragraph, Table
from ..text.notation import Fraction, Math, Power, Tree, is_a_number
from ..text.scripts import in_order, pieces
from .svg import fitting_svg


@cache
def asset(name: str) -> str:
    return (Path(__file__).parent / "assets" / name).read_text(encoding="utf-8")


def page(title: str, body: str, *styles: str, theme: str = "light") -> str:
    names: tuple[str, ...] = (
        "ink",
        "muted",
        "line",
        "faint",
        "panel",
        "paper",
        "blue",
        "orange",
        "local",
        "alarm",
    )
    names += ("value", "gradient")
    roles = ((name, getattr(palette, name.upper())) for name in names)
    colours = "".join(f"--{name}:{palette.THEMES[theme].get(c, c)};" for name, c in roles)
    css = "".join(map(asset, ("page.css", *styles)))
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<title>{escape(title)}</title>\n<link rel="icon" href="data:,">\n'
        f"<style>\n:root {{{colours}--font:{FAMILIES}}}\n{css}</style>\n</head>\n"
        f"<body>\n{body}\n</body>\n</html>\n"
    )


def data_script(data: Mapping[str, Any], scripts: Iterable[str]) -> str:
    """Scripts that share one scope, and the data that they find in the element #data."""
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    # In a script, these two are all that the browser would read as markup.
    text = text.replace("</", "<\\/").replace("<!--", "\\u003c!--")
    code = "\n".join(map(asset, scripts))
    return (
        f'<script id="data" type="application/json">{text}</script>\n'
        f'<script>\n"use strict";\n{code}</script>'
    )


def framed(document: str, height: int, title: str, text: str = "") -> str:
    """A page inside a notebook. Its own frame keeps it apart from the others.

    A notebook that is not trusted drops the frame, and shows `text`.
    """
    fallback = f"<pre>{escape(text or title + ': trust this notebook to see it.')}</pre>"
    style = f"width:100%;height:{height}px;border:1px solid {palette.FAINT};border-radius:8px"
    return (
        f'<div><iframe title="{escape(title)}" style="{style}" '
        f'srcdoc="{escape(document)}">{fallback}</iframe></div>'
    )


def html(blocks: Iterable[Block], theme: Mapping[str, str] | None = None) -> str:
    return "\n".join(_block(block, theme or {}) for block in blocks)


def _block(block: Block, theme: Mapping[str, str]) -> str:
    match block:
        case Heading(text, level):
            return f"<h{level}>{lettered(text)}</h{level}>"
        case Paragraph(text):
            return f"<p>{lettered(text)}</p>"
        case Equation(_, note):
            sides = (" ".join(_part(part, theme) for part in side) for side in block.sides())
            whole = " ".join(f'<span class="side">{side}</span>' for side in sides)
            aside = f" <small>{lettered(note)}</small>" if note else ""
            return f'<div class="equation">{whole}{aside}</div>'
        case Table(header, rows):
            titles = "".join(f"<th>{escape(title)}</th>" for title in header)
            cells = ("".join(f"<td>{_part(c, theme) if c else ''}</td>" for c in r) for r in rows)
            return f"<table><tr>{'</tr><tr>'.join([titles, *cells])}</tr></table>"
        case Figure(scene):
            return f"<figure>{fitting_svg(scene)}</figure>"


def _part(part: Math | Matrix, theme: Mapping[str, str]) -> str:
    colour = f"color:{theme.get(part.colour, part.colour)};" if part.colour else ""
    if isinstance(part, Matrix):
        cells = " ".join(f"<span>{escape(cell.text)}</span>" for row in part.rows for cell in row)
        return f'<span class="matrix" style="{colour}--columns:{len(part.rows[0])}">{cells}</span>'
    colour += "font-weight:bold" * (part.colour == palette.GRADIENT and is_a_number(part.text))
    style = f' style="{colour}"' if colour else ""
    return f"<span{style}>{typeset(part.tree)}</span>"


def typeset(tree: Tree) -> str:
    """With stacked fractions and true scripts."""
    return "".join(map(_typeset, tree))


def _typeset(part: str | Fraction | Power) -> str:
    if isinstance(part, Fraction):
        top, bottom = map(typeset, part)
        return f'<span class="fraction" role="math"><span>{top}</span><span>{bottom}</span></span>'
    return f"<sup>{escape(part.exponent)}</sup>" if isinstance(part, Power) else lettered(part)


@lru_cache(maxsize=8192)
def lettered(text: str) -> str:
    parts = []
    for base, raised, lowered in pieces(text):
        scripts = f"<sup>{raised}</sup>" if raised else f"<sub>{lowered}</sub>" * bool(lowered)
        if raised and lowered:
            scripts = f'<span class="scripts"><span>{raised}</span><span>{lowered}</span></span>'
        parts.append(escape(in_order(base), quote=False) + scripts)
    return "".join(parts)
