"""`group`: says which nodes belong together, so that a picture can show them as one box."""

from __future__ import annotations

from contextvars import ContextVar, Token


class Group:
    """One run of a block of code. Each node notes the innermost group that it was made in."""

    __slots__ = ("name", "parent")

    def __init__(self, name: str) -> None:
        self.name, self.parent = name, current_group()


_current: ContextVar[Group | None] = ContextVar("group", default=None)
current_group, close_group = _current.get, _current.reset


def open_group(name: str) -> Token[Group | None]:
    """With `close_group`, this is `group` for code that runs very often."""
    begun = object.__new__(Group)
    begun.name, begun.parent = name, current_group()
    return _current.set(begun)


class group:
    """The nodes that are made inside `with group("step 1"):` belong together. Groups nest."""

    __slots__ = ("_name", "_tokens")

    def __init__(self, name: str) -> None:
        self._name = name
        self._tokens: list[Token[Group | None]] = []

    def __enter__(self) -> None:
        self._tokens.append(open_group(self._name))

    def __exit__(self, *error: object) -> None:
        close_group(self._tokens.pop())
