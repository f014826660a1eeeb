"""An op as the short sign on a circuit's gate: ×, +1, tanh or 1/(·)."""

from __future__ import annotations

import re
from functools import lru_cache

from autograd_core import Op, ops

from . import symbols
from .notation import Math, clean, number

_BY_FORM = {
    "product": "×",
    "fraction": "÷",
    "power": "pow",
    "bars": "|·|",
    "bare": "=",
    "sign": "×−1",
}


@lru_cache(maxsize=256)
def sign_of(op: Op, given: tuple[float | None, ...], digits: int) -> str:
    """`given` has each constant operand, and None for each that comes on a wire."""
    constants = [constant for constant in given if constant is not None]
    if op is ops.affine:
        return "w·x+b"
    if op.form == "sum" and op.is_wide:
        extra = number(abs(sum(constants)), digits).text
        return f"Σ{'+' if sum(constants) > 0 else '−'}{extra}" if sum(constants) else "+"
    if not constants and op.form != "function":
        return _BY_FORM.get(op.form, op.symbol)
    hole = symbols.Symbol(Math("□", ""), 1.0)
    operands = [hole if constant is None else constant for constant in given]
    if op in (ops.add, ops.mul):
        operands.sort(key=lambda operand: operand is not hole)
    text = symbols.formula(op, operands, digits).text
    text = re.sub(r"\((?:□|…)(?:, (?:□|…))*\)$", "", text).replace(" · ", "×")
    text = re.sub(r" ([+−]) ", r"\1", text).replace("+(−", "−(").replace("−(−", "+(")
    text = re.sub(r"^□([+−×/])\(?([^()]*)\)?$", r"\1\2", text)
    text = re.sub(r"(?<![(,] )(?<!\()□", "(·)", text).replace("□", "·")
    return clean("÷" + text[1:] if text[0] == "/" else text, 18)
