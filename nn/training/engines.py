"""Chooses between the eager and the compiled engine."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import TypeVar

from autograd_core import NumericError, Value, topological_order, unswept

from ..data import as_row
from ..module import mode
from .objective import Objective

Compiled = TypeVar("Compiled")

ENGINES = ("auto", "eager", "compiled")
_INSTALL = 'install the extra "fast", with pip install ".[fast]" in the gradwalk folder'
# The seconds of eager work that pay for recording a model, for loading Numba and the cached
# kernels, and for compiling those in the first place.
_WORTH_RECORDING, _WORTH_LOADING, _WORTH_COMPILING, _WORTH_A_HINT = 0.25, 1.5, 10.0, 20.0


def eager_seconds(objective: Objective, x: list[float]) -> float:
    """A rough time for one sample's forward and backward pass, from the size of its graph."""
    with mode(objective.model, training=False):
        try:
            outputs = [out for out in as_row(objective.output(x)) if isinstance(out, Value)]
        except NumericError:  # the run itself will report it, with its context
            return 0.0
    graph = topological_order(*outputs)
    return 1e-5 + sum(2e-6 + 2e-7 * len(node.numbers) for node in graph if node.op)


def try_compiled(
    engine: str,
    is_pure: Callable[[], bool],
    seconds: Callable[[], float],
    build: Callable[[], Compiled],
    share: float = 1.0,
) -> Compiled | None:
    """`build()` if the work should be compiled, or None if it should not.

    With None, the caller would take this `share` of the eager engine's `seconds`.
    """
    if engine not in ENGINES:
        raise ValueError(f"unknown engine {engine!r}: choose from {', '.join(ENGINES)}")
    if engine == "compiled":
        return _built(build, may_compile=True)
    if engine == "eager" or not is_pure():
        return None
    work = seconds()
    if work < (_WORTH_RECORDING if "nn.compiled.kernels" in sys.modules else _WORTH_LOADING):
        return None
    try:
        return _built(build, may_compile=share * work >= _WORTH_COMPILING)
    except ImportError:
        if share * work > _WORTH_A_HINT:
            _hint()
    except Exception:  # whatever it was, the eager engine either does the work or names the cause
        pass
    return None


@unswept()
def _built(build: Callable[[], Compiled], may_compile: bool) -> Compiled:
    if not find_spec("numba"):
        raise ImportError(f'engine="compiled" needs Numba: {_INSTALL}')
    from ..compiled.caching import loading_kernels

    with loading_kernels(may_compile):
        return build()


@cache
def _hint() -> None:
    warnings.warn(f"This long run would be much faster with Numba: {_INSTALL}.", stacklevel=1)
