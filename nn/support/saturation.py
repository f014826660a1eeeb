"""These keep the cross-entropy losses exact where a probability has rounded to 0 or 1.

σ(37) is already exactly 1 in floats, so ln(1 − σ(z)) would fail just where a net is most wrong.
Where p comes from a sigmoid or a softmax, −ln p is therefore worked out from the logits.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from operator import attrgetter
from typing import Any, TypeVar, cast

from autograd_core import (
    Array,
    Op,
    StandIn,
    Value,
    exp,
    log,
    make_node,
    minimum,
    number_of,
    operands_as_seen,
    ops,
    softplus,
)

from .logits import bce_of_logits, cross_entropy_of_logits, log_odds, logits_behind
from .loss_inputs import mean, rows_of

Formula = TypeVar("Formula", bound=Callable[..., Any])


def exact_at_saturation(formula: Formula) -> Formula:
    """Make −y ln p one node, whose value and whose gradients at p and at the logits stay exact."""

    @wraps(formula)
    def exact(p: Any, y: Any) -> Any:
        if not isinstance(y, Value) and not y:
            return 0.0
        is_eager = isinstance(p, Value) and not any(isinstance(x, StandIn) for x in (p, y))
        has_its_digits = is_eager and p.data > (1e-6 if p.operation is ops.sub else 1e-300)
        z = log_odds(p, attrgetter("numbers")) if has_its_digits else log_odds(p)
        if z is None:
            return plain(p, y)
        if has_its_digits:
            weight = number_of(y)
            return make_node(plain, weight * softplus(-z), [p, y], [p.data, weight])
        from_logits = y * softplus(-z)
        if isinstance(from_logits, StandIn):
            return from_logits
        # Rounding has eaten p, so the gradient goes straight to the logits. The term that is added
        # is 0. It gives p its own slope, and takes back through a copy whatever p passes on.
        slope = -y * (1 + exp(minimum(-z, 690.0)))
        return saturated(p, y, from_logits + slope * (p - _copy_of(p)))

    # fmt: off
    plain = Op("surprise", "−y ln p", formula,
               lambda out, p, y: -y / p if y or p else 0.0,
               lambda out, p, y: -log(p),
               domain="a probability above 0 for an outcome that happens",
               written_as=lambda call, p, y: -log(p) if y == 1 else -y * log(p),
               rebuild=exact)
    saturated = Op("saturated_surprise", "−y ln p, as its last operand has it from the logits",
                   lambda terms: terms[2],
                   all_partials=lambda out, terms: (0.0, 0.0, 1.0),
                   written_as=lambda call, p, y, from_logits: from_logits,
                   rebuild=lambda p, y, from_logits: exact(p, y))
    # fmt: on
    return cast(Formula, exact)


def _copy_of(p: Any) -> Any:
    operands = operands_as_seen(p)
    if p.operation is ops.sub:
        operands[1] = _copy_of(operands[1])
    return make_node(p.operation, p.data, operands, p.numbers)


def fused_with_sigmoid(formula: Formula) -> Formula:
    """While a model is being compiled, take this loss and the sigmoid before it as one op."""

    @wraps(formula)
    def fused(P: Array, Y: Array) -> Any:
        logits = [log_odds(p) if isinstance(p, StandIn) else None for p in P.entries]
        if any(z is None for z in logits):
            return formula(P, Y)
        return mean(list(map(bce_of_logits, logits, Y.entries)))

    return cast(Formula, fused)


def fused_with_softmax(formula: Formula) -> Formula:
    """While a model is being compiled, take this loss and the softmax before it as one op."""

    @wraps(formula)
    def fused(P: Array, Y: Array) -> Any:
        logits = [logits_behind(p) if isinstance(p[0], StandIn) else [] for p in rows_of(P)]
        if not all(logits):
            return formula(P, Y)
        rows = zip(logits, rows_of(Y), strict=True)
        return mean([cross_entropy_of_logits(*z, *y) for z, y in rows])

    return cast(Formula, fused)
