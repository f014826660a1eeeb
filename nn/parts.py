"""What a module, a container or an object of your own holds."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from types import ModuleType, SimpleNamespace
from typing import Any

from autograd_core import Value

_DEEPEST = 4  # objects within objects; a logger or a figure would otherwise lead everywhere


def parts_of(holder: Any, is_module: bool, depth: int) -> tuple[Mapping[Any, Any], int]:
    """The parts by name or position, and how many plain objects deep they are.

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
    return isinstance(thing, Value) or hasattr(thing, "parameters")
