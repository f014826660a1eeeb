"""This file reads CSV as spreadsheets save it, and writes it so that text stays text in one."""

from __future__ import annotations

import csv
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from io import StringIO
from itertools import islice
from unicodedata import normalize

Rows = dict[int, list[str]]  # by line. None is empty, and all are as long as the first

GUESSED_ENCODING = "cp1252"  # Excel's own, in western Europe and the Americas
_FORMULA = re.compile(r"\s*[-=+@]\s*\S")
_GUARD = re.compile(r"^'(?=[-=+@\d])")  # the apostrophe that keeps '-1/4 text
_WITH_COMMA = re.compile(r"(?<![\d,.])\d*,\d+(?![\d,.])")
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


def as_csv(rows: Iterable[Sequence[object]], for_excel: bool = True) -> bytes:
    """Excel needs a byte order mark, which Canvas can take for part of a heading. Blackboard asks
    for quotes round every cell."""
    writer = csv.writer(
        text := StringIO(), quoting=csv.QUOTE_MINIMAL if for_excel else csv.QUOTE_ALL
    )
    writer.writerows([map(_cell, row) for row in rows])
    return text.getvalue().encode("utf-8-sig" if for_excel else "utf-8", "replace")


def _cell(content: object) -> object:
    return f"'{content}" if isinstance(content, str) and _FORMULA.match(content) else content


def decoded(content: bytes, name: object) -> str:
    return content.decode(encoding_of(content, name))


def encoding_of(content: bytes, name: object) -> str:
    """Name which it has of the three encodings that Excel and Notepad save."""
    if content.startswith((b"PK\3\4", b"\xd0\xcf")):  # an .xlsx or an .xls
        raise ValueError(f"{name} is a workbook or an archive: save it as CSV, or unpack it")
    is_wide = content.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    for encoding in ["utf-16"] if is_wide else ["utf-8-sig", GUESSED_ENCODING]:
        with suppress(UnicodeDecodeError):
            content.decode(encoding)
            return encoding
    raise ValueError(f"{name} cannot be read as text: save it as UTF-8")


def read_csv(
    text: str, name: object, most: int, is_heading: Callable[[str], bool] = lambda cell: False
) -> Rows:
    """Read the table's first row, and up to `most` more. A title above it is left out.

    It starts at the line with the most headings, or else at the first that has several cells.
    """
    text = normalize("NFC", text)

    def start_and_fit(delimiter: str) -> tuple[int, tuple[int, ...]]:
        top = dict(islice(_lines(text, name, delimiter, strict=False), 30)) or {0: []}
        start = max(top, key=lambda line: (sum(map(is_heading, top[line])), len(top[line]) > 1))
        extra = [len(row) - len(top[start]) for row in top.values()]
        matching = extra.count(0) if len(top[start]) > 1 else 0
        return start, (sum(map(is_heading, top[start])), matching, -max(extra))

    readings = {delimiter: start_and_fit(delimiter) for delimiter in "\t;|,"}
    delimiter = max(readings, key=lambda delimiter: readings[delimiter][1])
    rows, start, first = Rows(), readings[delimiter][0], list[str]()
    for line, row in _lines(re.sub(rf'" +(?=[{delimiter}\r\n]|$)', '"', text), name, delimiter):
        if line < start:
            continue
        first = first or row
        if len(row) > len(first):
            raise ValueError(
                f"{name}, line {line}: {row[-1][:40]!r} is under no heading. Give its column one, "
                "or put quotes round a cell that holds a comma"
            )
        if len(rows) > most:
            raise ValueError(f"{name} has more than {most:,} rows, which is the limit")
        rows[line] = row + [""] * (len(first) - len(row))
    return rows


def _lines(
    text: str, name: object, delimiter: str, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Give the rows, without empty ones or empty cells at the end of a row."""
    file, line = StringIO(text, newline=""), 1
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for cells in reader:
            row = [_GUARD.sub("", cell.strip()) for cell in cells]
            while row and not row[-1]:
                row.pop()
            if row:
                yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise ValueError(
            f"{name}, line {line} has a quotation mark that is never closed, or is not at the end "
            "of its cell"
        ) from None


def has_decimal_commas(cells: Iterable[str]) -> bool:
    """0,25 shows that they have. 1,250 does not, and by itself is left unread."""
    numbers = (number for cell in cells for number in _WITH_COMMA.findall(cell))
    return any(not _MAYBE_THOUSANDS.fullmatch(number) for number in numbers)
