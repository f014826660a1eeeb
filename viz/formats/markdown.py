"""Blocks as Markdown with maths."""

from __future__ import annotations

import re
from collections.abc import Sequence
from textwrap import indent
from urllib.parse import quote

from ..text.blocks import Block, Equation, Figure, Heading, Paragraph, Table
from ..text.notation import Math
from ..text.tex import AWKWARD
from .latex import equation_tex
from .plain import equation_lines
from .svg import svg


def markdown(blocks: Sequence[Block], name: str) -> dict[str, str]:
    """The file `name` and its picture, in the forms that GitHub shows."""
    parts: list[str] = []
    files: dict[str, str] = {}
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
                parts.append(f"```math\n{equation_tex(block)}\n```{aside}")
            case Table(header, rows):
                lines = [
                    map(_literal, header),
                    ["---"] * len(header),
                    *(map(_cell, r) for r in rows),
                ]
                parts.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
            case Figure(scene):
                picture = f"{name}.{len(files) + 1}.svg"  # so that it replaces no picture of yours
                files[picture] = svg(scene)
                parts.append(f"![The graph]({quote(picture)})")
    return files | {name: "\n\n".join(parts) + "\n"}


def _cell(cell: Math | None) -> str:
    if cell is None:
        return _literal("_" * 10)
    return (
        _literal(cell.text)
        if AWKWARD in cell.tex or not cell.tex.strip()
        else f"$`{cell.tex.strip()}`$"
    )


def _literal(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]#|$~]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]", r"\\\g<0>", text.strip())
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
