"""Blocks as HTML, and the page around them. A page is one file that needs no network."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from html import escape
from pathlib import Path
from typing import Any

from .. import palette
from ..canvas.fonts import FAMILIES
from ..text.blocks import Block, Equation, Figure, Heading, Matrix, Paragraph, Table
from ..text.notation import Fraction, Math, Power, Tree, is_a_number
from ..text.scripts import LEFT_TO_RIGHT_MARK, has_none, in_order, is_tall, pieces
from .svg import fitting_svg

_NAMES = "ink muted line faint panel paper blue orange value gradient local alarm focus_fill"
_ROLES = {getattr(palette, name.upper()): name for name in _NAMES.split()}  # the pages' colours
_MARKUP = re.compile("<(?=/[sS][cC]|!--)")  # all that a browser looks for inside a script


@cache
def asset(name: str) -> str:
    return (Path(__file__).parent / "assets" / name).read_text(encoding="utf-8")


def page(title: str, body: str, *styles: str, theme: str = "light") -> str:
    swapped = palette.THEMES[theme]
    colours = "".join(f"--{name}:{swapped.get(c, c)};" for c, name in _ROLES.items())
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
    text = json.dumps(
        data, ensure_ascii=False, allow_nan=False, check_circular=False, separators=(",", ":")
    )
    text = _MARKUP.sub(r"\\u003c", text)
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


def html(blocks: Iterable[Block]) -> str:
    """For the body of a `page`, whose theme it takes."""
    return "".join([_equation(*b) if isinstance(b, Equation) else _block(b) for b in blocks])


def _equation(parts: Sequence[Math | Matrix], note: str) -> str:
    written = " ".join([_math(p) if isinstance(p, Math) else _matrix(p) for p in parts])
    aside = f" <small>{lettered(note)}</small>" if note else ""
    sides = written.replace(" <span>=</span>", "</div> <div>=")  # a line breaks best before an =
    return f"<div class=equation><div>{sides}</div>{aside}</div>"


def _block(block: Heading | Paragraph | Table | Figure) -> str:
    match block:
        case Paragraph():
            return f"<p>{lettered(block.text)}</p>"
        case Heading(text, level):
            return f"<h{level}>{lettered(text)}</h{level}>"
        case Table(header, rows):
            titles = "".join(f"<th>{escape(title)}</th>" for title in header)
            cells = ("".join(f"<td>{_math(c) if c else ''}</td>" for c in r) for r in rows)
            return f"<table><tr>{'</tr><tr>'.join([titles, *cells])}</tr></table>"
        case Figure(scene):
            return f"<figure>{fitting_svg(scene)}</figure>"


def _matrix(matrix: Matrix) -> str:
    cells = " ".join([f"<span>{escape(cell.text)}</span>" for row in matrix.rows for cell in row])
    classes = f"matrix {_ROLES.get(matrix.colour, '')}"
    return f"<span class='{classes}' style=--columns:{len(matrix.rows[0])}>{cells}</span>"


@lru_cache(maxsize=4096)
def _math(part: Math) -> str:
    text, _, colour, tree = part
    inside = typeset(tree) if tree else lettered(text)
    if not colour:
        return f"<span>{inside}</span>"
    tag = "b" if colour == palette.GRADIENT and is_a_number(text) else "span"
    return f"<{tag} class={_ROLES[colour]}>{inside}</{tag}>"


def typeset(tree: Tree) -> str:
    """With stacked fractions and true scripts."""
    return "".join(map(_typeset, tree))


@lru_cache(maxsize=4096)
def _typeset(part: str | Fraction | Power) -> str:
    if isinstance(part, Fraction):
        top, bottom = map(typeset, part)
        return f"<span class=fraction role=math><span>{top}</span><span>{bottom}</span></span>"
    return f"<sup>{escape(part.exponent)}</sup>" if isinstance(part, Power) else lettered(part)


def lettered(text: str) -> str:
    """With true scripts. A sentence is new but its words are not, so it goes word by word."""
    written = " ".join(map(_lettered, text.split(" ")))
    return _lettered(text) if LEFT_TO_RIGHT_MARK in written else written  # a phrase stays whole


@lru_cache(maxsize=8192)
def _lettered(text: str) -> str:
    if has_none(text):
        return escape(in_order(text), quote=False)
    parts = []
    for base, raised, lowered in pieces(text):
        scripts = f"<sup>{raised}</sup>" * bool(raised) + f"<sub>{lowered}</sub>" * bool(lowered)
        if raised and lowered:
            scripts = f"<span class=scripts>{scripts}</span>"
        parts.append(escape(in_order(base), quote=False) + scripts)
    # A line could break on either side of a stack of scripts.
    is_whole = is_tall(text) and " " not in text
    return f"<span class=whole>{''.join(parts)}</span>" if is_whole else "".join(parts)
