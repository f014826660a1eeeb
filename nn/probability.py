"""Softmax, and the ops behind the cross-entropy losses.

σ(37) is already exactly 1 in floats, so ln(1 − σ(z)) would fail just where a net is most wrong.
The two `…_of_logits` ops work from z instead, and their slope is the familiar p − y.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

from autograd_core import Value, exp, log, maximum, relu, sigmoid, softplus
from autograd_core.op import Op
from autograd_core.value import Operand, apply, make_node


def softmax(logits: Iterable[Operand]) -> list[Value]:
    """Probabilities eᶻⁱ / Σ eᶻʲ, one node for each.

    >>> [p.data for p in softmax([1000, 0])]
    [1.0, 0.0]
    """
    logits = list(logits)
    if not logits:
        raise ValueError("softmax needs at least one logit")
    first = apply(softmax_entry, (0.0, *logits))
    if type(first) is not Value:  # symbols or a recording, which have no numbers to share
        return [apply(softmax_entry, (float(i), *logits)) for i in range(len(logits))]
    numbers = first.numbers[1:]
    return [
        make_node(softmax_entry, probability, first._a, (float(i), *numbers))
        for i, probability in enumerate(_shares(numbers))
    ]


def _shifted(logits: Sequence[Any]) -> list[Any]:
    peak = reduce(maximum, logits)  # a common shift cancels, and keeps exp from overflowing
    return [z - peak for z in logits]


def _shares(logits: Sequence[Any]) -> list[Any]:
    sizes = [exp(z) for z in _shifted(logits)]
    whole = sum(sizes[1:], sizes[0])
    return [size / whole for size in sizes]


def _probabilities(logits: Sequence[Any]) -> list[Any]:
    return softmax(logits) if any(isinstance(z, Value) for z in logits) else _shares(logits)


def _softmax_partials(out: Any, terms: Sequence[Any]) -> list[Any]:
    index, *logits = terms
    row = enumerate(_probabilities(logits))
    return [0.0, *(out * (1 - out) if j == index else -out * p for j, p in row)]


def _surprises(logits: Sequence[Any]) -> list[Any]:
    """−ln p for each class."""
    shifted = _shifted(logits)
    sizes = [exp(z) for z in shifted]
    normaliser = log(sum(sizes[1:], sizes[0]))
    return [normaliser - z for z in shifted]


def _cross_entropy(terms: Sequence[Any]) -> Any:
    count = len(terms) // 2  # the terms are the logits, then as many targets
    return sum(y * s for y, s in zip(terms[count:], _surprises(terms[:count]), strict=True))


def _cross_entropy_partials(out: Any, terms: Sequence[Any]) -> list[Any]:
    count = len(terms) // 2
    logits, targets = terms[:count], terms[count:]
    errors = [p - y for p, y in zip(_probabilities(logits), targets, strict=True)]
    return errors + _surprises(logits)


# fmt: off
softmax_entry = Op("softmax", lambda terms: _shares(terms[1:])[int(terms[0])],
                   all_partials=_softmax_partials)
cross_entropy_of_logits = Op("cross_entropy", _cross_entropy,
                             all_partials=_cross_entropy_partials, symbol="CE", skips=softmax_entry)
bce_of_logits = Op("bce", lambda z, y: relu(z) - y * z + softplus(-abs(z)),
                   lambda out, z, y: sigmoid(z) - y, lambda out, z, y: -z, symbol="BCE",
                   skips=sigmoid)
surprise = Op("surprise", lambda p, y: -y * math.log(p) if y else 0.0,  # 0 ln 0 is 0
              lambda out, p, y: -y / p if y or p else 0.0, lambda out, p, y: -log(p),
              domain="a probability above 0 for an outcome that happens")

# Tests as ops, so that a compiled loss makes them too.
equals = Op("equals", lambda a, b: 1.0 if a == b else 0.0,
            lambda out, a, b: 0.0, lambda out, a, b: 0.0)
at_most = Op("at_most", lambda a, b: 0.0 if a <= b else math.nan,
             lambda out, a, b: 0.0, lambda out, a, b: 0.0)
# fmt: on
