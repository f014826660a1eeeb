"""`predict` without Numba: each recorded op runs once, on a NumPy array of all the rows."""

from __future__ import annotations

from typing import Any

import numpy as np

from autograd_core import ops

from ..compiled.lowering import lower
from ..compiled.recording import Recording
from ..data import Table, as_row, is_list
from ..module import Module

_MOST_NUMBERS = 4_000_000  # held at once


def predict_on_arrays(model: Module, inputs: Table) -> list[Any] | None:
    """A built-in model's outputs for each row, or None if a number went bad."""
    recording, parameters = Recording(), model.parameters()
    x = [recording.source() for _ in range(inputs.width)]
    with recording.disguising(parameters) as leaves:
        output = model(x)
        results = list(map(recording.node_of, as_row(output)))
        nodes = lower(recording, leaves, [], results).nodes
    known: dict[Any, Any] = {leaf: p.data for leaf, p in zip(leaves, parameters, strict=True)}
    X, blocks = inputs.as_array(), []
    for rows in np.array_split(X, min(len(X), 1 + len(X) * len(nodes) // _MOST_NUMBERS)):
        known.update(zip(map(recording.node_of, x), rows.T.copy(), strict=True))
        for node in nodes:
            known[node] = _applied(node.op, [known.get(o, o) for o in node.operands])
            if not np.isfinite(known[node]).all():
                return None
        blocks.append(np.column_stack([known[result] for result in results]))
    outputs = np.concatenate(blocks)
    return (outputs if is_list(output) else outputs[:, 0]).tolist()  # type: ignore[no-any-return]


@np.errstate(all="ignore")
def _applied(op: Any, operands: list[Any]) -> Any:
    if op is ops.affine:  # its rule is sums and products, which arrays can do
        return op.forward(operands)
    try:
        return np.vectorize(op.forward, [float])(*operands)
    except (ArithmeticError, ValueError):
        return np.nan
