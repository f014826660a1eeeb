"""This file reads a pass's array ops as terms, and so writes their formulas.

An Array records the op that made it. So a rule's formula is found by running the rule, and then
reading back what it did.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Sequence
from math import inf
from typing import Any

from autograd_core import Array, ArrayCall, Value, ops

from ..algebra.slopes import primed, slope_of
from ..algebra.terms import Term, applied, applied_to_arrays, as_built, constant, symbol
from ..algebra.writing import written
from ..text.notation import DOTS, Line, Math, elided, maths
from .arrays import behind, is_view, shape_of
from .record import Record

LONGEST_FORMULA = 32  # characters, in a gate or in a sentence


def call_of(thing: Any) -> ArrayCall | None:
    """Find the array op that made an Array or a Value, if any did."""
    if isinstance(thing, Array):
        return thing.source
    calls = thing.group.array_calls() if isinstance(thing, Value) and thing.group else ()
    return next((made for made in calls if made.result is thing), None)


def name_of(record: Record, thing: Any) -> Math:
    """A view that has no name is written as its formula."""
    return written(term_of(record, thing))


def formula_of(record: Record, thing: Any, opened: Container[Any] = (), depth: float = inf) -> Math:
    """Write how `thing` was computed. Its operands go by name, but for the `opened` ones."""
    return written(_definition(record, thing, opened, depth))


def formula_through(record: Record, result: Any, inside: Collection[Value]) -> Math:
    """Write all the ops whose nodes are `inside` as one formula."""
    views = filter(is_view, record.arrays.every)  # no picture says what their names stand for
    return formula_of(record, result, {*record.arrays.among(inside), *views})


def meanings(record: Record, operands: Sequence[Any]) -> list[Line]:
    """Say what their unnamed results and named views stand for, since a picture may hide those."""
    bases = dict.fromkeys(base for operand in operands for base in behind(operand))
    unnamed = [base for base in bases if base in record.unnamed and record.kind(base) == "result"]
    views = [o for o in dict.fromkeys(operands) if is_view(o) and o in record.names]
    told = []
    for thing in [*views, *unnamed][:2] if record.arrays.has_array_ops else ():
        for depth in (3, 2, 1):
            formula = formula_of(record, thing, record.unnamed, depth)
            if len(formula.text) <= LONGEST_FORMULA:
                break
        if formula != record.names[thing]:
            told.append(maths("@ = @", record.names[thing], formula))
    return [part for pair in zip((", where ", " and "), told, strict=False) for part in pair]


def term_of(record: Record, thing: Any, opened: Container[Any] = (), depth: float = inf) -> Term:
    if not isinstance(thing, Array | Value):
        return constant(thing)
    if thing in record.names and (thing not in opened or depth < 1):
        return symbol(record.names[thing], shape_of(thing))
    return _definition(record, thing, opened, depth)


def _definition(record: Record, thing: Any, opened: Container[Any], depth: float) -> Term:
    node = record.arrays.made_by.get(thing)
    if made := node.call if node else call_of(thing):
        return as_built(made, [term_of(record, o, opened, depth - 1) for o in made.operands])
    if isinstance(thing, Array) or not thing.operation:
        return symbol(record.names.get(thing, DOTS), shape_of(thing))
    terms = [term_of(record, operand, opened, depth - 1) for operand in thing.operands]
    is_a_sum = thing.operation is ops.total
    return Term(thing.operation, elided(terms, 6, symbol(DOTS)) if is_a_sum else terms)


def read_back(thing: Any, known: Callable[[Any], Term | None]) -> Term:
    """Give the formula of what a rule computed from things that are `known`, tidied."""
    if not isinstance(thing, Array | Value):
        return constant(thing)
    if (found := known(thing)) is not None:
        return found
    if isinstance(thing, Value) and not call_of(thing):
        terms = [read_back(operand, known) for operand in thing.operands]
        return applied(thing.operation, terms) if thing.operation else constant(thing.data)
    if (made := call_of(thing)) is None:
        return symbol(DOTS, shape_of(thing))
    terms = [read_back(operand, known) for operand in made.operands]
    if made.op.form != "slope":
        return applied_to_arrays(made.op, terms, made.settings)
    (out, *operands), op = terms, made.settings.get("op")
    if op is None:
        return primed(made.settings["name"], 0, operands)
    slope = slope_of(op, made.settings["position"], out, operands)
    return primed(op.symbol, made.settings["position"], operands) if slope is None else slope
