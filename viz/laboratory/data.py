"""The lab's data: a built-in set with any points placed by hand, or the user's own table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from nn import datasets

from .column import MOST_CLASSES, plain_number
from .table import MOST_ROWS, OwnTable

SETS = ("circles", "quadrants", "blobs", "spirals", "moons", "plane", "hills", "curve")


class Data(NamedTuple):
    X: list[list[float]]
    y: list[Any]
    names: list[str]  # of the columns of X
    classes: list[str]  # none for regression
    source: str  # Python that makes X and y
    target: str = "y"
    note: str = ""


def setting(state: Mapping[str, str], name: str, low: float, high: float) -> Any:
    """Read a number from the page's state. It is whole if the bounds are."""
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
        return _from_table(OwnTable(state))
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
    points = [list(map(plain_number, part.split(","))) for part in text.split(";") if part]
    if len(points) > MOST_ROWS or not all(
        len(point) == 3 and None not in point and point[2] in range(MOST_CLASSES)
        for point in points
    ):
        raise ValueError("the points in the address are damaged")
    return points


def _from_table(table: OwnTable) -> Data:
    target, inputs, rows = table.chosen()
    features = [feature for column in inputs for feature in column.as_inputs(rows)]
    names, columns = zip(*features, strict=True)
    X, (y, classes) = list(map(list, zip(*columns, strict=True))), target.as_target(rows)
    source = f"X = {X}  # your columns, standardised\ny = {y}"
    note = f"The axes are in standard deviations. {table.left_out()}"
    return Data(X, y, list(names), classes, source, target.name, note.strip())
