"""`Op`: the one record that says everything about an operation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .errors import NumericError, to_float

Rule = Callable[..., Any]

BUILT_IN: dict[str, Op] = {}
CUSTOM: dict[str, Op] = {}  # what `define_op` last made under each name


class Op:
    """An operation: how it is computed, what its slopes are, and how it is written.

    `forward(*operands)` gives the result. A derivative rule takes that result first:
    `rule(out, *operands)`. An op of one or two operands has a rule for each in `partials`, so
    that only the slopes that are needed get computed. A *wide* op takes any number of operands
    as one list: `forward(operands)`, and `all_partials(out, operands)` for every slope.

    Rules are plain arithmetic. On floats they give gradients, on Values higher derivatives, and
    on symbols the formulas in the pictures.
    """

    def __init__(
        self,
        name: str,
        forward: Rule,
        *partials: Rule,
        all_partials: Callable[..., Sequence[Any]] | None = None,
        symbol: str = "",
        domain: str = "",
        skips: Op | None = None,
        table: dict[str, Op] = BUILT_IN,
    ) -> None:
        self.name = name
        self.forward = forward
        self.partials = partials
        self.all_partials = all_partials
        self.symbol = symbol or name
        self.domain = domain
        self.skips = skips  # an op that is folded into this one, and so is left out of the graph
        table[name] = self

    def __call__(self, *operands: Any) -> Any:
        """Apply the op: a new Value if any operand is a Value, and otherwise a float."""
        if self.partials and len(operands) != len(self.partials):
            raise TypeError(f"{self.name} takes {len(self.partials)}, not {len(operands)} operands")
        for operand in operands:
            if hasattr(operand, "_apply"):
                return operand._apply(self, operands)
        numbers = [x if type(x) is float else to_float(x) for x in operands]
        try:
            return to_float(self.compute(numbers))
        except (ArithmeticError, ValueError) as cause:
            shown = ", ".join(f"{number:.6g}" for number in numbers)
            raise NumericError(f"{self.name}({shown}) has no finite value") from cause

    def compute(self, operands: Sequence[Any]) -> Any:
        """Run `forward`, with no checks and no node."""
        return self.forward(operands) if self.all_partials else self.forward(*operands)

    def __repr__(self) -> str:
        return f"<op {self.name}>"

    def __deepcopy__(self, memo: object) -> Op:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # Rules are often lambdas, which cannot be pickled, so an op travels by name.
        built_in = BUILT_IN.get(self.name) is self
        if not built_in and CUSTOM.get(self.name) is not self:
            raise TypeError(f"cannot pickle the op {self.name!r}: it has since been redefined")
        return _look_up, (self.name, built_in)


def _look_up(name: str, built_in: bool) -> Op:
    table = BUILT_IN if built_in else CUSTOM
    if name not in table:
        raise LookupError(f"this graph uses the op {name!r}: import or define it before loading")
    return table[name]
