"""The formulas of a Record's nodes and slopes: in symbols, and in numbers that add up."""

from __future__ import annotations

from math import nan
from typing import NamedTuple

from autograd_core import NumericError, Value, ops

from ..text import digits, symbols
from ..text.notation import Digits, Math, rounded, significant
from ..text.symbols import Symbol
from .record import Flow, Record


class Slope(NamedTuple):
    formula: Math | None  # None where the slope is just a number
    test: Math | None  # what chose the formula, as in x > 0


def formula(record: Record, node: Value) -> Math | None:
    """How the node is computed, such as "a + b". A leaf has no formula."""
    return _in_symbols(record, node)[0] if node.operation else None


def formula_in_numbers(record: Record, node: Value) -> Math | None:
    """Such as "2 + 1", or None if no number of digits would make it add up."""
    shown = digits_of_operands(record, node)
    if not (shown and node.operation):
        return None
    return symbols.formula(node.operation, node.numbers, shown)


def slope(record: Record, flow: Flow) -> Slope:
    node = flow.step.node
    if (node, "slopes") not in record.written:
        _, operands, shown = _in_symbols(record, node)
        out = Symbol(record.names[node], node.result, shown)
        found = symbols.slopes(node, out, operands)
        tests = [operand.tested for operand in operands if isinstance(operand, Symbol)]
        formulas = [None if symbol is None else symbol.math for symbol in found]
        record.written[node, "slopes"] = list(map(Slope, formulas, tests))
    written: Slope = record.written[node, "slopes"][flow.position]
    return written


def slope_in_numbers(record: Record, flow: Flow) -> Math | None:
    node = flow.step.node

    def written(shown: Digits) -> Symbol | None:
        if (node, shown) not in record.written:
            operands = [
                symbols.constant(number, shown) if isinstance(operand, Value) else number
                for operand, number in zip(node.operands, node.numbers, strict=True)
            ]
            out = symbols.constant(node.result, shown)
            record.written[node, shown] = symbols.slopes(node, out, operands)
        found: Symbol | None = record.written[node, shown][flow.position]
        return found

    def work(shown: Digits) -> float:
        return nan if (found := written(shown)) is None else found.number

    in_symbols = slope(record, flow).formula
    if in_symbols is None or node.operation is ops.mul:  # that would be just the number again
        return None
    shown = digits.enough(work, flow.step.local, record.digits)
    return None if shown is None or (found := written(shown)) is None else found.math


def _in_symbols(record: Record, node: Value) -> tuple[Math, list[Symbol | float], Digits]:
    """Its formula, the operands in that, and the digits of its constants."""
    if (node, "formula") not in record.written:
        shown, op = _digits_of_constants(record, node), node.operation
        assert op
        operands = [
            Symbol(record.names[operand], number, shown) if isinstance(operand, Value) else number
            for operand, number in zip(node.operands, node.numbers, strict=True)
        ]
        record.written[node, "formula"] = symbols.formula(op, operands, shown), operands, shown
    return record.written[node, "formula"]  # type: ignore[no-any-return]


def digits_of_operands(record: Record, node: Value) -> Digits | None:
    """Find the fewest with which a reader gets the node's printed value, if any will do."""
    op, value = node.operation, record.value(node)
    assert op

    def work(shown: Digits) -> float:
        numbers = [rounded(number, shown) for number in node.numbers]
        try:
            result: float = op(*numbers)
        except NumericError:
            return nan
        is_sum = op.form in ("sum", "weighted sum")
        cancels = is_sum and not value and abs(result) < 1e-14 * sum(map(abs, numbers))
        return 0.0 if cancels else result

    return digits.enough(work, value, digits.for_value(value, record.digits))


def _digits_of_constants(record: Record, node: Value) -> Digits:
    """A constant is printed whole if it is short, so that x − 0.99999 is not x − 1."""
    constants = [operand for operand in node.operands if not isinstance(operand, Value)]
    if all(rounded(number, 7) == number for number in constants):
        return max(significant(record.digits), 7)
    return digits_of_operands(record, node) or record.digits
