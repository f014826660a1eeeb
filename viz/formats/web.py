"""Blocks as HTML, and the page around them. A page is one file that needs no network."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from html import escape
from pathlib import Path

from .. import palette
from ..canvas.fonts import FAMILIES
from ..text.blocks import Block, Equation, Figure, Heading, Matrix, Paragraph, Table
from ..text.notation import Math
from .svg import fitting_svg


@cache
def asset(name: str) -> str:
    return (Path(__file__).parent / "assets" / name).read_text(encoding="utf-8")


def page(title: str, body: str, *styles: str) -> str:
    names = ("ink", "muted", "line", "faint", "panel", "paper", "blue", "orange", "local", "alarm")
    colours = "".join(f"--{name}:{getattr(palette, name.upper())};" for name in names)
    css = "".join(map(asset, ("page.css", *styles)))
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n"
        f"<style>\n:root {{{colours}--font:{FAMILIES}}}\n{css}</style>\n</head>\n"
        f"<body>\n{body}\n</body>\n</html>\n"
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
    return "\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"<h{level}>{escape(text)}</h{level}>"
        case Paragraph(text):
            return f"<p>{escape(text)}</p>"
        case Equation(_, note):
            sides = (
                f'<span class="side">{" ".join(map(_part, side))}</span>' for side in block.sides()
            )
            aside = f" <small>{escape(note)}</small>" if note else ""
            return f'<div class="equation">{" ".join(sides)}{aside}</div>'
        case Table(header, rows):
            titles = "".join(f"<th>{escape(title)}</th>" for title in header)
            cells = ("".join(f"<td>{_part(c) if c else ''}</td>" for c in row) for row in rows)
            return f"<table><tr>{'</tr><tr>'.join([titles, *cells])}</tr></table>"
        case Figure(scene):
            return f"<figure>{fitting_svg(scene)}</figure>"


def _part(part: Math | Matrix) -> str:
    colour = f"color:{part.colour};" if part.colour else ""
    if isinstance(part, Matrix):
        cells = " ".join(f"<span>{escape(cell.text)}</span>" for row in part.rows for cell in row)
        return f'<span class="matrix" style="{colour}--columns:{len(part.rows[0])}">{cells}</span>'
    style = f' style="{colour}"' if colour else ""
    return f"<span{style}>{escape(part.text)}</span>"
