"""`Trial`: one small expression, run on a student's engine and on ours."""

from __future__ import annotations

import inspect
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from math import nan
from traceback import extract_tb
from types import CodeType
from typing import Any

from autograd_core import Value

from ...graph.foreign import plain_number

Numbers = dict[str, float]


@lru_cache
def _leaf_options(kind: type) -> dict[str, bool]:
    """An engine in PyTorch's style gives a gradient only to the leaves that ask for one."""
    asks = "requires_grad" in inspect.signature(kind.__init__).parameters  # type: ignore[misc]
    return {"requires_grad": True} if asks else {}


def evaluated(source: str, kind: type, point: Mapping[str, float]) -> dict[str, Any]:
    """Each named node of `source`, which is our own text and ends by making y."""
    nodes = {name: kind(number, **_leaf_options(kind)) for name, number in point.items()}
    exec(source, {"__builtins__": {"abs": abs}}, nodes)
    return nodes


def is_close(theirs: float, true: float) -> bool:
    return abs(theirs - true) <= 1e-5 * abs(true) + 1e-9


class Trial:
    """`values` and `grads` are the student's by name, and `true_values` and `true_grads` ours."""

    def __init__(self, kind: type, source: str, point: Numbers, seeded: bool = False) -> None:
        self.source, self.point = source, point
        ours = evaluated(source, Value, point)
        ours["y"].backward()
        self.true_values = {name: node.data for name, node in ours.items()}
        self.true_grads = {name: node.grad for name, node in ours.items()}
        self.nodes: dict[str, Any] = {}
        self.values: Numbers = {}
        self.grads: Numbers = {}
        self.called: list[CodeType] = []  # the student's functions that the forward pass ran
        self.backward_calls = 0
        self.error: BaseException | None = None
        try:
            self._run(kind, seeded)
        except (Exception, SystemExit) as error:
            self.error = error

    def _run(self, kind: type, seeded: bool) -> None:
        with _calls_noted(self.called):
            nodes = self.nodes = evaluated(self.source, kind, self.point)
        made = sum(code.co_name == "__init__" for code in self.called)
        if nodes["y"] is None and made > len(self.point):
            raise TypeError("it makes a node, but does not return it")
        if nodes["y"] is None or nodes["y"] is NotImplemented:
            raise NotImplementedError  # a stub
        if not hasattr(nodes["y"], "backward"):
            raise TypeError(f"the result is a bare {type(nodes['y']).__name__}, and not a node")
        self.values = {name: plain_number(node.data) for name, node in nodes.items()}
        if seeded:
            nodes["y"].grad = 1.0
        with _calls_noted(calls := list[CodeType]()):
            nodes["y"].backward()
        self.backward_calls = len(calls)
        self.grads = {k: plain_number(getattr(node, "grad", nan)) for k, node in nodes.items()}

    @property
    def wrong_value(self) -> str | None:
        wrong = (k for k, value in self.values.items() if not is_close(value, self.true_values[k]))
        return next(wrong, None)

    @property
    def wrong_leaves(self) -> list[str]:
        """Only leaves decide, since a right engine need not keep the other gradients."""
        return [n for n in self.point if not is_close(self.grads.get(n, nan), self.true_grads[n])]

    @property
    def first_wrong(self) -> str:
        """The wrong gradient that is nearest to the output."""
        keeps_inner = any(grad for name, grad in self.grads.items() if name not in self.point)
        inner = [name for name in reversed(self.grads) if name not in self.point and keeps_inner]
        wrong = [name for name in inner if not is_close(self.grads[name], self.true_grads[name])]
        return [*wrong, *self.wrong_leaves][0]

    @property
    def ok(self) -> bool:
        return not (self.error or self.wrong_value or self.wrong_leaves)

    @property
    def has_node_for_gradient(self) -> bool:
        return any(hasattr(self.nodes[name].grad, "backward") for name in self.point)

    def gives(self, **grads: float) -> bool:
        return all(is_close(self.grads.get(name, nan), grad) for name, grad in grads.items())


def described(error: BaseException) -> str:
    """The error, and the last line of the student's that it passed through."""
    text = f"{type(error).__name__}: {error}"[:200].removesuffix(": ")
    ours = ("<string>", os.path.dirname(__file__) + os.sep)
    theirs = [f for f in extract_tb(error.__traceback__) if not f.filename.startswith(ours)]
    return f"{text} (line {theirs[-1].lineno}, in {theirs[-1].name})" if theirs else text


@contextmanager
def _calls_noted(calls: list[CodeType]) -> Iterator[None]:
    def note(frame: Any, event: str, _: Any) -> None:
        if event == "call" and len(calls) < 100_000:
            calls.append(frame.f_code)

    before = sys.getprofile()
    sys.setprofile(note)
    try:
        yield
    finally:
        sys.setprofile(before if callable(before) else None)
