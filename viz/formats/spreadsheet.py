"""Rows as a CSV file that a spreadsheet opens with its text still text."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Sequence
from io import StringIO

from nn.files import FilePath, write_whole


def save_csv(path: FilePath, rows: Iterable[Sequence[object]]) -> None:
    csv.writer(text := StringIO()).writerows([map(_cell, row) for row in rows])
    write_whole(path, text.getvalue().encode("utf-8-sig", "replace"))  # Excel needs the mark


def _cell(content: object) -> object:
    is_formula = isinstance(content, str) and content.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{content}" if is_formula else content
