"""A module's parameters are found here, wherever it keeps them."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Mapping
from functools import cache
from types import ModuleType, SimpleNamespace
from typing import Any

from autograd_core import Array, Value, topological_order, values_of

from .module_base import ModuleBase

_DEEPEST = 4  # objects within objects; a logger or a figure would otherwise lead everywhere
_ATOMS = frozenset({str, bool, int, float, type(None)})


class Datum(Value):
    """A Datum is an input or a target, and so is no parameter even if a module keeps it."""

    __slots__ = ()


class Contents:
    """This lists all that a module holds, at any depth."""

    def __init__(self, module: ModuleBase) -> None:
        self.leaves: dict[object, Value] = {}
        self.computed: list[Value] = []
        self._name = type(module).__name__
        self._seen: dict[int, Any] = {}
        self._search([module], 0)

    def modules(self) -> list[Any]:
        return [item for item in self._seen.values() if isinstance(item, ModuleBase)]

    def parameters(self) -> list[Value]:
        """Return the leaves. Refuse a weight such as `Value(1.0) * 0.1`, which is none of them."""
        for value in self.computed:
            if not _was_left_by_forward(value) and not any(
                node in self.leaves or isinstance(node, Datum) for node in topological_order(value)
            ):
                raise not_a_leaf(value, f"this {self._name} holds")
        return list(self.leaves.values())

    def _search(self, items: Iterable[Any], depth: int) -> None:
        seen, leaves = self._seen, self.leaves
        for item in items:
            kind: Any = type(item)
            if kind is Value and item.operation is None:
                leaves[item] = item
            elif kind in _ATOMS or (key := id(item)) in seen:
                continue
            elif kind is list or kind is tuple:
                seen[key] = item
                self._search(item, depth)
            elif _is_built_in_module(kind):  # the usual case, which has no class attributes
                seen[key] = item
                self._search(vars(item).values(), 0)
            elif not isinstance(item, Value):
                is_module = isinstance(item, ModuleBase)
                parts, below = parts_of(item, is_module, depth)
                if parts or is_module:
                    seen[key] = item
                    self._search(parts.values(), below)
            elif item.operation is None and not isinstance(item, Datum):
                leaves[key] = item  # a tracer refuses to be hashed
            elif kind is Value:
                self.computed.append(item)


@cache
def _is_built_in_module(kind: type) -> bool:
    return issubclass(kind, ModuleBase) and kind.__module__.startswith("nn.")


def _was_left_by_forward(value: Value) -> bool:
    group = value.group
    while group and group.owner is None and group.order:  # an old pickle has neither field
        group = group.parent
    return group is not None


def not_a_leaf(weight: Value, holder: str) -> ValueError:
    return ValueError(
        f"{holder} a weight that is not a leaf but the result of {weight.op}, so it cannot be "
        "trained. Compute the number first, as in Value(1.0 * 0.1) or Array(0.1 * numbers), and "
        "change it with w.data -= step. Keep a constant as a plain number, and do other "
        "arithmetic in forward"
    )


def trainable(parameters: Iterable[Any]) -> list[Value]:
    """Return the Values that an optimizer was given, once each, if it can train them all."""
    if not isinstance(parameters, Iterable):
        raise TypeError("an optimizer takes a list of Values, such as model.parameters()")
    found = values_of(*parameters)
    if not found or not all(isinstance(parameter, Value) for parameter in found):
        raise ValueError("an optimizer needs one or more Values, such as model.parameters()")
    for parameter in found:
        if parameter.op:
            raise not_a_leaf(parameter, "the optimizer was given")
    return list(dict.fromkeys(found))


def parts_of(holder: Any, is_module: bool, depth: int) -> tuple[Mapping[Any, Any], int]:
    """Return the parts by name or position, and how many plain objects deep they are.

    A name starts with a dot if it is of a class attribute, or of a plain object's.
    """
    if is_module:
        shared = {
            f".{name}": part
            for kind in reversed(type(holder).__mro__)
            if kind.__module__.partition(".")[0] not in ("nn", "builtins", "abc", "typing")
            for name, part in vars(kind).items()
            if not name.startswith("__")
            and not hasattr(part, "__get__")
            and name not in vars(holder)
        }
        return vars(holder) | _slots_of(holder) | shared, 0
    if isinstance(holder, SimpleNamespace):
        return vars(holder), depth
    if isinstance(holder, dict):
        return holder, depth
    if isinstance(holder, Array):
        return dict(enumerate(map(tuple, holder.rows()) if holder.ndim == 2 else holder)), depth
    if isinstance(holder, list | tuple | deque):
        return dict(enumerate(holder)), depth
    if hasattr(type(holder), "dtype"):
        is_of_objects = holder.dtype == "object" and holder.ndim
        return dict(enumerate(holder)) if is_of_objects else {}, depth
    if isinstance(holder, set | frozenset) and any(map(_is_trainable, holder)):
        raise TypeError("a module's weights need an order, and a set has none: use a list")
    is_ours = type(holder).__module__.partition(".")[0] in ("nn", "autograd_core")
    if depth == _DEEPEST or is_ours or isinstance(holder, type | ModuleType):
        return {}, depth
    attributes = {f".{name}": part for name, part in getattr(holder, "__dict__", {}).items()}
    return attributes | _slots_of(holder), depth + 1


def _slots_of(holder: Any) -> dict[str, Any]:
    names = [name for kind in type(holder).__mro__ for name in vars(kind).get("__slots__", ())]
    return {f".{n}": getattr(holder, n) for n in names if n[:2] != "__" and hasattr(holder, n)}


def _is_trainable(thing: object) -> bool:
    return isinstance(thing, Value | Array) or hasattr(thing, "parameters")
