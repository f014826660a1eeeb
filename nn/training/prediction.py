"""What `Module.predict` does."""

from __future__ import annotations

from typing import Any

from autograd_core import number_of

from ..data import Table, is_list
from ..module import Module, mode
from .engines import eager_seconds, try_compiled
from .objective import Objective
from .purity import is_pure


def predict(model: Module, X: Any, engine: str) -> list[Any]:
    """The outputs for each row of `X` as floats, shaped like `model(row)`."""
    objective, inputs = Objective(model), Table(X, "X", model.input_names)

    def compiled() -> list[Any] | None:
        from .compiled_engine import predict_compiled

        return predict_compiled(objective, inputs)

    def seconds() -> float:
        return len(inputs) * eager_seconds(objective, inputs[0]) / 2 if len(inputs) > 8 else 0.0

    with mode(model, training=False):
        # A compiled run gives up on a bad number, and the eager one then names it.
        outputs = try_compiled(engine, lambda: is_pure(model), seconds, compiled)
        return outputs or [_numbers(objective.output(row)) for row in inputs]


Module._predict = predict


def _numbers(output: Any) -> Any:
    return list(map(_numbers, output)) if is_list(output) else number_of(output)
