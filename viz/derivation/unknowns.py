"""This file reads a formula whose names have no values, and says which of them are arrays."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from importlib import import_module
from math import prod
from sys import maxsize
from typing import Any

from autograd_core import (
    Array,
    ArrayCall,
    ArrayOp,
    FormulaError,
    Op,
    StandIn,
    Value,
    array_ops,
    as_operand,
    make_node,
    number_of,
    ops,
    parse,
    shapes,
    spelling,
    topological_order,
    total,
)

from ..graph.arrays import behind, entries_of, nodes_of, shape_of

MOST_NAMES = 200
FROM_NN = (
    "softmax", "convolve", "max_pool", "mse", "half_squared_error", "cross_entropy",
    "binary_cross_entropy", "kl_divergence", "l1_penalty", "l2_penalty",
)  # fmt: skip
_ARRAY_NOTATION = re.compile(
    r"[@＠⊙∘○◦‖∥⊤⊺ᵀ]|\|\|[^|]+\|\||\.T\b|\^\{?T\}? ?[^\W\d]|[Σ∑]\s*\("
    r"|\b(?i:sum|mean|var|std|outer|dot|softmax|cross_entropy|mse|half_squared_error"
    r"|kl_divergence|l[12]_penalty|convolve|max_pool)\s*\("
)
_CONVENTION = (
    "With no values, a capital is a matrix and a small letter a vector. Give values to say what "
    "shape a name has, as in W=[[1], [2]] x=[3, 4] b=0"
)


class _Unknown(StandIn):
    """Any op on it gives another, so there is no domain to leave."""

    __slots__ = ()
    data = 0.5  # a recorded pass wants some number, though no formula uses it

    def __init__(self) -> None:
        self.operation = self.left = self.right = self.terms = self.group = None
        self.label = ""

    def take_over(self, op: Op, operands: Sequence[Any]) -> Value:
        numbers = [self.data if isinstance(o, Value) else number_of(o) for o in operands]
        node = make_node(op, self.data, operands, numbers)
        node.__class__ = _Unknown
        return node

    def take_over_array(self, op: ArrayOp, operands: Sequence[Any], settings: Any) -> Any:
        if op.letter == "L":  # on stand-ins a loss would skip its softmax, and go to the logits
            return total(entry for array in operands for entry in array.entries)
        return op.forward(*operands, **settings)


def functions_in(formula: str) -> list[Callable[..., Any]]:
    """Most formulas need nothing from nn, and start sooner without it."""
    return [getattr(import_module("nn"), name) for name in FROM_NN if name in formula.lower()]


def parsed(formula: str, values: Mapping[str, Any]) -> tuple[Value, dict[str, Any]]:
    """Give the output and its inputs. Only the shapes of `values` matter."""
    if unused := [name for name in values if spelling(name) not in spelling(formula)]:
        raise ValueError(f"the formula has no {unused[0]}: check the spelling, or leave it out")
    inputs = {name: _leaf(value) for name, value in values.items()}
    try:
        output = parse(formula, inputs, functions_in(formula))
    except FormulaError as error:
        if not error.lacking:
            raise
        output = None
    if output is None:
        output, inputs = _by_convention(formula, values)
    if targets := _targets_to_spell_out(output, inputs):
        return parsed(formula, {**values, **{y: _unknown(shape) for y, shape in targets.items()}})
    if isinstance(output, Array):
        raise ValueError(
            "a gradient is that of one number, and the formula gives a vector or a matrix: end it "
            "with one number, as in f = sum(q)"
            + (f". {_CONVENTION}" if inputs.keys() - values else "")
        )
    return output, inputs


def _leaf(value: Any, largest: int = maxsize) -> Any:
    """Sizes are cut to `largest`, so that they fit those of the names that have no value."""
    if isinstance(value, Value | Array):  # `wrt` may refer to it
        return value
    return _unknown(tuple(min(size, largest) for size in shapes.shape_of(as_operand(value))))


def _unknown(shape: tuple[int, ...]) -> Any:
    return Array.of(shape, [_Unknown() for _ in range(prod(shape))]) if shape else _Unknown()


def _by_convention(formula: str, values: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    given = {name: _leaf(value, largest=2) for name, value in values.items()}
    has_arrays = bool(_ARRAY_NOTATION.search(re.sub("#.*", "", formula)))
    has_arrays |= any(isinstance(leaf, Array) for leaf in given.values())
    others: dict[str, Any] = {}

    def missing(name: str) -> Any:
        if len(others) == MOST_NAMES:
            raise ValueError(f"a formula with no values has at most {MOST_NAMES} inputs")
        is_a_capital = re.sub(r"\\\w+\{", "", spelling(name))[0].isupper()  # \hat{Y} is one too
        others[name] = _unknown(((2, 2) if is_a_capital else (2,)) if has_arrays else ())
        return others[name]

    try:
        output = parse(formula, given, functions_in(formula), missing)
    except FormulaError as error:
        if not has_arrays:
            raise
        raise FormulaError(f"{error.reason}. {_CONVENTION}", formula, error.position) from None
    calls = _calls_behind(output)
    spread = _spread_over(output, calls)
    if numbers := [name for name, leaf in others.items() if leaf in spread]:
        return _by_convention(formula, {**values, **dict.fromkeys(numbers, 0)})
    if usual := dict(_biases_and_divisors(calls, given | others, others)):
        return _by_convention(formula, {**values, **usual})
    if unclear := _only_broadcast(calls, others):
        name = unclear[0]
        raise ValueError(
            f"{name} could be a number, a row or a column here: say which, with the value "
            f"{name}=0, {name}=[0, 0] or {name}=[[0], [0]]"
        )
    return output, given | others


def _spread_over(output: Any, calls: Sequence[ArrayCall]) -> set[Array]:
    """Find the arrays that reach the output entry by entry, and in no other way. For the output
    to be one number, as in ‖w‖² + λ, they must be numbers too."""
    found = {output} if isinstance(output, Array) else set()
    taken_whole: set[Array] = set()
    for call in reversed(calls):
        is_spread = call.result in found and call.result not in taken_whole
        is_spread &= call.op is array_ops.entrywise
        arrays = (operand for operand in call.operands if isinstance(operand, Array))
        (found if is_spread else taken_whole).update(arrays)
    return found - taken_whole


def _biases_and_divisors(
    calls: Sequence[ArrayCall], inputs: Mapping[str, Any], without_values: Collection[str]
) -> Iterator[tuple[str, Any]]:
    """Give a value of the usual shape to each small letter that has one use, of these two kinds.

    A bias has an entry for each output of its weights W. A divisor is a number if it is Greek or
    divides a matrix, as in z/τ and S/√d.
    """
    names = {leaf: name for name, leaf in inputs.items()}
    uses = Counter(base for call in calls for o in call.operands for base in behind(o))
    for call in (call for call in calls if call.op is array_ops.entrywise):
        other, leaf = call.operands[0], call.operands[-1]
        while (inner := getattr(leaf, "source", None)) and inner.settings.get("op") is ops.sqrt:
            leaf = inner.operands[0]
        if names.get(leaf) not in without_values or len(shape_of(leaf)) != 1 or uses[leaf] > 1:
            continue
        product, op = getattr(other, "source", None), call.settings["op"]
        if op is ops.div and (len(shape_of(other)) == 2 or not names[leaf].isascii()):
            yield names[leaf], 0
        elif op is ops.add and product and product.op.form == "product":
            for side, weights in enumerate(product.operands):
                if not names.get(behind(weights)[0], "").startswith(("W", "w")):
                    continue
                if weights.ndim == 1:
                    yield names[leaf], 0
                else:
                    is_a_column = side == 0 and other.ndim == 2
                    yield names[leaf], [[0], [0]] if is_a_column else [0, 0]


def _only_broadcast(calls: Sequence[ArrayCall], inputs: Mapping[str, Any]) -> list[str]:
    """List the vectors that meet only matrices or only results that are numbers, as b does in
    W @ X + b and in w @ x + b."""
    alone = {leaf: name for name, leaf in inputs.items() if len(shape_of(leaf)) == 1}
    results = {call.result for call in calls}
    is_vector: dict[str, bool] = defaultdict(bool)
    for call in calls:
        operands = {o for o in call.operands if isinstance(o, Array) or o in results}
        for vector in operands.intersection(alone):
            axes = {len(shape_of(other)) for other in operands - {vector}}
            if call.op is array_ops.entrywise and not axes:  # √d stands for d
                alone[call.result] = alone[vector]
            else:
                is_vector[alone[vector]] |= call.op is not array_ops.entrywise or 1 in axes
    return [name for name in is_vector if not is_vector[name]]


def _targets_to_spell_out(output: Any, inputs: Mapping[str, Any]) -> dict[str, tuple[int, ...]]:
    """An input that only names classes is read as one-hot, which gives the textbook's p − y."""
    nodes = topological_order(*nodes_of(output))
    in_arithmetic = {x for node in nodes if node.operation is not ops.equals for x in node.inputs}
    found = {}
    for call in (call for call in _calls_behind(output) if call.op.name == "cross-entropy"):
        target = call.operands[1]
        tests = [entry for entry in target.values() if entry.operation is ops.equals]
        indexes = {index for test in tests for index in test.inputs} - in_arithmetic
        for name, leaf in inputs.items():
            if indexes == set(entries_of(leaf)):
                found[name] = target.shape
    return found


def _calls_behind(output: Any) -> list[ArrayCall]:
    groups = dict.fromkeys(node.group for node in topological_order(*nodes_of(output)))
    in_order = sorted(filter(None, groups), key=lambda group: group.order)
    return [call for group in in_order for call in group.array_calls()]
