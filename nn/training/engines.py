"""This file chooses the way that will finish first: the eager engine, or one of the compiled back
ends.

The times are rough ones for a laptop. They are estimated and not measured, so that the choice, and
with it the rounding of the result, does not depend on how busy the machine is.
"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from autograd_core import Value, gc_paused, ops, topological_order

from ..backends.nodes import Product
from ..backends.program import Program
from ..support.logits import peak
from .objective import Objective, flattened

Built = TypeVar("Built")

ENGINES = ("auto", "eager", "compiled", "numpy", "numba")
# These are in seconds. A recording also takes as long as a few eager samples.
_IMPORTING_NUMPY, _IMPORTING_NUMBA, _COMPILING, _RECORDING = 0.08, 0.3, 15.0, 0.005
_SAMPLES_TO_RECORD = 8
_FOR_EACH_OPERAND = 1.5e-7  # forward and backward, in the eager engine
_WORTH_A_HINT = 20.0
_HINT = (
    "This long run is on the eager engine, because code of your own might have hidden state. If it "
    'depends only on its inputs and parameters, engine="compiled" is far quicker.'
)


def _saves(seconds: float, samples: float, objective: Objective, output: Callable[[], Any]) -> bool:
    """Say whether a recording would spare the eager engine more than these seconds."""
    samples -= _SAMPLES_TO_RECORD
    if samples <= 0 or samples * 2 * objective.size * _FOR_EACH_OPERAND > seconds:
        return samples > 0  # there is no need to measure the graph
    graph = topological_order(*(value for value in flattened(output()) if isinstance(value, Value)))
    operands = sum(6 + len(node.numbers) for node in graph if node.op)  # a node costs as six do
    return samples * (1e-5 + operands * _FOR_EACH_OPERAND) > seconds


def step_seconds(program: Program, rows: int) -> tuple[float, float]:
    """Return the time for one step on this many rows, with NumPy and with Numba."""
    nodes, size = len(program.nodes), program.size
    # NumPy does a chain of sums or of maxima in one call.
    calls = 3 + sum(batch[0].op not in (ops.add, peak) for batch in program.batches)
    weights = sum(len(n.rows) * len(n.operands) for n in program.nodes if isinstance(n, Product))
    # Numba's products slow down once the weights no longer fit in the processor's cache.
    per_weight = 6e-11 if size < 200_000 else 2e-10
    return (
        1e-5 + 2e-6 * calls + 5e-9 * size + rows * (3e-9 * nodes + 1e-10 * weights),
        2e-7 + 1.5e-9 * size + max(rows, 4) * (1e-9 * nodes + per_weight * weights),
    )


def try_compiled(
    engine: str,
    objective: Objective,
    samples: float,
    output: Callable[[], Any],
    build: Callable[[], Built],
    warns: bool = False,
) -> Built | None:
    """Return `build()` if these samples should be compiled, or None if they are for the eager
    engine.

    `output()` is the model's output for one of them. With `warns`, a long eager run gets a hint.
    """
    if engine not in ENGINES:
        raise ValueError(f"unknown engine {engine!r}: choose from {', '.join(ENGINES)}")
    if engine not in ("auto", "eager"):
        with gc_paused():
            return build()
    if engine == "eager":
        return None
    if not objective.is_pure():
        if warns and _saves(_WORTH_A_HINT, samples, objective, output):
            warnings.warn(_HINT, stacklevel=1)
    elif _saves(_RECORDING + _to_import("numpy", _IMPORTING_NUMPY), samples, objective, output):
        # Whatever goes wrong, the eager engine either does the work or names the cause.
        with suppress(Exception), gc_paused():
            return build()
    return None


def on_best_tape(
    engine: str, program: Program, rows: int, steps: float, start: Callable[[Any], Built]
) -> Built:
    """Return `start(tape)` on the best back end for this work. `start` must load the kernels."""
    with_numpy, with_numba = step_seconds(program, rows)
    saved = steps * (with_numpy - with_numba)
    if engine == "numba":
        return _on_numba(program, rows, start, may_compile=True)
    loading = _to_import("nn.backends.numba.kernels", _IMPORTING_NUMBA)
    if engine != "numpy" and saved > (loading if engine == "auto" else 0):
        with suppress(Exception):  # Numba is absent, broken or not worth the wait
            return _on_numba(program, rows, start, engine != "auto" or saved > _COMPILING)
    from ..backends.numpy.tape import NumPyTape

    return start(NumPyTape(program, rows))


def _on_numba(
    program: Program, rows: int, start: Callable[[Any], Built], may_compile: bool
) -> Built:
    try:
        from ..backends.numba.caching import loading_kernels
    except ModuleNotFoundError as error:
        fix = 'install the extra "fast", with pip install ".[fast]" in the gradwalk folder'
        raise ImportError(f'engine="numba" needs Numba: {fix}') from error
    from ..backends.numba.kernels import NumbaTape

    with loading_kernels(may_compile):
        return start(NumbaTape(program, rows))


def _to_import(module: str, seconds: float) -> float:
    return 0.0 if module in sys.modules else seconds
