"""`rerun` runs the forward pass again, to show what a nudge does."""

from __future__ import annotations

from typing import Any, TypeVar

from ..array import Array
from ..backward import topological_order
from ..errors import NumericError, forward_error
from ..groups import close_group, open_group
from ..value import Value, apply, apply_wide
from .derivatives import nodes_of

Output = TypeVar("Output", Value, Array)
_FIELDS = "data", "result", "operation", "left", "right", "left_number", "right_number", "terms"


def rerun(output: Output) -> Output:
    """Compute the same graph again from its leaves' present `.data`, and return `output`.

    >>> x = Value(2.0)
    >>> y = x * x
    >>> x.data += 0.5
    >>> rerun(y).data
    6.25

    No `.grad` changes. If an op fails, nothing does. An `if` in your own code is not run again.
    """
    computed = [node for node in topological_order(*nodes_of(output)) if node.operation]
    before = list(map(_state, computed))
    try:
        for node in computed:
            _set_state(node, _state(_made_again(node)))
    except BaseException:
        for node, fields in zip(computed, before, strict=True):
            _set_state(node, fields)
        raise
    return output


def _made_again(node: Value) -> Value:
    """Return a new node of the same op, on the numbers that its operands hold now."""
    op: Any = node.operation
    if op.rebuild:
        token = open_group(node.group)
        try:
            return op.rebuild(*node.operands)  # type: ignore[no-any-return]
        finally:
            close_group(token)
    try:
        return apply_wide(op, node.operands) if op.is_wide else apply(op, *node.operands)
    except NumericError as error:
        assert error.node is not None
        raise forward_error(op, error.node.named(node.label)) from None


def _state(node: Value) -> list[Any]:
    return [getattr(node, name, None) for name in _FIELDS]


def _set_state(node: Value, fields: list[Any]) -> None:
    for name, content in zip(_FIELDS, fields, strict=True):
        setattr(node, name, content)
