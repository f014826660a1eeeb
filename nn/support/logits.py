"""These are the ops of a softmax, and the ways back from a probability to its logits."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from operator import is_, mul
from typing import Any, TypeGuard

from autograd_core import (
    ArrayOp,
    ArrayRule,
    Op,
    Operand,
    StandIn,
    Value,
    exp,
    log,
    make_node,
    maximum,
    number_of,
    operands_as_seen,
    ops,
    relu,
    sigmoid,
    softplus,
    to_float,
)
from autograd_core.naming import subscript


def softmax_nodes(logits: Sequence[Any]) -> list[Value]:
    """Make one node for each probability of a softmax."""
    if any(isinstance(z, StandIn) for z in logits):  # these have no numbers to share
        return [softmax_entry(float(i), *logits) for i in range(len(logits))]
    numbers = [to_float(number_of(z)) for z in logits]
    return [
        make_node(softmax_entry, probability, [float(i), *logits], [float(i), *numbers])
        for i, probability in enumerate(shares(numbers))
    ]


def log_odds(p: Operand, operands_of: Callable[[Value], Sequence[Any]] = operands_as_seen) -> Any:
    """Return the z with p = σ(z) if the graph behind `p` has it, and otherwise None.

    It is a node, or a plain number if `operands_of` gives plain numbers.
    """
    if is_made_by(p, ops.sigmoid):
        return operands_of(p)[0]
    if is_made_by(p, softmax_entry) and len(made := operands_of(p)) > 2:
        index, *others = made
        own = others.pop(int(index))
        first_of_others = [1.0] + [0.0] * (len(others) - 1)
        return own - others[0] - cross_entropy_of_logits(*others, *first_of_others)
    if is_made_by(p, ops.sub) and type(one := p.operands[0]) is float and one == 1:
        z = log_odds(operands_as_seen(p)[1], operands_of)
        return None if z is None else -z
    return None


def logits_behind(probabilities: Sequence[Any]) -> Sequence[Any]:
    """Return the logits if these are all the entries of one softmax, in order, or else none."""
    if not all(is_made_by(p, softmax_entry) for p in probabilities):
        return ()
    made = [p.operands for p in probabilities]
    logits = made[0][1:]
    is_whole = [index for index, *_ in made] == list(range(len(logits)))
    return logits if is_whole and all(all(map(is_, own[1:], logits)) for own in made) else ()


def is_made_by(p: Any, op: Op) -> TypeGuard[Value]:
    """Say whether `op` made `p`, and its `.data` has not been changed since."""
    if not isinstance(p, Value) or p.operation is not op:
        return False
    return isinstance(p, StandIn) or p.data == p.result


def _shifted(logits: Sequence[Any]) -> list[Any]:
    largest = reduce(peak, logits)  # a common shift cancels, and keeps exp from overflowing
    return [z - largest for z in logits]


def shares(logits: Sequence[Any]) -> list[Any]:
    """Return the softmax: the exp of each logit, over the sum of them all."""
    sizes = [exp(z) for z in _shifted(logits)]
    whole = sum(sizes[1:], sizes[0])
    return [size / whole for size in sizes]


def _probabilities(logits: Sequence[Any]) -> list[Any]:
    return softmax_nodes(logits) if any(isinstance(z, Value) for z in logits) else shares(logits)


def _softmax_partials(out: Any, terms: Sequence[Any]) -> list[Any]:
    index, *logits = terms
    row = enumerate(_probabilities(logits))
    return [0.0, *(out * (1 - out) if j == index else -out * p for j, p in row)]


def _log_sum_exp(logits: Sequence[Any]) -> Any:
    sizes = [exp(z) for z in logits]
    return log(sum(sizes[1:], sizes[0]))


def _cross_entropy(terms: Sequence[Any]) -> Any:
    count = len(terms) // 2  # the terms are the logits, then as many targets
    shifted, targets = _shifted(terms[:count]), terms[count:]
    return _log_sum_exp(shifted) * sum(targets) - sum(map(mul, targets, shifted))


def _cross_entropy_partials(out: Any, terms: Sequence[Any]) -> list[Any]:
    count = len(terms) // 2
    logits, targets = terms[:count], terms[count:]
    errors = [p - y for p, y in zip(_probabilities(logits), targets, strict=True)]
    normaliser = _log_sum_exp(shifted := _shifted(logits))
    return errors + [normaliser - z for z in shifted]  # a target's slope is its −ln p


def _cross_entropy_written(call: Any, *terms: Any) -> Any:
    count = len(terms) // 2
    return call("CE", call("softmax", *terms[:count]), call("", *terms[count:]))


def no_gradient(out: Any, *operands: Any) -> float:
    """This is the slope toward an operand that a compiled backward pass can leave out."""
    return 0.0


# fmt: off
peak = Op("peak", "The larger of two logits, as a shift that cancels", maximum.forward,
          no_gradient, no_gradient, symbol="max")

# Its operands are the entry's index, and then all the logits.
softmax_entry = Op("softmax", "softmax(z): an entry p is exp of its own z, over the sum of exp of "
                   "every z. Its slope is p · (1 − p) toward its own z, and −p · q toward the z of "
                   "another entry q.",
                   lambda terms: shares(terms[1:])[int(terms[0])],
                   all_partials=_softmax_partials,
                   written_as=lambda call, i, *z: call(f"softmax{subscript(int(i) + 1)}", *z))

# Whole losses from the logits. Their slope is the familiar p − y, which suits a compiled run.
cross_entropy_of_logits = Op("cross_entropy", "The cross-entropy of a softmax", _cross_entropy,
                             all_partials=_cross_entropy_partials,
                             written_as=_cross_entropy_written)
bce_of_logits = Op("bce", "The binary cross-entropy of a sigmoid",
                   lambda z, y: relu(z) - y * z + softplus(-abs(z)),
                   lambda out, z, y: sigmoid(z) - y,
                   lambda out, z, y: -z,
                   written_as=lambda call, z, y: call("BCE", sigmoid(z), y))
# fmt: on


def _softmax_rule(upstream: Any, out: Any, z: Any) -> Any:
    if z.ndim == 1:
        return out * (upstream - upstream @ out)
    return out * (upstream - (upstream * out).sum(axis=1, keepdims=True))


array_softmax = ArrayOp(
    "softmax",
    lambda z: softmax_nodes(z.entries) if z.ndim == 1 else list(map(softmax_nodes, z.rows())),
    ArrayRule(
        _softmax_rule,
        "Raising a logit raises its own probability, and lowers the others to keep their sum 1.",
    ),
    letter="p",
)
