"""Reads the graph of another engine, in micrograd's style, into Values of our own."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from math import isclose, isfinite, log, nan
from typing import Any

from autograd_core import BUILT_IN, NumericError, Op, Value, kind_of, make_node, ops

_UNARY = "neg exp log tanh sigmoid relu sqrt sin cos tan abs softplus".split()  # noqa: SIM905
_SPELLINGS = {name: BUILT_IN[name] for name in [*_UNARY, "add", "sub", "mul", "div", "pow"]}
_SPELLINGS |= {"+": ops.add, "-": ops.sub, "*": ops.mul, "/": ops.div, "**": ops.power}
_SPELLINGS |= {"^": ops.power, "ln": ops.log, "truediv": ops.div, "max": ops.maximum}
Reading = tuple[Op, Sequence[Any]]


def is_foreign(thing: object) -> bool:
    has_children = hasattr(thing, "_prev") or hasattr(thing, "_children")
    return has_children and hasattr(thing, "data") and not isinstance(thing, Value)


def foreign_graph(output: object) -> ForeignGraph | None:
    if not is_foreign(output) and kind_of(output).startswith("Value of another engine"):
        raise TypeError(f"a {kind_of(output)} needs its inputs in _prev or _children, to be shown")
    return ForeignGraph(output) if is_foreign(output) else None


def plain_number(thing: Any) -> float:
    """Their `data` or `grad`, which may be missing, or a node or an array itself."""
    try:
        thing = thing.data if hasattr(thing, "grad") else thing
        return 0.0 if thing is None else float(thing.item() if hasattr(thing, "item") else thing)
    except (TypeError, ValueError, OverflowError):
        return nan


class ForeignGraph:
    """`output` is our copy. Each of its nodes has their number, their label and their `.grad`."""

    def __init__(self, output: Any) -> None:
        self._copies: dict[int, Value] = {}
        self.unknown: list[Value] = []  # made by an op that we do not know
        self.stale: list[Value] = []  # whose number does not follow from their inputs'
        opened, stack = set(), [output]
        while stack:
            node = stack[-1]
            if id(node) not in opened:
                opened.add(id(node))
                stack += [c for c in _children(node)[::-1] if id(c) not in opened and is_foreign(c)]
            elif id(stack.pop()) not in self._copies:
                self._copies[id(node)] = self._copy(node)
        self.output = self._copies[id(output)]

    def require_understood(self) -> None:
        for node in self.unknown[:1]:
            raise ValueError(
                f"gradwalk cannot be sure of the op {node.op!r}, so cannot explain it: give each "
                'node an _op such as "*", keep its children in a tuple, and check any stored slopes'
            )
        for node in self.stale[:1]:
            raise ValueError(
                f"the value of a {node.op} does not follow from its inputs: a .data has changed "
                "since, so compute the expression again, or else that op is wrong or lacks a child"
            )

    def ours(self, node: Any) -> Any:
        return self._copies.get(id(node), node)

    def names(self, variables: Mapping[str, Any] | None) -> dict[str, Any]:
        return {
            name: list(map(self.ours, held)) if isinstance(held, list | tuple) else self.ours(held)
            for name, held in (variables or {}).items()
        }

    def _copy(self, node: Any) -> Value:
        result, children = plain_number(node.data), _children(node)
        if not isfinite(result):
            raise ValueError(f"a {kind_of(node)} holds {node.data!r:.40}, not a finite number")
        if any(is_foreign(child) and id(child) not in self._copies for child in children):
            raise ValueError("this graph has a cycle: a node is among its own inputs")
        operands = [self.ours(c) if is_foreign(c) else plain_number(c) for c in children]
        copy = self._computed(node, operands, result) if operands else Value(result)
        copy.grad = plain_number(getattr(node, "grad", None))
        return copy.named(getattr(node, "label", "") or "")

    def _computed(self, node: Any, operands: list[Any], result: float) -> Value:
        name = str(getattr(node, "_op", "") or "").strip().strip("_").lower()
        slopes = getattr(node, "_local_grads", ())
        readings = list(_readings(name, operands, result, slopes)) if name or slopes else []
        tried = (_if_it_gives(result, *reading) for reading in readings)
        fitting = [copy for copy in tried if copy is not None]
        # In a set, a − b cannot be told from b − a where the two are equal.
        is_unsure = _is_unordered(node) and len({frozenset(c.edges()) for c in fitting}) > 1
        if fitting and not is_unsure:
            return fitting[0]
        is_stale = bool(name and readings and not fitting)
        op, used = readings[0] if is_stale else (_opaque(name, result, len(operands)), operands)
        copy = make_node(op, result, used, list(map(_number, used)))
        (self.stale if is_stale else self.unknown).append(copy)
        return copy


def _if_it_gives(result: float, op: Op, operands: Sequence[Any]) -> Value | None:
    numbers = list(map(_number, operands))
    with suppress(NumericError):
        if isclose(op(*numbers), result, rel_tol=1e-6, abs_tol=1e-12):
            return make_node(op, result, operands, numbers)
    return None


def _held(node: Any) -> Any:
    return (node._prev if hasattr(node, "_prev") else node._children) or ()


def _from_closure(node: Any) -> list[Any]:
    """A set has lost the order of the operands, which the node's own closure may still have."""
    rule = getattr(node, "_backward", None)
    cells = getattr(rule, "__closure__", None) or ()
    held = dict(zip(rule.__code__.co_freevars, cells, strict=True)) if rule and cells else {}
    operands = [held[name].cell_contents for name in ("self", "other") if name in held]
    return operands if set(map(id, operands)) == set(map(id, _held(node))) else []


def _is_unordered(node: Any) -> bool:
    return isinstance(_held(node), set | frozenset) and not _from_closure(node)


def _children(node: Any) -> list[Any]:
    if _is_unordered(node):
        return sorted(_held(node), key=lambda c: (str(getattr(c, "label", "")), plain_number(c)))
    return _from_closure(node) if isinstance(_held(node), set | frozenset) else list(_held(node))


def _number(operand: Any) -> float:
    return float(operand.data if isinstance(operand, Value) else operand)


def _readings(
    name: str, operands: list[Any], result: float, slopes: Sequence[Any]
) -> Iterator[Reading]:
    """What the op may have been, likeliest first. With no name, its stored slopes tell."""
    sign = next((sign for sign in ("**", "^", "pow") if name.startswith(sign)), "")
    if sign and len(operands) == 1:
        with suppress(ValueError):
            yield ops.power, [*operands, float(name.removeprefix(sign).strip("( )"))]
    candidates = [_SPELLINGS[name]] if name in _SPELLINGS else [] if name else _SPELLINGS.values()
    for op in dict.fromkeys(candidates):
        for used in _operand_lists(op, operands, result, is_named=bool(name)):
            if name or _has_slopes(op, used, slopes):
                yield op, used
    if name == "-" and len(operands) == 1:
        yield ops.neg, operands


def _operand_lists(
    op: Op, operands: list[Any], result: float, is_named: bool
) -> Iterator[list[Any]]:
    if len(operands) == len(op.partials):
        yield from (operands, operands[::-1])
    elif len(operands) == 1 and op is ops.power:  # its exponent is not among the children
        with suppress(ArithmeticError, ValueError):
            yield [*operands, round(log(abs(result)) / log(abs(_number(operands[0]))), 6)]
    elif len(operands) == 1 and is_named and op in (ops.add, ops.mul):
        yield operands * 2  # x + x has one child in a set


def _has_slopes(op: Op, operands: Sequence[Any], slopes: Sequence[Any]) -> bool:
    """2 + 2 and 2 · 2 have the same number, but the slopes that they stored tell them apart."""
    numbers = list(map(_number, operands))
    try:
        found = make_node(op, op(*numbers), operands, numbers).edges()
    except NumericError:
        return False
    return all(
        isclose(own, plain_number(s), rel_tol=1e-6)
        for (_, own), s in zip(found, slopes, strict=False)
    )


def _opaque(name: str, result: float, operands: int) -> Op:
    """An op with no known slopes, so that no gradient behind it is judged."""
    slopes = [nan] * operands
    return Op(name or "op", "", lambda _: result, all_partials=lambda *_: slopes, table={})
