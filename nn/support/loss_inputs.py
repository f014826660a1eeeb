"""A loss's predictions and targets are checked here, and read as two Arrays of the same shape."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import nan
from typing import Any

from autograd_core import (
    Array,
    Op,
    Operand,
    StandIn,
    Value,
    array_ops,
    as_entry,
    as_operand,
    number_of,
    ops,
    shapes,
    to_float,
    total,
)

from ..data import as_row, is_list
from .logits import is_made_by, logits_behind, softmax_entry

TO_BINARY = "labels are 0 and 1, so turn -1 and +1 into those with (y + 1) / 2"
_SIGMOID = 'give the model output="sigmoid"'
_SOFTMAX = 'give the model output="softmax", or call softmax() on the logits'

# A test is an op, so that a compiled loss makes it too.
at_most = Op(
    "at_most",
    "Fails unless a ≤ b",
    lambda a, b: 0.0 if a <= b else nan,
    lambda out, a, b: 0.0,
    lambda out, a, b: 0.0,
)


# The formulas use these, which leave out nodes that would only clutter a picture.


def minus(a: Any, b: Operand) -> Any:
    return a - b if isinstance(b, Value) or b else a


def add_up(terms: list[Any]) -> Value:
    kept = [term for term in terms if isinstance(term, Value) or term] or [0.0]
    if len(kept) > 1:
        return total(kept)
    return kept[0] if isinstance(kept[0], Value) else Value(kept[0])


def mean(terms: list[Any]) -> Value:
    return add_up(terms) / len(terms) if len(terms) > 1 else add_up(terms)


def pairs(predictions: Array, targets: Array) -> Iterator[tuple[Any, Any]]:
    return zip(predictions.entries, targets.entries, strict=True)


def row_pairs(predictions: Array, targets: Array) -> Iterator[Iterator[tuple[Any, Any]]]:
    return map(zip, rows_of(predictions), rows_of(targets))


def rows_of(array: Array) -> list[list[Any]]:
    return array.rows() if array.ndim == 2 else [array.entries]


# Each loss has one of the next three read its arguments.


def read_numbers(predictions: Any, targets: Any) -> tuple[Array, Array]:
    """Pair each prediction with one target. Nothing is broadcast, but a column meets a vector."""
    if not isinstance(predictions, Array) and not isinstance(targets, Array):
        ours: list[Any] = []
        theirs: list[Any] = []
        _pair_up(predictions, targets, ours, theirs)
        return Array.of((len(ours),), ours), Array.of((len(ours),), theirs, "y")
    P, Y = _as_array(predictions), _as_array(targets, "y")
    if [size for size in P.shape if size > 1] != [size for size in Y.shape if size > 1]:
        raise shapes.mismatch("a loss", P, Y, "each prediction needs one target")
    if Y.values() or Y.shape == P.shape:
        return P, Y.reshape(P.shape)
    return P, Array.of(P.shape, Y.entries, Y.label)


def read_probabilities(probabilities: Any, targets: Any) -> tuple[Array, Array]:
    P, Y = read_numbers(probabilities, targets)
    for p, y in pairs(P, Y):
        require_probability(y, "a target")
        if not is_made_by(p, ops.sigmoid):
            require_probability(p, "a prediction", _SIGMOID)
        elif is_made_by(p.operands[0], ops.sigmoid):
            raise _squashed_twice("sigmoid")
    return P, Y


def read_distributions(probabilities: Any, target: Any) -> tuple[Array, Array]:
    """Read one row of probabilities or a batch, and spell each class index out as a row."""
    P = _as_array(probabilities)
    rows, classes = rows_of(P), P.shape[-1]
    if classes < 2:
        raise ValueError(
            "cross_entropy takes a probability for each of two or more classes; "
            'for a single probability use binary_cross_entropy ("bce")'
        )
    Y = _as_array(target, "y")
    if Y.shape == P.shape:
        for row in rows_of(Y):
            target_distribution(row, classes)
    elif Y.size == len(Y) == len(rows):
        indexes = Y.entries
        if isinstance(target, Array):  # its entries only name classes, and need no nodes
            indexes = [k if isinstance(k, StandIn) else number_of(k) for k in indexes]
        Y = Array.of(P.shape, [y for k in indexes for y in one_hot(k, classes)], Y.label)
    else:
        P.label = P.label if isinstance(probabilities, Array) else "the probabilities"
        raise shapes.mismatch(
            "cross_entropy", P, Y, "give a class index or a distribution for each row"
        )
    for row in rows:
        if not (isinstance(row[0], StandIn) and logits_behind(row)):  # a softmax needs no test
            _require_distribution(row, "the predictions", _SOFTMAX)
        if is_made_by(row[0], softmax_entry) and logits_behind(row[0].operands[1:]):
            raise _squashed_twice("softmax")
    return P, Y


def _squashed_twice(name: str) -> ValueError:
    return ValueError(
        f"the predictions are a {name} of a {name}, which can never come near certainty, so the "
        f'loss would stall: apply it once. A model with output="{name}" already does'
    )


def target_distribution(target: Any, classes: int) -> list[Any]:
    """Return a class index or a distribution, checked, as one probability for each class."""
    row = as_row(target)
    if len(row) == 1:
        return one_hot(row[0], classes)
    if len(row) != classes:
        raise ValueError(f"got {classes} probabilities for a target of {len(row)} classes")
    _require_distribution(row, "a target's entries", "give a class index or a distribution")
    return row


def one_hot(index: Operand, classes: int) -> list[Any]:
    """Return 1 at `index` and 0 elsewhere. Before a linear Layer, it looks up an embedding."""
    if type(index) is float and index in range(classes):
        return [float(candidate == index) for candidate in range(classes)]
    entries = [array_ops.equals(index, float(candidate)) for candidate in range(classes)]
    if not _ordered(1.0, sum(entries)):
        raise ValueError(
            f"the class index {number_of(index):g} is not one of 0 to {classes - 1}: "
            "number the classes from 0, and have a neuron for each"
        )
    return entries


def require_probability(number: Operand, what: str, remedy: str = TO_BINARY) -> None:
    if not (_ordered(0.0, number) and _ordered(number, 1.0)):
        raise ValueError(f"{what} is {number_of(number):g}, but must lie in 0 to 1: {remedy}")


def _require_distribution(numbers: Sequence[Any], what: str, remedy: str) -> None:
    numbers = [p.data if type(p) is Value else p for p in numbers]  # the test needs no nodes
    if not (all(_ordered(0.0, p) for p in numbers) and _ordered(abs(sum(numbers) - 1), 1e-6)):
        shown = ", ".join(f"{number_of(p):.6g}" for p in numbers[:6])
        shown += ", ..." if len(numbers) > 6 else ""
        raise ValueError(f"{what} ({shown}) are not probabilities that add up to 1: {remedy}")


def _ordered(low: Operand, high: Operand) -> bool:
    if not isinstance(low, StandIn) and not isinstance(high, StandIn):
        return number_of(low) <= number_of(high)
    at_most(low, high)  # recorded, so that a compiled run makes the test on each row
    return True


def as_list(thing: Any) -> Any:
    """Run a generator now. Inside a loss's group, the model would become a part of the loss."""
    return list(thing) if isinstance(thing, Iterator) else thing


def _as_array(thing: Any, label: str = "") -> Array:
    if isinstance(thing, Array):
        return thing
    array: Array = as_operand(thing if is_list(thing) else [thing])
    array.label = label
    return array


def _pair_up(predictions: Any, targets: Any, ours: list[Any], theirs: list[Any]) -> None:
    """Add each prediction and its target to these lists, however deeply they are nested."""
    predictions, targets = _items(predictions), _items(targets)
    if len(predictions) != len(targets) or not predictions:
        raise ValueError(f"got {len(predictions)} predictions for {len(targets)} targets")
    for prediction, target in zip(predictions, targets, strict=True):
        if type(prediction) is Value and type(target) in (float, int):  # the usual case
            ours.append(prediction)
            theirs.append(to_float(target))
        elif is_list(prediction) or is_list(target):
            _pair_up(prediction, target, ours, theirs)
        else:
            ours.append(as_entry(prediction))
            theirs.append(as_entry(target))


def _items(thing: Any) -> list[Any]:
    """Iterating over a data frame would give its column names."""
    return as_row(thing.to_numpy() if hasattr(thing, "to_numpy") else thing)
