"""`StandIn`: a Value with no number, which notes what is done to it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .mishaps import NoNumberError
from .op import Op
from .value import Value


class StandIn(Value):
    """Run any code on these, and each op that touches one goes to `take_over`.

    That is how pictures get their formulas, and how a model is recorded for compiling.
    """

    __slots__ = ()

    def take_over(self, op: Op, operands: Sequence[Any]) -> Any:
        """What `op` gives for these operands, of which this is one."""
        raise NotImplementedError

    @property
    def data(self) -> float:  # type: ignore[override]
        raise NoNumberError(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"
