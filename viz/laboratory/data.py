"""The lab's data: a built-in set with any points placed by hand, or the user's own table."""

from __future__ import annotations

from collections.abc import Mapping
from math import isfinite
from statistics import fmean, pstdev
from typing import Any, NamedTuple

from nn import datasets

from ..formats.spreadsheet import decoded, is_workbook, lines_of

SETS = ("circles", "quadrants", "blobs", "spirals", "moons", "plane", "hills", "curve")
MOST_ROWS, MOST_COLUMNS, MOST_CLASSES = 5000, 13, 8


class Data(NamedTuple):
    X: list[list[float]]
    y: list[Any]
    names: list[str]  # of the columns of X
    classes: list[str]  # none for regression
    source: str  # Python that makes X and y
    target: str = "y"


def setting(state: Mapping[str, str], name: str, low: float, high: float) -> Any:
    """A number from the page's state. It is whole if the bounds are."""
    kind = "whole number" if isinstance(high, int) else "number"
    try:
        if low <= (number := type(high)(str(state[name]))) <= high:
            return number
    except ValueError:
        pass
    raise ValueError(f"{name} must be a {kind} from {low:g} to {high:g}, not {state[name]!r:.30}")


def data_for(state: Mapping[str, str]) -> Data:
    if (name := state["data"]) == "csv":
        return _from_table(state["csv"])
    if name != "points" and name not in SETS:
        raise ValueError(f"there is no data set {name!r:.30}: choose from {', '.join(SETS)}")
    X, y, source = [], [], "X, y = [], []"
    if name in SETS:
        options = {
            "count": 60 if name == "curve" else 400,
            "noise": setting(state, "noise", 0, 1.0),
        }
        if name in ("blobs", "spirals"):
            options["classes"] = setting(state, "classes", 2, MOST_CLASSES)
        options["seed"] = setting(state, "seed", 0, 10**9)
        X, y = getattr(datasets, name)(**options)
        source = f"X, y = datasets.{name}({', '.join(f'{k}={v}' for k, v in options.items())})"
    if name in ("plane", "hills", "curve"):
        return Data(X, y, ["x₁", "x₂"][: len(X[0])], [], source)
    if placed := _points(state["points"]):
        more = [[a, b] for a, b, _ in placed], [int(label) for *_, label in placed]
        X, y, source = X + more[0], y + more[1], f"{source}\nX += {more[0]}\ny += {more[1]}"
    if not X:
        raise ValueError("there are no points")
    return Data(X, y, ["x₁", "x₂"], [f"class {i}" for i in range(max(2, max(y) + 1))], source)


def _points(text: str) -> list[list[float]]:
    points = [list(map(_number, part.split(","))) for part in text.split(";") if part]
    if len(points) > MOST_ROWS or not all(
        len(point) == 3 and None not in point and point[2] in range(MOST_CLASSES)
        for point in points
    ):
        raise ValueError("the points in the address are damaged")
    return [[n or 0.0 for n in point] for point in points]


def _number(cell: str) -> float | None:
    try:
        number = float(cell.replace("−", "-").replace("_", "?"))
    except ValueError:
        return None
    return number if isfinite(number) else None


def checked_table(content: bytes) -> str:
    """A file's text, if the lab can train on it."""
    if is_workbook(content):
        raise ValueError("this is a workbook: save it as CSV")
    _from_table(text := decoded(content))
    return text


def _from_table(text: str) -> Data:
    """The last column is the target. The others are numbers, and are standardised."""
    text = text.lstrip("\ufeff").strip("\r\n")
    delimiter = next((sign for sign in "\t;" if sign in text.partition("\n")[0]), ",")
    rows = lines_of(text, delimiter)
    first = next(iter(rows.values()), [])
    if not 1 < len(first) <= MOST_COLUMNS or not 2 < len(rows) <= MOST_ROWS + 1:
        raise ValueError(
            f"a CSV needs 1 to {MOST_COLUMNS - 1} columns of numbers and then the target, and 3 to "
            f"{MOST_ROWS:,} rows. This one has {len(first)} columns and {len(rows):,} rows"
        )

    def read(cell: str) -> float | None:
        return _number(cell if delimiter == "," else cell.replace(",", "."))

    names = [f"column {i}" for i in range(1, len(first) + 1)]
    if all(read(cell) is None for cell in first[:-1]):
        names = rows.pop(next(iter(rows)))
    if "" in names or names[0].lower() in ("id", "index"):
        raise ValueError("the CSV has a column of row numbers, or one with no name: remove it")
    for line, row in rows.items():
        if len(row) != len(names) or row[-1].lower() in ("", "na", "nan", "n/a"):
            raise ValueError(f"line {line} of the CSV does not have all {len(names)} entries")
        for name, cell in zip(names[:-1], row, strict=False):
            if read(cell) is None:
                raise ValueError(
                    f"line {line} of the CSV has {cell!r:.30} for {name:.30}, not a number"
                )
    *columns, targets = zip(*rows.values(), strict=True)
    X = list(map(list, zip(*(_standardised(list(map(read, c))) for c in columns), strict=True)))
    y, classes = _targets(list(targets), list(map(read, targets)))
    return Data(
        X, y, names[:-1], classes, f"X = {X}  # your columns, standardised\ny = {y}", names[-1]
    )


def _targets(cells: list[str], numbers: list[Any]) -> tuple[list[Any], list[str]]:
    if None not in numbers:
        if len(set(numbers)) > MOST_CLASSES or not all(n.is_integer() for n in numbers):
            return _standardised(numbers), []
        cells = [f"{n:.0f}" for n in numbers]
    spellings = {cell.casefold(): cell for cell in reversed(cells)}
    if not 1 < len(keys := sorted(spellings)) <= MOST_CLASSES:
        raise ValueError(
            f"the last column must be numbers, or 2 to {MOST_CLASSES} labels. It has {len(keys)}, "
            f"such as {cells[numbers.index(None) if None in numbers else 0]!r:.30}"
        )
    return [keys.index(cell.casefold()) for cell in cells], [spellings[key] for key in keys]


def _standardised(column: list[Any]) -> list[float]:
    mean, spread = fmean(column), pstdev(column) or 1
    return [round((number - mean) / spread, 4) for number in column]
