"""This file reads a formula whose names have no values, and says which of them are arrays."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from itertools import permutations
from math import prod
from sys import maxsize
from typing import Any
from unicodedata import name as unicode_name

from autograd_core import (
    Array,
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

from ..graph.arrays import entries_of, nodes_of

MOST_NAMES = 200
FROM_NN = (
    "softmax", "convolve", "max_pool", "mse", "half_squared_error", "cross_entropy",
    "binary_cross_entropy", "kl_divergence", "l1_penalty", "l2_penalty",
)  # fmt: skip
_NUMBER, _VECTOR, _COLUMN, _MATRIX = (), (2,), (2, 1), (2, 2)
_ARRAY_NOTATION = re.compile(
    r"[@＠⊙∘○◦‖∥⊤⊺ᵀ]|\|\|[^|]+\|\||\.T\b|\^\{?T\}? ?[^\W\d]|[Σ∑]\s*\("
    r"|\b(?i:sum|mean|var|std|outer|dot|softmax|cross_entropy|mse|half_squared_error"
    r"|kl_divergence|l[12]_penalty|convolve|max_pool)\s*\("
)
_NEED_SIZES = {"convolve", "max_pool", "index", "reshape", "join", "stack"}
_GIVE_VALUES = "Give values to say what shape each name has, as in W=[[1, 2], [3, 4]] x=[5, 6] b=0"
_CONVENTION = (
    "With no values, a capital is a matrix, a small letter a vector, and a Greek one a number. "
    + _GIVE_VALUES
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
    """Only the shapes of `values` matter. A name that has none is read by convention."""
    if unused := [name for name in values if spelling(name) not in spelling(formula)]:
        raise ValueError(f"the formula has no {unused[0]}: check the spelling, or leave it out")
    inputs = {name: _leaf(value) for name, value in values.items()}
    try:
        output = parse(formula, inputs, functions_in(formula))
    except FormulaError as error:
        if not error.lacking:
            raise
        given = {name: _leaf(value, largest=2) for name, value in values.items()}
        output, inputs = _with_unknowns(formula, given)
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


def _with_unknowns(formula: str, given: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    known: dict[str, tuple[int, ...]] = {}
    settled: set[str] = set()
    has_arrays = bool(_ARRAY_NOTATION.search(re.sub("#.*", "", formula)))
    has_arrays |= any(isinstance(leaf, Array) for leaf in given.values())
    while len(known) <= MOST_NAMES:
        inputs = given | {name: _unknown(shape) for name, shape in known.items()}
        try:
            output = parse(formula, inputs, functions_in(formula))
        except FormulaError as error:
            if not error.lacking and not has_arrays:
                raise
            if not error.lacking:
                raise FormulaError(
                    f"{error.reason}. {_CONVENTION}", formula, error.position
                ) from None
            # The parser says w1 for w₁, but the derivation must have it as it was typed.
            starts = (
                formula[error.position : end + 1] for end in range(error.position, len(formula))
            )
            name = next((own for own in starts if spelling(own) == error.lacking), error.lacking)
            known[name] = _shape_for(name, formula) if has_arrays else _NUMBER
            continue
        calls = _calls_in(topological_order(*nodes_of(output)))
        # In (σ(w @ x + b) − y)², b and y can only be numbers, since the result is one.
        numbers = [name for name in _spread_over(output, calls) if known.get(name) == _VECTOR]
        biases = {name: shape for name, shape in _biases(calls).items() if name in known}
        better = biases | dict.fromkeys(numbers, _NUMBER)
        if better.keys() <= settled:
            _require_no_doubt(calls, known)
            return output, inputs
        known |= better
        settled |= better.keys()
    raise ValueError(f"a formula with no values has at most {MOST_NAMES} inputs: use Arrays")


def _unknown(shape: tuple[int, ...]) -> Any:
    return Array.of(shape, [_Unknown() for _ in range(prod(shape))]) if shape else _Unknown()


def _shape_for(name: str, formula: str) -> tuple[int, ...]:
    plain, own = re.sub(r"\\\w+\{", "", spelling(name)), re.escape(name)
    if plain[0].isupper():
        return _MATRIX
    is_greek = "GREEK" in unicode_name(plain[0], "") or name in ("lam", "lambda", "alpha", "eps")
    is_a_scale = re.search(rf"/\s*(sqrt\({own}\)|√\(?{own}(?!\w)(?!\s*\+))", formula)
    as_an_array = rf"(@|⊙|‖)\s*{own}(?!\w)|(?<!\w){own}\s*(@|⊙|ᵀ|\.T\b|\^T)"
    return _NUMBER if (is_greek or is_a_scale) and not re.search(as_an_array, formula) else _VECTOR


def _biases(calls: Sequence[Any]) -> dict[str, tuple[int, ...]]:
    """A bias is the same for every example: b in X w + b and in W X + b, and β in γ ⊙ X + β."""
    found: dict[str, tuple[int, ...]] = {}
    for call in calls:
        for bias, other in (
            permutations(call.operands) if call.settings.get("op") is ops.add else ()
        ):
            made = getattr(other, "source", None)
            if not made or not getattr(bias, "label", "") or getattr(bias, "ndim", 0) == 2:
                continue
            first = getattr(made.operands[0], "label", "")
            ranks = sorted(getattr(operand, "ndim", 0) for operand in made.operands)
            if made.op is array_ops.matvec and "X" in first and not bias.label.startswith("y"):
                found[bias.label] = _NUMBER
            elif made.op is array_ops.matmul and "W" in first:
                found[bias.label] = _COLUMN
            elif (
                made.settings.get("op") is ops.mul
                and ranks == [1, 2]
                and "β" in spelling(bias.label)
            ):
                found[bias.label] = _VECTOR
    return found


def _targets_to_spell_out(output: Any, inputs: Mapping[str, Any]) -> dict[str, tuple[int, ...]]:
    """An input that only names classes is read as one-hot, which gives the textbook's p − y."""
    nodes = topological_order(*nodes_of(output))
    in_arithmetic = {x for node in nodes if node.operation is not ops.equals for x in node.inputs}
    found = {}
    for call in (call for call in _calls_in(nodes) if call.op.name == "cross-entropy"):
        target = call.operands[1]
        tests = [entry for entry in target.values() if entry.operation is ops.equals]
        indexes = {index for test in tests for index in test.inputs} - in_arithmetic
        for name, leaf in inputs.items():
            if indexes == set(entries_of(leaf)):
                found[name] = target.shape
    return found


def _spread_over(output: Any, calls: Sequence[Any]) -> list[str]:
    """List the inputs that reach an array by no ops but those that work entry by entry."""
    found, waiting = set(), [output]
    while waiting:
        if isinstance(array := waiting.pop(), Array) and array not in found:
            found.add(array)
            if array.source and array.source.op is array_ops.entrywise:
                waiting += array.source.operands
    others = {a for call in calls if call.op is not array_ops.entrywise for a in call.operands}
    return [a.label for a in found if not a.source and a not in others]


def _calls_in(nodes: Sequence[Value]) -> list[Any]:
    groups = dict.fromkeys(node.group for node in nodes if node.group)
    return [call for group in groups for call in group.array_calls()]


def _require_no_doubt(calls: Sequence[Any], guessed: Mapping[str, Any]) -> None:
    dot_products = {call.result for call in calls if call.op is array_ops.dot}
    for call in calls:
        arrays = [operand for operand in call.operands if isinstance(operand, Array)]
        for op in (call.op, *(array.source.op for array in arrays if array.source)):
            if op.name in _NEED_SIZES:
                what = op.name.replace("reshape", "a reshape, or a column beside a vector,")
                raise ValueError(f"{what} depends on the sizes, so every name needs a value")
        is_added = call.settings.get("op") is ops.add and arrays[0].label in guessed
        if is_added and not dot_products.isdisjoint(call.operands):
            raise ValueError(
                f"it is unclear whether {arrays[0].label} is a number, or what it is added to is "
                f"a vector. {_CONVENTION}"
            )
