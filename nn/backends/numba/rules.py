"""The op table's own functions are compiled into loops here. No derivative is restated."""

from __future__ import annotations

import math
from types import FunctionType, ModuleType
from typing import Any

from autograd_core import BUILT_IN, Op

from ...support.logits import no_gradient
from .. import nodes  # noqa: F401 (it adds ops to the table)
from . import elementary
from .vectors import inlined, inner

# Ops from this project alone, so that the codes, and so the cached kernels, never vary.
OPS = sorted(
    (
        op
        for op in BUILT_IN.values()
        if op.partials and op.partials[0].__module__.split(".")[0] in ("autograd_core", "nn")
    ),
    key=lambda op: op.name,
)
CODES: dict[Op | None, int] = {op: code for code, op in enumerate(OPS)}

_vector_math = ModuleType("vector_math")
vars(_vector_math).update(vars(math), exp=elementary.exp, tanh=elementary.tanh)
_compiled: dict[Any, Any] = {
    math: _vector_math,
    math.exp: elementary.exp,
    math.tanh: elementary.tanh,
}


def compiled(thing: Any, decorator: Any = inlined) -> Any:
    """Return the same function in Numba, with compiled versions of the functions that it calls."""
    if isinstance(thing, Op):
        return compiled(thing.forward)
    if isinstance(thing, FunctionType) and thing not in _compiled:
        used = thing.__globals__.keys() & set(thing.__code__.co_names)
        scope = {name: compiled(thing.__globals__[name]) for name in used}
        copy = FunctionType(thing.__code__, {"__name__": thing.__module__, **scope})
        _compiled[thing] = decorator(copy)
    return _compiled.get(thing, thing)


def _switch(header: str, cases: list[tuple[int, str, Any]]) -> Any:
    """Write one tight loop for each case, since a test inside a loop would slow it."""
    lines = [f"def switch(case, count, {header}):"]
    for case, statement, _ in cases:
        lines += [
            f"    if case == {case}:",
            "        for i in range(count):",
            f"            {statement.replace('RULE', f'rule_{case}')}",
            "        return",
        ]
    scope: dict[str, Any] = {f"rule_{case}": compiled(rule) for case, _, rule in cases}
    scope["__name__"] = __name__
    exec("\n".join(lines), scope)
    return inner(scope["switch"])


def _operands(op: Op) -> str:
    return "a[i], b[i]" if len(op.partials) == 2 else "a[i]"


forward_run = _switch(
    "out, a, b", [(CODES[op], f"out[i] = RULE({_operands(op)})", op.forward) for op in OPS]
)
_CHAIN_RULE = "grad[i] = keep * grad[i] + upstream[i] * RULE(out[i], {})"  # keep is 0 or 1
backward_run = _switch(
    "out, a, b, upstream, grad, keep",
    [
        (2 * CODES[op] + side, _CHAIN_RULE.format(_operands(op)), rule)
        for op in OPS
        for side, rule in enumerate(op.partials)
        if rule is not no_gradient
    ],
)
