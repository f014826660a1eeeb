"""CSV files: read as spreadsheets save them, and written so that text stays text in one."""

from __future__ import annotations

import csv
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Sequence
from io import StringIO
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from nn.files import FilePath, write_whole

_FORMULA_SIGNS = ("=", "+", "-", "@")


class Rows(NamedTuple):
    header: list[str]
    by_line: dict[int, list[str]]  # none is empty, and each is as long as the header


def save_csv(path: FilePath, rows: Iterable[Sequence[object]]) -> None:
    write_whole(path, as_csv(rows))


def as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    csv.writer(text := StringIO()).writerows([map(_cell, row) for row in rows])
    return text.getvalue().encode("utf-8-sig", "replace")  # Excel needs the mark


def _cell(content: object) -> object:
    is_formula = isinstance(content, str) and content.lstrip().startswith(_FORMULA_SIGNS)
    return f"'{content}" if is_formula else content


def is_workbook(content: bytes) -> bool:
    """An .xlsx, which is a zip archive, or an .xls."""
    return content.startswith((b"PK\3\4", b"\xd0\xcf"))


def decoded(content: bytes) -> str:
    """Text in one of the three encodings that Excel and Notepad save."""
    if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return content.decode("utf-16")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252")


def read_csv(path: FilePath, is_heading: Callable[[str], bool], wanted: str) -> Rows:
    """The rows under the header, which is the line with the most cells that are headings.

    `wanted` describes such a cell, for the message if there is none.
    """
    content = Path(path).expanduser().read_bytes()
    if is_workbook(content):
        raise ValueError(f"{path} is a workbook or an archive: save it as CSV, or unpack it")
    try:
        text = normalize("NFC", decoded(content))
        readings = [lines_of(text, delimiter) for delimiter in ",;\t|"]
    except (UnicodeDecodeError, csv.Error):
        raise ValueError(f"{path} cannot be read as text: save it as CSV UTF-8") from None
    if text.count('"') % 2:
        raise ValueError(f"{path} has a quotation mark that is never closed, which would hide rows")
    candidates = [(line, lines) for lines in readings for line in list(lines)[:20]]

    def fit(candidate: tuple[int, dict[int, list[str]]]) -> tuple[int, int, int]:
        line, lines = candidate
        too_long = sum(len(row) > len(lines[line]) for row in lines.values())
        return sum(map(is_heading, lines[line])), len(lines[line]), -too_long

    best = max(candidates, key=fit, default=None)
    if best is None or not fit(best)[0]:
        raise ValueError(f"{path} needs a first row of headings, with {wanted}")
    start, lines = best
    header = lines[start]
    rows = {line: row for line, row in lines.items() if line > start and row != header}
    for line, row in rows.items():
        if len(row) > len(header):
            raise ValueError(
                f"{path}, line {line}: {row[-1][:40]!r} is under no heading. Give its column one, "
                "or put quotes round a cell that holds a comma"
            )
    return Rows(header, {line: row + [""] * (len(header) - len(row)) for line, row in rows.items()})


def lines_of(text: str, delimiter: str) -> dict[int, list[str]]:
    """Without empty rows, or empty cells at the end of a row."""
    reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    lines, line = {}, 1
    for cells in reader:
        row = [_unguarded(cell.strip()) for cell in cells]
        while row and not row[-1]:
            row.pop()
        if row:
            lines[line] = row
        line = reader.line_num + 1
    return lines


def _unguarded(cell: str) -> str:
    """Without the apostrophe that keeps it text, as in '-1/4."""
    return cell[1:] if cell[:1] == "'" and cell[1:2] in (*_FORMULA_SIGNS, *"0123456789") else cell
