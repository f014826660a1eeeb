"""This file writes blocks as Markdown with maths."""

from __future__ import annotations

import re
from collections.abc import Sequence
from textwrap import indent
from urllib.parse import quote

from ..text import tex
from ..text.blocks import Block, Equation, Figure, Heading, Matrix, Paragraph, Table
from ..text.tree import SENTENCE, WORDS, Line, Math, as_math
from .latex import equation_tex
from .plain import equation_lines
from .svg import svg


def markdown(blocks: Sequence[Block], name: str) -> dict[str, str]:
    """Give the file `name` and its picture, in the forms that GitHub shows."""
    parts: list[str] = []
    files: dict[str, str] = {}
    for block in blocks:
        match block:
            case Heading(text, level):
                parts.append(f"{'#' * level} {_prose(text)}")
            case Paragraph(text):
                parts.append(_prose(text))
            case Equation(_, note) if not _is_portable(block):
                first, *more = equation_lines(block)  # a matrix needs its lines kept, as code
                parts.append(indent("\n".join([first, *more]), "    ") if more else _literal(first))
            case Equation(_, note):
                aside = f"\n\n({_prose(note)})" if note else ""
                parts.append(f"```math\n{equation_tex(block)}\n```{aside}")
            case Table(header, rows):
                lines = [
                    map(_prose, header),
                    ["---"] * len(header),
                    *(map(_cell, r) for r in rows),
                ]
                parts.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
            case Figure(scene):
                picture = f"{name}.{len(files) + 1}.svg"  # so that it replaces no picture of yours
                files[picture] = svg(scene)
                parts.append(f"![The graph]({quote(picture)})")
    return files | {name: "\n\n".join(parts) + "\n"}


def _is_portable(equation: Equation) -> bool:
    lines = (term.note if isinstance(term, Matrix) else term for term in equation.parts)
    return all(tex.is_portable(as_math(line)) for line in lines if isinstance(line, str | Math))


def _cell(cell: Math | None) -> str:
    if cell is None:
        return _literal("_" * 10)
    return _inline(cell, stacked=True)


def _prose(line: Line) -> str:
    return _literal(line.strip()) if isinstance(line, str) else _inline(line).strip()


def _inline(math: Math, stacked: bool = False) -> str:
    if math.form == SENTENCE:
        return "".join(map(_inline, math.parts))
    if math.form == WORDS or not math.text.strip() or not tex.is_portable(math):
        return _literal(math.text)
    return f"$`{tex.math(math, not stacked).strip()}`$"


def _literal(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]#|$~]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]", r"\\\g<0>", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
