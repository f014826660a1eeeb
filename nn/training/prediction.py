"""What `Module.predict` does."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from typing import Any

from autograd_core import number_of

from ..compiled.recording import CompileError
from ..data import Table, is_list
from ..module import Module, mode
from .engines import eager_seconds, try_compiled
from .objective import Objective
from .purity import is_pure

_WORTH_ARRAYS, _SHARE_ON_ARRAYS = 0.25, 0.05  # seconds of eager work, and what is left of them


def predict(model: Module, X: Any, engine: str) -> list[Any]:
    """The outputs for each row of `X` as floats, shaped like `model(row)`."""
    objective, inputs = Objective(model), Table(X, "X", model.input_names)

    def compiled() -> list[Any] | None:
        from .compiled_engine import predict_compiled

        return predict_compiled(objective, inputs)

    @cache
    def seconds() -> float:
        return len(inputs) * eager_seconds(objective, inputs[0]) / 2 if len(inputs) > 8 else 0.0

    is_built_in = objective.has_built_in_model()
    with mode(model, training=False):
        # The quick ways give up on a bad number, and the eager one then names it.
        share = _SHARE_ON_ARRAYS if is_built_in else 1.0
        outputs = try_compiled(engine, lambda: is_pure(model), seconds, compiled, share)
        if not outputs and engine == "auto" and is_built_in and seconds() > _WORTH_ARRAYS:
            with suppress(CompileError, ImportError):
                from .arrays import predict_on_arrays

                outputs = predict_on_arrays(model, inputs)
        return outputs or [_numbers(objective.output(row)) for row in inputs]


def _numbers(output: Any) -> Any:
    return list(map(_numbers, output)) if is_list(output) else number_of(output)
