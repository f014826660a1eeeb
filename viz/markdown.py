"""Blocks as Markdown with maths."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Sequence
from textwrap import indent

from .blocks import Block, Equation, Figure, Heading, Paragraph, Table
from .latex import equation_tex
from .notation import Math
from .plain import equation_lines
from .svg import svg
from .tex import AWKWARD


def markdown(blocks: Sequence[Block]) -> str:
    """One file. Its pictures are data at the end, out of the way of anyone who edits the text."""
    parts: list[str] = []
    pictures: list[str] = []
    for block in blocks:
        match block:
            case Heading(text, level):
                parts.append(f"{'#' * level} {_literal(text)}")
            case Paragraph(text):
                parts.append(_literal(text))
            case Equation(_, note) if AWKWARD in equation_tex(block):
                first, *more = equation_lines(block)  # a matrix needs its lines kept, as code
                parts.append(indent("\n".join([first, *more]), "    ") if more else _literal(first))
            case Equation(_, note):
                aside = f"\n\n({_literal(note)})" if note else ""
                parts.append(f"$$\n{equation_tex(block)}\n$${aside}")
            case Table(header, rows):
                lines = [
                    map(_literal, header),
                    ["---"] * len(header),
                    *(map(_cell, r) for r in rows),
                ]
                parts.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
            case Figure(scene):
                key, data = f"picture-{len(pictures) + 1}", b64encode(svg(scene).encode()).decode()
                parts.append(f"![The graph][{key}]")
                pictures.append(f"[{key}]: data:image/svg+xml;base64,{data}")
    return "\n\n".join(parts + pictures) + "\n"


def _cell(cell: Math | None) -> str:
    if cell is None:
        return _literal("_" * 10)
    return _literal(cell.text) if AWKWARD in cell.tex else f"${cell.tex.strip()}$"


def _literal(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]#|$~]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]", r"\\\g<0>", text.strip())
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
