"""What `Module.predict` does."""

from __future__ import annotations

from typing import Any

from autograd_core.value import number_of

from .data import Table, is_list
from .engines import eager_seconds, try_compiled
from .module import Module, mode
from .objective import Objective


def predict(model: Module, X: Any, engine: str) -> list[Any]:
    """The outputs for each row of `X` as floats, shaped like `model(row)`."""
    objective, inputs = Objective(model), Table(X, "X")

    def compiled() -> list[Any] | None:
        from .compiled.engine import predict_compiled

        return predict_compiled(objective, inputs)

    def seconds() -> float:
        return len(inputs) * eager_seconds(objective, inputs[0]) / 2 if len(inputs) > 8 else 0.0

    with mode(model, training=False):
        # A compiled run gives up on a bad number, and the eager one then names it.
        outputs = try_compiled(engine, objective, seconds, compiled)
        return outputs or [_numbers(objective.output(row)) for row in inputs]


def _numbers(output: Any) -> Any:
    return list(map(_numbers, output)) if is_list(output) else number_of(output)
