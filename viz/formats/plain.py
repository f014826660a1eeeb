"""Blocks as plain text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..text.blocks import Block, Equation, Heading, Matrix, Paragraph, Table


def plain(blocks: Iterable[Block]) -> str:
    lines: list[str] = []
    for block in blocks:
        match block:
            case Heading(text, level):
                lines += ["", text, "=-"[level > 1] * min(len(text), 78)]
            case Paragraph(text):
                lines += [text] if lines and lines[-1].startswith(("--", "==")) else ["", text]
            case Equation():
                lines += ["    " + line for line in equation_lines(block)]
            case Table(header, rows):
                cells = [[cell.text if cell else "________" for cell in row] for row in rows]
                lines += ["    " + line for line in _aligned([header, *cells], "<", "   ")]
    # A hyphen for a minus, so that numbers can be pasted into Python.
    return "\n".join(line.rstrip() for line in lines).strip("\n").replace("−", "-")


def equation_lines(equation: Equation) -> list[str]:
    note = [f"   ({equation.note})"] * bool(equation.note)
    texts = [part.text for part in equation.parts if not isinstance(part, Matrix)]
    if len(texts) == len(equation.parts):
        return [" ".join(texts + note)]
    pieces = [
        [
            f"[ {line} ]"
            for line in _aligned([[c.text for c in row] for row in part.rows], ">", "  ")
        ]
        if isinstance(part, Matrix)
        else [part.text]
        for part in equation.parts
    ]
    pieces += [note] if note else []
    height = max(map(len, pieces))
    for piece in pieces:
        spare, blank = height - len(piece), " " * len(piece[0])
        piece[:] = [blank] * (spare // 2) + piece + [blank] * (spare - spare // 2)
    return [" ".join(row) for row in zip(*pieces, strict=True)] + [""] * (height > 1)


def _aligned(rows: Sequence[Sequence[str]], side: str, gap: str) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [gap.join(f"{c:{side}{w}}" for c, w in zip(row, widths, strict=True)) for row in rows]
