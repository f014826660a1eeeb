"""Chooses between the eager and the compiled engine."""

from __future__ import annotations

import gc
import sys
import warnings
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import TypeVar

from autograd_core import NumericError

from .compiled.recording import CompileError
from .layers import as_row
from .module import mode
from .objective import Objective, graph_behind

Compiled = TypeVar("Compiled")

ENGINES = ("auto", "eager", "compiled")
_INSTALL = 'install the extra "fast", with pip install ".[fast]" in the gradwalk folder'
# In seconds of eager work. Loading the kernels takes a fraction of one, but the first compile ten.
_WORTH_LOADING, _WORTH_RECORDING, _WORTH_A_HINT = 1.5, 0.25, 20.0


def eager_seconds(objective: Objective, x: list[float]) -> float:
    """A rough time for one sample's forward and backward pass, from the size of its graph."""
    with mode(objective.model, training=False):
        try:
            outputs = as_row(objective.output(x))
        except NumericError:  # the run itself will report it, with its context
            return 0.0
    return 5e-6 + sum(1e-6 + 1e-7 * len(node.numbers) for node in graph_behind(outputs) if node.op)


def try_compiled(
    engine: str, objective: Objective, seconds: Callable[[], float], build: Callable[[], Compiled]
) -> Compiled | None:
    """`build()` if the work should be compiled, or None if it should run eagerly."""
    if engine not in ENGINES:
        raise ValueError(f"unknown engine {engine!r}: choose from {', '.join(ENGINES)}")
    if engine == "compiled":
        if not find_spec("numba"):
            raise ImportError(f'engine="compiled" needs Numba: {_INSTALL}')
        return _with_collector_paused(build)
    if engine == "eager" or not objective.is_pure():
        return None
    work = seconds()
    if work < (_WORTH_RECORDING if "nn.compiled.kernels" in sys.modules else _WORTH_LOADING):
        return None
    if not find_spec("numba"):
        if work > _WORTH_A_HINT:
            _hint()
        return None
    try:
        return _with_collector_paused(build)
    except CompileError:
        return None


def _with_collector_paused(build: Callable[[], Compiled]) -> Compiled:
    """Loading Numba and recording make many objects and no garbage, so sweeping wastes time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return build()
    finally:
        if was_enabled:
            gc.enable()


@cache
def _hint() -> None:
    warnings.warn(f"This long run would be much faster with Numba: {_INSTALL}.", stacklevel=1)
