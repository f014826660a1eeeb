"""`Module`: anything with parameters and a `forward`."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any, Self

from autograd_core import Value

from .datum import Datum


class Module:
    """Define `forward(x)`. The parameters are the leaf Values among the attributes, at any depth
    of lists, tuples, dicts, object arrays and sub-modules.

    Set `pure = True` if `forward` depends on nothing but its input and the parameters. `fit` and
    `predict` may then compile it.
    """

    pure = False
    training = True

    def forward(self, x: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a method forward(self, x)")

    def __call__(self, *inputs: Any) -> Any:
        return self.forward(*inputs)

    def parameters(self) -> list[Value]:
        """Every parameter, once each."""
        found: dict[object, Value] = {}
        _search([self], found, {})
        return list(found.values())

    def modules(self) -> list[Module]:
        """This module and all those inside it, once each."""
        seen: dict[int, Any] = {}
        _search([self], {}, seen)
        return [item for item in seen.values() if isinstance(item, Module)]

    def zero_grad(self) -> None:
        for parameter in self.parameters():
            parameter.grad = 0.0

    def freeze(self, frozen: bool = True) -> Self:
        """Stop optimizers from changing these parameters, or with False let them again."""
        for parameter in self.parameters():
            parameter.frozen = frozen
        return self

    def train(self, training: bool = True) -> Self:
        """Turn dropout on."""
        for module in self.modules():
            module.training = training
        return self

    def eval(self) -> Self:
        """Turn dropout off."""
        return self.train(False)

    def predict(self, X: Any, engine: str = "auto") -> list[Any]:
        """The outputs for each row of `X` as floats, with dropout off."""
        from .prediction import predict  # the engines are built on Module

        return predict(self, X, engine)


@contextmanager
def mode(model: Module, training: bool) -> Iterator[None]:
    """Train or evaluate inside the block, then put each module back as it was."""
    before = [(module, module.training) for module in model.modules()]
    for module, _ in before:
        module.training = training
    try:
        yield
    finally:
        for module, was_training in before:
            module.training = was_training


def parts_of(holder: Any) -> Mapping[Any, Any]:
    """What a module or a container holds, by name or position. Anything else holds nothing."""
    if isinstance(holder, Module | SimpleNamespace):
        return vars(holder)
    if isinstance(holder, list | tuple | deque) or getattr(holder, "dtype", None) == "object":
        return dict(enumerate(holder))
    return holder if isinstance(holder, dict) else {}


def _search(items: Iterable[Any], parameters: dict[object, Value], seen: dict[int, Any]) -> None:
    """Gather the parameters, and each container and module that is passed on the way."""
    for item in items:
        kind = type(item)
        if kind is Value:
            if item._op is None:
                parameters[item] = item
        elif kind in _ATOMS or (key := id(item)) in seen:
            continue
        elif kind is list or isinstance(item, Module):
            seen[key] = item
            _search(item if kind is list else item.__dict__.values(), parameters, seen)
        elif parts := parts_of(item):
            seen[key] = item
            _search(parts.values(), parameters, seen)
        elif isinstance(item, Value) and item._op is None and not isinstance(item, Datum):
            parameters[key] = item  # a probe in a recording refuses to be hashed


_ATOMS = frozenset({str, bool, int, float, type(None)})
