"""`group`: says which nodes belong together, so that a picture can show them as one box."""

from __future__ import annotations

from contextvars import ContextVar, Token


class Group:
    """One run of a block of code. Each node notes the innermost group that it was made in."""

    __slots__ = ("name", "parent")

    def __init__(self, name: str) -> None:
        self.name, self.parent = name, current_group()


_current: ContextVar[Group | None] = ContextVar("group", default=None)
current_group = _current.get


class group:
    """The nodes that are made inside `with group("step 1"):` belong together. Groups nest."""

    __slots__ = ("_name", "_tokens")

    def __init__(self, name: str) -> None:
        self._name = name
        self._tokens: list[Token[Group | None]] = []

    def __enter__(self) -> None:
        self._tokens.append(_current.set(Group(self._name)))

    def __exit__(self, *error: object) -> None:
        _current.reset(self._tokens.pop())
