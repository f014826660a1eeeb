"""This file writes blocks as HTML, in a page that is one file and needs no network."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from html import escape
from pathlib import Path
from typing import Any

from .. import palette
from ..canvas.fonts import FAMILIES
from ..text import tree
from ..text.blocks import Block, Bracket, Equation, Figure, Heading, Matrix, Paragraph, Table, Term
from ..text.direction import in_order
from ..text.tree import Line, Math, text_of
from .svg import fitting_svg

_ROLES = {colour: name for name, colour in palette.ROLES.items()}
_AROUND = {tree.BOLD: "<b>{}</b>", tree.OVERLINE: "<span class=overline>{}</span>"}
_MARKUP = re.compile("<(?=/[sS][cC]|!--)")  # all that a browser looks for inside a script


@cache
def asset(name: str) -> str:
    """Read a page's script, style or markup, by its path within `viz`."""
    return (Path(__file__).parents[1] / name).read_text(encoding="utf-8")


def page(title: Line, body: str, *styles: str, theme: palette.Theme = "light") -> str:
    swapped = palette.theme_named(theme)
    colours = "".join(f"--{name}:{swapped.get(c, c)};" for c, name in _ROLES.items())
    css = "".join(map(asset, ("formats/assets/page.css", "formats/assets/maths.css", *styles)))
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<title>{escape(text_of(title))}</title>\n<link rel="icon" href="data:,">\n'
        f"<style>\n:root {{{colours}--font:{FAMILIES}}}\n{css}</style>\n</head>\n"
        f"<body>\n{body}\n</body>\n</html>\n"
    )


def data_script(data: Mapping[str, Any], scripts: Iterable[str]) -> str:
    """Write scripts that share one scope, and the data that they find in the element #data."""
    text = json.dumps(
        data, ensure_ascii=False, allow_nan=False, check_circular=False, separators=(",", ":")
    )
    text = _MARKUP.sub(r"\\u003c", text)
    code = "\n".join(map(asset, scripts))
    return (
        f'<script id="data" type="application/json">{text}</script>\n'
        f'<script>\n"use strict";\n{code}</script>'
    )


def framed(document: str, height: int, title: Line, text: str = "") -> str:
    """Put a page inside a notebook. Its own frame keeps it apart from the others.

    A notebook that is not trusted drops the frame, and shows `text`.
    """
    title = text_of(title)
    fallback = f"<pre>{escape(text or title + ': trust this notebook to see it.')}</pre>"
    style = f"width:100%;height:{height}px;border:1px solid {palette.FAINT};border-radius:8px"
    return (
        f'<div><iframe title="{escape(title)}" style="{style}" '
        f'srcdoc="{escape(document)}">{fallback}</iframe></div>'
    )


def html(blocks: Iterable[Block]) -> str:
    """Write blocks for the body of a `page`, whose theme it takes."""
    return "".join([_equation(b) if isinstance(b, Equation) else _block(b) for b in blocks])


def _equation(equation: Equation) -> str:
    sides = [" ".join(map(_term, side)) for side in equation.sides()]
    aside = f" <small>{lettered(equation.note)}</small>" if equation.note else ""
    return f"<div class=equation><div>{'</div> <div>'.join(sides)}</div>{aside}</div>"


def _block(block: Heading | Paragraph | Table | Figure) -> str:
    match block:
        case Paragraph():
            return f"<p>{lettered(block.text)}</p>"
        case Heading(text, level):
            return f"<h{level}>{lettered(text)}</h{level}>"
        case Table(header, rows):
            titles = "".join(f"<th>{lettered(title)}</th>" for title in header)
            cells = ("".join(f"<td>{_term(c) if c else ''}</td>" for c in r) for r in rows)
            return f"<table><tr>{'</tr><tr>'.join([titles, *cells])}</tr></table>"
        case Figure(scene):
            return f"<figure>{fitting_svg(scene)}</figure>"


def _term(term: Term) -> str:
    if isinstance(term, Math):
        return typeset(term) if term.colour else f"<span>{typeset(term)}</span>"
    if isinstance(term, Bracket):
        power = f"<sup class=tall style=--rows:{term.rows}>{escape(term.power)}</sup>"
        sign = f"<span class=bracket data-sign='{term.text}' style=--rows:{term.rows}></span>"
        return sign + power if term.power else sign
    return _matrix(term)


def _matrix(matrix: Matrix) -> str:
    cells = []
    for i, row in enumerate(matrix.rows):
        for j, cell in enumerate(row):
            node = matrix.nodes[i][j] if matrix.nodes else None
            tags = "" if node is None else f" data-node={node}"
            tags += " class=marked" if (i, j) in matrix.marked else ""
            cells.append(f"<span{tags}>{lettered(cell)}</span>")
    classes, columns = f"matrix {_ROLES.get(matrix.colour, '')}", len(matrix.rows[0])
    grid = f"<span class='{classes}' style=--columns:{columns}>{' '.join(cells)}</span>"
    if not matrix.note:
        return grid
    note = f"<small>{lettered(matrix.note)}</small>"
    return f"<span class=noted style=--rows:{len(matrix.rows)}>{grid}{note}</span>"


def lettered(line: Line) -> str:
    """Write it on one line, as in a sentence or a title."""
    return escape(in_order(line), quote=False) if isinstance(line, str) else typeset(line, False)


@lru_cache(maxsize=32768)
def typeset(math: Math, stacked: bool = True) -> str:
    """Write it with true scripts, and with fractions of two storeys if `stacked`."""
    if not math.colour:
        return _in_ink(math, stacked)
    tag = "b" if math.colour == palette.GRADIENT and math.is_number else "span"
    return f"<{tag} class={_ROLES[math.colour]}>{_in_ink(math, stacked)}</{tag}>"


def _in_ink(math: Math, stacked: bool) -> str:
    if tree.is_leaf(math):
        return escape(in_order(math.text), quote=False)
    if math.form == tree.SCRIPTS:
        return _scripts(*tree.levels(math), stacked)
    if stacked and math.form == tree.FRACTION:
        top, bottom = map(lettered, math.parts)
        return f"<span class=fraction role=math><span>{top}</span><span>{bottom}</span></span>"
    if stacked and math.form == tree.BIG_SUM:
        return f"<span class=sum><span>Σ</span><small>{lettered(math.parts[0])}</small></span>"
    if stacked and math.form == tree.BRACKETS and tree.is_stacked(math):
        opening, closing = (_term(Bracket(end.text, 2)) for end in math.parts[::2])
        return opening + typeset(math.parts[1]) + closing
    stacked &= math.form != tree.SENTENCE
    inside = "".join([typeset(part, stacked) for part in tree.on_one_line(math)])
    return _AROUND[math.form].format(inside) if math.form in _AROUND else inside


def _scripts(base: Math, upper: Math, lower: Math, stacked: bool) -> str:
    above = f"<sup>{lettered(upper)}</sup>" if upper.text else ""
    below = f"<sub>{lettered(lower)}</sub>" if lower.text else ""
    if stacked and tree.is_stacked(base):
        return f"<span class='whole stack'>{typeset(base)}{above}{below}</span>"
    if not (above and below):
        return typeset(base, stacked) + above + below
    # Without the outer span, a line could break between a letter and its stack of scripts.
    scripts = f"<span class=scripts>{above}{below}</span>"
    return f"<span class=whole>{typeset(base, stacked)}{scripts}</span>"
