"""The lab's data: a built-in set with any points placed by hand, or the user's own table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from statistics import fmean, pstdev
from typing import Any, NamedTuple
from unicodedata import normalize

from nn import datasets

from ..formats.spreadsheet import decoded, has_decimal_commas, read_csv

SETS = ("circles", "quadrants", "blobs", "spirals", "moons", "plane", "hills", "curve")
MOST_ROWS, MOST_COLUMNS, MOST_CLASSES = 5000, 13, 8
_SWAPPED = str.maketrans(",.", ".,")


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


def choice(name: str, typed: str, options: Sequence[str]) -> str:
    if typed not in options:
        raise ValueError(f"there is no {name} {typed!r:.30}: choose from {', '.join(options)}")
    return typed


def data_for(state: Mapping[str, str]) -> Data:
    if (name := choice("data set", state["data"], [*SETS, "points", "csv"])) == "csv":
        return _from_table(state["csv"])
    X, y, source = [], [], "X, y = [], []"
    if name in SETS:
        options = {"count": 60 if name == "curve" else 400}
        options["noise"] = setting(state, "noise", 0, 1.0)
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


def _points(text: str) -> list[list[Any]]:
    points = [list(map(_number, part.split(","))) for part in text.split(";") if part]
    if len(points) > MOST_ROWS or not all(
        len(point) == 3 and None not in point and point[2] in range(MOST_CLASSES)
        for point in points
    ):
        raise ValueError("the points in the address are damaged")
    return points


def _number(cell: str) -> float | None:
    try:
        number = float(cell.replace("−", "-").replace("_", "?"))
    except ValueError:
        return None
    return number if abs(number) < 1e100 else None


def checked_table(content: bytes) -> str:
    """A file's text, if the lab can train on it."""
    _from_table(text := decoded(content, "the file"))
    return text


def _from_table(text: str) -> Data:
    """The last column is the target. The others are numbers, and are standardised."""
    rows = read_csv(text, "the CSV", MOST_ROWS)
    first = next(iter(rows.values()), [])
    if not 1 < len(first) <= MOST_COLUMNS or len(rows) < 3:
        raise ValueError(
            f"a CSV needs 1 to {MOST_COLUMNS - 1} columns of numbers and then the target, and 3 "
            f"rows or more. This one has {len(first)} columns and {len(rows):,} rows"
        )
    has_commas = has_decimal_commas(cell for row in rows.values() for cell in row)

    def read(cell: str) -> float | None:
        """Beside 0,25, a point may mark thousands, so 1.250 is not read."""
        return _number(cell.translate(_SWAPPED) if has_commas else cell)

    names = [f"column {i}" for i in range(1, len(first) + 1)]
    if all(read(cell) is None for cell in first[:-1]):
        names = rows.pop(min(rows))
    if "" in names or names[0].lower() in ("id", "index"):
        raise ValueError("the CSV has a column of row numbers, or one with no name: remove it")
    targets = [row[-1] for row in rows.values()]
    # Prices such as $1,250 must not pass for labels, and nor must a ? among numbers.
    is_numeric = any(read(cell) is not None for cell in targets) or (
        len(set(targets)) == len(targets) and any(map(str.isdigit, "".join(targets)))
    )
    for line, row in rows.items():
        for name, cell in zip(names, row if is_numeric else row[:-1], strict=False):
            if read(cell) is None:
                example = "1250,5" if has_commas else "1250.5"
                raise ValueError(
                    f"line {line} of the CSV has {cell!r:.30} for {name:.30}, which is not a plain "
                    f"number such as {example}"
                )
        if row[-1].lower() in ("", "?", "na", "nan", "n/a"):
            raise ValueError(f"line {line} of the CSV has no {names[-1]:.30}")
    *columns, numbers = ([*map(read, column)] for column in zip(*rows.values(), strict=True))
    X = list(map(list, zip(*map(_standardised, columns), strict=True)))
    y, classes = _from_numbers(numbers) if is_numeric else _from_labels(targets)
    source = f"X = {X}  # your columns, standardised\ny = {y}"
    return Data(X, y, names[:-1], classes, source, names[-1])


def _from_numbers(targets: list[Any]) -> tuple[list[Any], list[str]]:
    if len(set(targets)) > MOST_CLASSES or any(n % 1 for n in targets):
        return _standardised(targets), []
    return _from_labels([str(int(n)) for n in targets])


def _from_labels(targets: list[str]) -> tuple[list[Any], list[str]]:
    """Pear, pear and "pear." are one class, which is spelt as it first was."""
    keys = [" ".join(normalize("NFKC", cell).casefold().rstrip(".").split()) for cell in targets]
    if not 1 < len(classes := sorted(set(keys))) <= MOST_CLASSES:
        raise ValueError(
            f"the last column must be numbers, or 2 to {MOST_CLASSES} labels. It has "
            f"{len(classes)}, such as {targets[0]!r:.30}"
        )
    return list(map(classes.index, keys)), [targets[keys.index(key)] for key in classes]


def _standardised(column: list[Any]) -> list[float]:
    mean, spread = fmean(column), pstdev(column) or 1
    return [round((number - mean) / spread, 4) for number in column]
