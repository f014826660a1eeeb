"""`ArrayOp` is the record of an op on vectors and matrices, and `ArrayCall` of one use of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from .groups import Group

ArrayForm = Literal[
    "function", "product", "weighted sum", "entrywise", "slope", "sum", "copies", "indicator",
    "transpose", "index", "join",
]  # fmt: skip

ARRAY_OPS: dict[str, ArrayOp] = {}


class ArrayRule(NamedTuple):
    """This is the textbook's rule for one operand's gradient, and a sentence that says why."""

    formula: Callable[..., Any]
    reason: str = ""


class ArrayOp:
    """An ArrayOp says how an op is computed from scalars, what its rules are and how it is written.

    `forward(*operands, **settings)` gives the result as a Value, a list or a list of rows. Each
    operand has a rule, `formula(upstream, out, *operands, **settings)`, where `upstream` is the
    gradient of the result `out`. An op that takes any number of operands has one rule in
    `for_each`, whose formula takes the operand's position first.

    `backward()` never uses these rules: it goes through the scalar nodes. They are what a
    walkthrough teaches, and a test holds them equal to what `backward()` finds.

    A view makes no nodes, and only arranges those of its operands.
    """

    def __init__(
        self,
        name: str,
        forward: Callable[..., Any],
        *rules: ArrayRule,
        for_each: ArrayRule | None = None,
        symbol: str = "",
        form: ArrayForm = "function",
        is_view: bool = False,
        letter: str = "",
    ) -> None:
        self.name, self.forward, self.rules, self.for_each = name, forward, rules, for_each
        self.symbol, self.form, self.is_view = symbol or name, form, is_view
        self.letter = letter  # the textbook's name for a result that has none, such as L or p
        # Where the first operand was made by the op of this name, one rule covers both ops. It
        # takes this op's arguments, and gives the gradient of that op's first operand.
        self.shortcuts: dict[str, ArrayRule] = {}
        ARRAY_OPS[name] = self

    def __call__(self, *operands: Any, **settings: Any) -> Any:
        """Apply the op. At least one operand must be an Array."""
        array = next(operand for operand in operands if hasattr(operand, "entries"))
        return array.apply(self, operands, settings)

    def __repr__(self) -> str:
        return f"<array op {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _look_up, (self.name,)  # its rules are lambdas, which cannot be pickled


def _look_up(name: str) -> ArrayOp:
    if name not in ARRAY_OPS:
        raise LookupError(f"this graph uses the array op {name!r}: import nn before loading it")
    return ARRAY_OPS[name]


class ArrayCall(NamedTuple):
    """An ArrayCall is one use of an op. Each operand is an Array, a Value or a float."""

    op: ArrayOp
    operands: Sequence[Any]
    settings: dict[str, Any]
    result: Any  # an Array, or a Value

    def rule(self, position: int) -> ArrayRule:
        return self.op.for_each or self.op.rules[position]

    def share(self, position: int, upstream: Any) -> Any:
        """Return what the rule adds to the gradient of the operand at `position`."""
        leading = (position,) if self.op.for_each else ()
        formula = self.rule(position).formula
        return formula(*leading, upstream, self.result, *self.operands, **self.settings)


class ArrayGroup(Group):
    """An ArrayGroup holds the scalar nodes of one array op."""

    __slots__ = ("call",)
    call: ArrayCall

    def array_calls(self) -> Sequence[ArrayCall]:
        return [self.call] if hasattr(self, "call") else []  # an op that failed has no result
