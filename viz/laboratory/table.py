"""The user's own table: from a file to the address, and from the address to its columns."""

from __future__ import annotations

import re
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Mapping, Sequence
from itertools import chain, pairwise
from typing import Any

from ..formats.spreadsheet import Rows, decoded, has_decimal_commas, read_csv
from .column import Column, is_a_gap, label_of, plain_number

MOST_ROWS, MOST_COLUMNS, MOST_INPUTS, MOST_BYTES = 5000, 100, 30, 1_000_000
_MAYBE_THOUSANDS = re.compile(r"[-−+]?[1-9]\d{0,2}\.\d{3}")
_SUMMARY = re.compile(r"(?i)((grand )?totals?|sum|mean|average):?")


def packed(content: bytes) -> str:
    """Give a file as the address holds it, if it is a table that cannot be misread."""
    if len((text := decoded(content, "the file")).encode()) > MOST_BYTES:
        raise ValueError("a CSV may be 1 MB at most: leave out some rows or columns")
    rows = _rows(text)
    has_commas_between = all("," in line for line in text.splitlines() if line.strip())
    if re.search("[;\t|]", text) or not has_commas_between:  # or else points mark the decimals
        _refuse_thousands(rows)
    return urlsafe_b64encode(zlib.compress(text.encode(), 9)).decode().rstrip("=")


def _unpacked(stored: str) -> str:
    try:
        content = (unpacker := zlib.decompressobj()).decompress(
            urlsafe_b64decode(stored + "=="), MOST_BYTES
        )
        if unpacker.eof:
            return content.decode()
    except (ValueError, zlib.error):
        pass
    raise ValueError("this link's CSV is missing or cut short: open the file itself")


class OwnTable:
    """This is the table in the page's state. Choices that the state leaves open are guessed."""

    def __init__(self, state: Mapping[str, str]) -> None:
        # A link from 0.2.0 holds the text itself, and uses every column of numbers.
        is_plain = bool(re.search("[\r\n]", state["csv"]))
        rows = _rows(state["csv"] if is_plain else _unpacked(state["csv"]))
        has_commas = has_decimal_commas(chain(*rows.values()))
        said = state.get("headings")
        self.has_headings = said == "1" if said else _has_headings(rows, has_commas)
        names = [f"column {i + 1}" for i in range(len(rows[min(rows)]))]
        names = rows.pop(min(rows)) if self.has_headings else names
        # A spreadsheet often ends with a row that sums up the others, which is no sample.
        self.summaries = []
        while len(rows) > 2 and _SUMMARY.fullmatch(last := rows[max(rows)][0]):
            if is_plain or sum(row[0] == last for row in rows.values()) > 1:
                break
            self.summaries.append(f"the row “{rows.pop(max(rows))[0]}”")
        self.lines = list(rows)
        self.columns = [
            Column(name, {line: row[i] for line, row in rows.items()}, has_commas)
            for i, name in enumerate(names)
        ]
        for i, column in enumerate(self.columns):
            column.name = column.name or f"column {i + 1}"
        useful = [
            i for i, c in enumerate(self.columns) if c.is_useful or (is_plain and not c.texts)
        ]
        self.target, *_ = self._listed(state.get("target", "")) or useful[-1:] or [len(names) - 1]
        inputs = self._listed(state["inputs"]) if state.get("inputs") else useful
        self.inputs = [i for i in inputs if i != self.target]

    def _listed(self, positions: str) -> list[int]:
        return [i for i in range(len(self.columns)) if str(i) in positions.split(",")]

    def choices(self) -> dict[str, Any]:
        """Tell the page's controls the choices, even those that do not work."""
        names = [column.name for column in self.columns]
        chosen = {"target": self.target, "inputs": self.inputs, "hasHeadings": self.has_headings}
        return {"names": names, **chosen}

    def chosen(self) -> tuple[Column, list[Column], list[int]]:
        """Give the target, the inputs, and the lines that have no gap in any of them."""
        target, inputs = self.columns[self.target], [self.columns[i] for i in self.inputs]
        if not 0 < len(inputs) <= MOST_INPUTS:
            raise ValueError(
                f"the lab takes 1 to {MOST_INPUTS} columns as inputs, not {len(inputs)}: tick the "
                "ones that you want"
            )
        lines = [line for line in self.lines if all(line in c.cells for c in (target, *inputs))]
        if len(lines) < 2:
            raise ValueError("too few rows have no gaps: leave out the columns that have them")
        return target, inputs, lines

    def left_out(self) -> str:
        """Write a sentence that names all that is not used, if there is any."""
        gaps = len(self.lines) - len(self.chosen()[2])
        parts = [f"{gaps:,} of {len(self.lines):,} rows, for gaps"] if gaps else []
        parts += self.summaries
        used = [self.target, *self.inputs]
        if unused := [column.name for i, column in enumerate(self.columns) if i not in used]:
            parts.append(", ".join(unused) if len(unused) < 6 else f"{len(unused)} columns")
        return f"Left out: {'; '.join(parts)}." if parts else ""


def _rows(text: str) -> Rows:
    """Spaces part the cells if that gives a whole table, with more numbers than other ways do."""
    lines = enumerate(text.splitlines(), 1)
    spaced = {
        number: [cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+', line)]
        for number, line in lines
        if line.strip()
    }
    is_whole = len({*map(len, spaced.values())}) == 1 and len(spaced) <= MOST_ROWS + 1
    readings = [spaced] if is_whole else []
    try:
        readings.insert(0, read_csv(text, "the CSV", MOST_ROWS))
    except ValueError:
        if not is_whole or re.search("[,;|]", text):
            raise
    rows = max(readings, key=_worth)
    width = len(next(iter(rows.values()), []))
    if not 1 < width <= MOST_COLUMNS or len(rows) < 3:
        raise ValueError(
            f"a CSV needs 2 to {MOST_COLUMNS} columns, and 3 rows or more. This one has {width} "
            f"and {len(rows):,}"
        )
    return rows


def _worth(rows: Rows) -> tuple[bool, int]:
    cells = [cell.replace(",", ".") for row in list(rows.values())[:30] for cell in row]
    is_table = any(len(row) > 1 for row in rows.values())
    return is_table, sum(cell[-1:].isdigit() and plain_number(cell) is not None for cell in cells)


def _refuse_thousands(rows: Rows) -> None:
    """120.000 above 950 may be either number, unless a cell such as 0.25 shows which."""
    numbers = [cell for cell in chain(*rows.values()) if plain_number(cell) is not None]
    if not all(_MAYBE_THOUSANDS.fullmatch(cell) for cell in numbers if "." in cell):
        return
    for column in zip(*rows.values(), strict=True):
        # If all of a column's numbers have the point, standardising makes both readings the same.
        has_whole = any(cell.lstrip("-−+").isdecimal() for cell in column)
        for line, cell in zip(rows, column, strict=True):
            if has_whole and _MAYBE_THOUSANDS.fullmatch(cell):
                raise ValueError(
                    f"line {line} of the CSV has {cell!r}, which is ambiguous: its point may mark "
                    "thousands or decimals. Save the numbers with no mark for thousands, or with "
                    "commas between the cells"
                )


def _has_headings(rows: Rows, has_commas: bool) -> bool:
    """Say whether the first row is unlike the others, in a way that headings are."""
    first, *others = rows.values()
    tops = [plain_number(cell, has_commas) for cell in first]
    stands_out, is_a_label = [], False
    for cell, top, below in zip(first, tops, zip(*others, strict=True), strict=True):
        cells = [own for own in below if not is_a_gap(own)]
        numbers = [n for own in cells if (n := plain_number(own, has_commas)) is not None]
        if top is not None:
            stands_out.append(_is_unlike(top, numbers))
        elif not is_a_gap(cell):
            is_new = label_of(cell) not in map(label_of, cells)
            if is_new and len(numbers) > len(cells) / 2:
                return True  # a word above numbers
            is_a_label |= not is_new
            stands_out.append(len(set(cells)) < len(cells))  # a new word above words that recur
    # Numbers that are headings count up evenly, as years do, or the 0, 1, 2 that pandas writes.
    counted = [top for top in tops if top is not None]
    steps = {after - before for before, after in pairwise(counted)}
    if is_a_label or len(steps) > 1 or min(steps, default=1) <= 0 or any(n % 1 for n in counted):
        return False
    if len(first) == 2:  # any two numbers count up evenly, so they show little
        return all(stands_out)
    return any(stands_out) or counted == list(range(len(first)))


def _is_unlike(whole: float, numbers: Sequence[float]) -> bool:
    """Say whether a whole number is above words or fractions, or far from those below it."""
    if all(number % 1 for number in numbers):
        return True
    low, high = min(numbers), max(numbers)
    return not low - (high - low) <= whole <= high + (high - low)
