"""`Module`: anything with parameters and a `forward`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from autograd_core import Value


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


class Datum(Value):
    """An input or a target, as `fit` hands it to your own `forward` or loss.

    It is no parameter even if you keep it, and `target == 1` compares the number.
    """

    __slots__ = ()
    __hash__ = Value.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other if isinstance(other, Value) else self.data == other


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
        elif isinstance(item, list | tuple | dict):
            seen[key] = item
            _search(item.values() if isinstance(item, dict) else item, parameters, seen)
        elif isinstance(item, Value):
            if item._op is None and kind is not Datum:
                parameters[key] = item  # a probe in a recording refuses to be hashed
        elif getattr(item, "dtype", None) == "object":
            _search(getattr(item, "flat", ()), parameters, seen)


_ATOMS = frozenset({str, bool, int, float, type(None)})
