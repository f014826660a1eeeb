"""Losses and penalties. Each takes Values or plain numbers, and returns one Value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from typing import Any, TypeVar

from autograd_core import Operand, StandIn, Value, group, number_of, to_float, total

from .probability import (
    at_most,
    bce_of_logits,
    cross_entropy_of_logits,
    equals,
    log_odds,
    made_by,
    softmax_entry,
    surprise_at,
)

Function = TypeVar("Function", bound=Callable[..., Value])
_LABELS = "labels are 0 and 1, so turn -1 and +1 into those with (y + 1) / 2"
_SIGMOID = 'give the model output="sigmoid"'
_SOFTMAX = 'give the model output="softmax", or call softmax() on the logits'


def _shown_as(name: str) -> Callable[[Function], Function]:
    """In a picture, the nodes of one call make one box with this name."""

    def decorate(loss: Any) -> Any:
        @wraps(loss)
        def grouped(*arguments: Any, **named: Any) -> Any:
            # A generator would run the model in here, and make it a part of the loss.
            given = [list(a) if isinstance(a, Iterator) else a for a in arguments]
            with group(name):
                return loss(*given, **named)

        return grouped

    return decorate


@_shown_as("MSE")
def mse(predictions: Any, targets: Any) -> Value:
    """Mean squared error: the mean of (ŷ − y)² over all entries."""
    return _mean(
        [(prediction - target) ** 2 for prediction, target in _pairs(predictions, targets)]
    )


@_shown_as("½ squared error")
def half_squared_error(predictions: Any, targets: Any) -> Value:
    """½ Σ (ŷ − y)² over all entries, as in textbooks: the ½ cancels, and the slope is ŷ − y."""
    return 0.5 * _sum([(p - target) ** 2 for p, target in _pairs(predictions, targets)])


@_shown_as("cross-entropy")
def binary_cross_entropy(probabilities: Any, targets: Any) -> Value:
    """The mean of −[y ln p + (1 − y) ln(1 − p)] over all entries."""
    terms = []
    for p, y in _pairs(probabilities, targets):
        require_probability(y, "a target", _LABELS)
        if isinstance(p, StandIn) and (z := log_odds(p)) is not None:
            terms.append(bce_of_logits(z, y))
        else:
            require_probability(p, "a prediction", _SIGMOID)
            terms.append(_surprises([p, 1 - p], [y, 1 - y]))
    return _mean(terms)


@_shown_as("cross-entropy")
def cross_entropy(probabilities: Iterable[Operand], target: Any) -> Value:
    """−Σ y ln p for one sample. `target` is a class index or a distribution."""
    predicted = _entries(probabilities)
    if predicted is None or len(predicted) < 2 or _entries(predicted[0]) is not None:
        raise ValueError(
            "cross_entropy takes one sample's probabilities, one for each of two or more classes; "
            'for a single probability use binary_cross_entropy ("bce")'
        )
    wanted = target_distribution(target, len(predicted))
    if logits := _logits_of_whole_softmax(predicted):
        return _as_value(cross_entropy_of_logits(*logits, *wanted))
    _require_distribution(predicted, "the predictions", _SOFTMAX)
    return _surprises(predicted, wanted)


@_shown_as("KL divergence")
def kl_divergence(observed: Iterable[Operand], model: Iterable[Operand]) -> Value:
    """KL(p ‖ q) = Σ p ln(p/q): the cross-entropy, less the least that it could be."""
    observed = list(observed)
    return cross_entropy(model, observed) - cross_entropy(observed, observed)


@_shown_as("L1 penalty")
def l1_penalty(parameters: Iterable[Value]) -> Value:
    """Σ |θ|."""
    return total(abs(parameter) for parameter in parameters)


@_shown_as("L2 penalty")
def l2_penalty(parameters: Iterable[Value]) -> Value:
    """Σ θ²."""
    return total(parameter**2 for parameter in parameters)


def target_distribution(target: Any, classes: int) -> list[Any]:
    """A class index or a distribution, checked, as one probability for each class."""
    given = _entries(target)
    if given is not None and len(given) != 1:
        if len(given) != classes:
            raise ValueError(f"got {classes} probabilities for a target of {len(given)} classes")
        _require_distribution(given, "a target's entries", "give a class index or a distribution")
        return given
    return one_hot(target if given is None else given[0], classes)


def one_hot(index: Operand, classes: int) -> list[Any]:
    """1 at `index` and 0 elsewhere. Before a linear Layer, it looks up an embedding."""
    entries = [equals(index, float(candidate)) for candidate in range(classes)]
    if not _ordered(1.0, sum(entries)):
        raise ValueError(
            f"the class index {number_of(index):g} is not one of 0 to {classes - 1}: "
            "number the classes from 0, and have a neuron for each"
        )
    return entries


def require_probability(number: Operand, what: str, remedy: str = _LABELS) -> None:
    if not (_ordered(0.0, number) and _ordered(number, 1.0)):
        raise ValueError(f"{what} is {number_of(number):g}, but must lie in 0 to 1: {remedy}")


def _require_distribution(numbers: Sequence[Any], what: str, remedy: str) -> None:
    if not (all(_ordered(0.0, p) for p in numbers) and _ordered(abs(sum(numbers) - 1), 1e-6)):
        shown = ", ".join(f"{number_of(p):.6g}" for p in numbers[:6]) + ", ..." * (len(numbers) > 6)
        raise ValueError(f"{what} ({shown}) are not probabilities that add up to 1: {remedy}")


def _ordered(low: Operand, high: Operand) -> bool:
    if not isinstance(low, StandIn) and not isinstance(high, StandIn):
        return number_of(low) <= number_of(high)
    at_most(low, high)  # recorded, so that a compiled run makes the test on each row
    return True


def _logits_of_whole_softmax(probabilities: Sequence[Operand]) -> list[Any]:
    """The logits, if these are all the entries of one softmax that is being recorded, in order."""
    shared = None
    for position, p in enumerate(probabilities):
        if not isinstance(p, StandIn) or not (made := made_by(p, softmax_entry)):
            return []
        index, *logits = made
        these = [id(z) if isinstance(z, Value) else (z,) for z in logits]
        if index != position or these != (shared or these) or len(these) != len(probabilities):
            return []
        shared = these
    return logits


def _surprises(probabilities: Sequence[Operand], weights: Sequence[Operand]) -> Value:
    """−Σ y ln p, without the terms whose y is the constant 0."""
    pairs = zip(probabilities, weights, strict=True)
    return _sum([surprise_at(p, y) for p, y in pairs if isinstance(y, Value) or y])


def _entries(thing: Any) -> list[Any] | None:
    """The items of a list, an array or a data frame, or None for a single number."""
    if isinstance(thing, Value | float | int | str) or getattr(thing, "shape", None) == ():
        return None
    if hasattr(thing, "to_numpy"):  # iterating over a data frame gives its column names
        thing = thing.to_numpy()
    return list(thing) if isinstance(thing, Iterable) else None


def _pairs(predictions: Any, targets: Any) -> Iterator[tuple[Any, Any]]:
    """Each prediction with its target, however deeply they are nested."""
    ours, theirs = _entries(predictions), _entries(targets)
    if ours is None and theirs is None:
        yield _operand(predictions), _operand(targets)
        return
    ours, theirs = [predictions] if ours is None else ours, [targets] if theirs is None else theirs
    if len(ours) != len(theirs) or not ours:
        raise ValueError(f"got {len(ours)} predictions for {len(theirs)} targets")
    for prediction, target in zip(ours, theirs, strict=True):
        if isinstance(prediction, Value) and isinstance(target, float | int):
            yield prediction, target
        else:
            yield from _pairs(prediction, target)


def _operand(number: Any) -> Operand:
    return number if isinstance(number, Value) else to_float(number)


def _as_value(result: Operand) -> Value:
    return result if isinstance(result, Value) else Value(result)


def _sum(terms: list[Operand]) -> Value:
    return _as_value(terms[0]) if len(terms) == 1 else total(terms)


def _mean(terms: list[Operand]) -> Value:
    return _sum(terms) if len(terms) == 1 else _sum(terms) / len(terms)
