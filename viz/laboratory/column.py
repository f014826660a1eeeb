"""`Column`: one column of the user's table, as inputs or as the target of a net."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from math import fsum, hypot, sqrt
from typing import Any
from unicodedata import normalize

MOST_CLASSES = 8
_GAPS = ("", "?", "-", "–", "—", ".", "na", "n/a", "#n/a", "#div/0!", "#value!", "nan", "null")
_ROW_NUMBERS = re.compile(r"(?i:|(.*[ _.])?id|index|rownames|unnamed: 0)|.*[a-z]I[dD]")
_WITH_THOUSANDS = re.compile(r"[-−+]?\d{1,3}([.,'\s]\d{3})+([.,]\d+)?")
_ANY_NUMBER = re.compile(r"[-−+]?\d+(?:[.,'\s]\d{3}\b)*(?:[.,]\d+)?")
_SWAPPED = str.maketrans(",.", ".,")


def is_a_gap(cell: str) -> bool:
    return cell.lower() in _GAPS


def plain_number(cell: str, has_commas: bool = False) -> float | None:
    """With decimal commas, a point may mark thousands, so 1.250 is not read."""
    cell = cell.translate(_SWAPPED) if has_commas else cell
    try:
        number = float(cell.replace("−", "-").replace("_", "?"))
    except ValueError:
        return None
    return number if abs(number) < 1e100 else None


def label_of(cell: str) -> str:
    """Pear, pear and "pear." are one label."""
    return " ".join(normalize("NFKC", cell).casefold().rstrip(".\0").split())


class Column:
    """`cells` are by line, without the gaps. `numbers` and `labels` are what each cell means."""

    def __init__(self, name: str, cells: dict[int, str], has_commas: bool) -> None:
        self.name, self.has_commas = name, has_commas
        self.cells = {line: cell for line, cell in cells.items() if not is_a_gap(cell)}
        self.numbers = {cell: plain_number(cell, has_commas) for cell in {*self.cells.values()}}
        self.texts = {line: c for line, c in self.cells.items() if self.numbers[c] is None}
        self.labels = {cell: label_of(cell) for cell in self.numbers}
        # Prices such as $1,250 differ only in their one number. Names and dates differ in more.
        wordings = {_ANY_NUMBER.sub("#", self.labels[text]) for text in {*self.texts.values()}}
        are_amounts = len(wordings) <= 2 and all(own.count("#") <= 1 for own in wordings)
        kinds = len(set(self.labels.values()))
        is_prose = kinds > MOST_CLASSES and not are_amounts
        is_sparse = len(self.cells) < len(cells) / 2
        self.is_useful = kinds > 1 and not (is_prose or is_sparse or _ROW_NUMBERS.fullmatch(name))

    def as_inputs(self, lines: Sequence[int]) -> list[tuple[str, list[float]]]:
        """List named inputs. Text gives a yes-or-no input for each label, or one for two."""
        cells = [self.cells[line] for line in lines]
        if not self.texts:
            return [(self.name, _standardised([self.numbers[cell] for cell in cells]))]
        classes, labels = self._classes(cells, [self.labels[cell] for cell in cells])
        return [
            (f"{self.name}: {label}", _standardised([own == number for own in classes]))
            for number, label in enumerate(labels)
            if number or len(labels) != 2
        ]

    def as_target(self, lines: Sequence[int]) -> tuple[list[Any], list[str]]:
        """Give the targets, and the names of the classes. Regression has no names."""
        cells = [self.cells[line] for line in lines]
        numbers: list[Any] = [self.numbers[cell] for cell in cells]
        if not self.texts:
            if len(set(numbers)) > MOST_CLASSES or any(n % 1 for n in numbers):
                return _standardised(numbers), []
            cells = [str(int(n)) for n in numbers]
        classes, labels = self._classes(cells, list(map(label_of, cells)))
        if len(labels) < 2:
            raise ValueError(f"{self.name:.30} is always {labels[0]!r:.30}: choose another target")
        return classes, labels

    def _classes(self, cells: list[str], keys: list[str]) -> tuple[list[int], list[str]]:
        """Give each cell's class, and each class as it was first spelt."""
        classes, uses = sorted(set(keys)), Counter(self.labels[c] for c in self.texts.values())
        has_numbers, is_crowded = len(self.texts) < len(self.cells), len(classes) > MOST_CLASSES
        # A slip among numbers must not pass for a label, and nor must prices. But 5more recurs.
        are_prices = any(map(str.isdigit, "".join(uses))) and (
            is_crowded or max(uses.values()) == 1
        )
        for line, text in self.texts.items():
            is_a_slip = has_numbers and (is_crowded or uses[self.labels[text]] == 1)
            has_thousands = _WITH_THOUSANDS.fullmatch(text)  # which is no label, even if it recurs
            if is_a_slip or has_thousands or (are_prices and not has_numbers):
                raise ValueError(
                    f"line {line} of the CSV has {text!r:.30} for {self.name:.30}, which is "
                    f"{'ambiguous' if has_thousands else 'no plain number'}. Save it in the form "
                    f"{'1250,5' if self.has_commas else '1250.5'}, or untick that column"
                )
        if is_crowded:
            raise ValueError(
                f"{self.name:.30} has {len(classes)} labels, such as {cells[0]!r:.30}, and the lab "
                f"takes {MOST_CLASSES}: untick that column"
            )
        return list(map(classes.index, keys)), [cells[keys.index(key)] for key in classes]


def _standardised(column: list[Any]) -> list[float]:
    mean = fsum(column) / len(column)
    spread = hypot(*(number - mean for number in column)) / sqrt(len(column))
    scaled = {number: round((number - mean) / (spread or 1), 4) for number in set(column)}
    return [scaled[number] for number in column] if len(scaled) > 1 else [0.0] * len(column)
