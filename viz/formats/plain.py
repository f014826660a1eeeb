"""This file writes blocks as plain text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..text.blocks import Block, Bracket, Equation, Heading, Matrix, Paragraph, Table, Term
from ..text.tree import Math, power, text_of


def plain(blocks: Iterable[Block]) -> str:
    lines: list[str] = []
    for block in blocks:
        match block:
            case Heading(line, level):
                text = text_of(line)
                lines += ["", text, ("-" if level > 1 else "=") * min(len(text), 78)]
            case Paragraph(line):
                text = text_of(line)
                lines += [text] if lines and lines[-1].startswith(("--", "==")) else ["", text]
            case Equation():
                lines += ["    " + line for line in equation_lines(block)]
            case Table(header, rows):
                cells = [[cell.text if cell else "________" for cell in row] for row in rows]
                titles = list(map(text_of, header))
                lines += ["    " + line for line in _aligned([titles, *cells], "<", "   ")]
    # A hyphen for a minus, so that numbers can be pasted into Python.
    return "\n".join(line.rstrip() for line in lines).strip("\n").replace("−", "-")


def equation_lines(equation: Equation) -> list[str]:
    """Matrices stand side by side, with their notes on a line below."""
    aside = [f"   ({text_of(equation.note)})"] if equation.note else []
    texts = [part.text for part in equation.parts if isinstance(part, Math)]
    if len(texts) == len(equation.parts):
        return [" ".join(texts + aside)]
    pieces = [*map(_term_lines, equation.parts), aside or [""]]
    notes = [text_of(part.note) if isinstance(part, Matrix) else "" for part in equation.parts]
    height, columns = max(map(len, pieces)), []
    for piece, note in zip(pieces, [*notes, ""], strict=True):
        spare, width = height - len(piece), max(len(piece[0]), len(note))
        column = [""] * (spare // 2) + piece + [""] * (spare - spare // 2)
        column += [note] if any(notes) else []
        columns.append([line.center(width) for line in column])
    lines = [" ".join(row).rstrip() for row in zip(*columns, strict=True)]
    return [*lines, ""] if height > 1 else lines


def _term_lines(term: Term) -> list[str]:
    if isinstance(term, Matrix):
        cells = [[cell.text for cell in row] for row in term.rows]
        return [f"[ {line} ]" for line in _aligned(cells, ">", "  ")]
    if isinstance(term, Bracket):
        top = power(Math(term.text), Math(term.power)).text if term.power else term.text
        return [top] + [term.text.ljust(len(top))] * (term.rows - 1)
    return [term.text]


def _aligned(rows: Sequence[Sequence[str]], side: str, gap: str) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [gap.join(f"{c:{side}{w}}" for c, w in zip(row, widths, strict=True)) for row in rows]
