"""`Module`: anything with parameters and a `forward`."""

from __future__ import annotations

from collections.abc import Iterator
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
        return _search(self)[0]

    def modules(self) -> list[Module]:
        """This module and all those inside it, once each."""
        return _search(self)[1]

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
    model.train(training)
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


def _search(root: Module) -> tuple[list[Value], list[Module]]:
    parameters: dict[int, Value] = {}
    modules = [root]
    seen = {id(root)}

    def visit(items: Any) -> None:
        for item in items:
            if isinstance(item, Value):
                if item._op is None and type(item) is not Datum:
                    parameters[id(item)] = item
            elif type(item) in _ATOMS or id(item) in seen:
                continue
            elif isinstance(item, Module):
                seen.add(id(item))
                modules.append(item)
                visit(vars(item).values())
            elif isinstance(item, _CONTAINERS):
                seen.add(id(item))
                visit(item.values() if isinstance(item, dict) else item)
            elif getattr(item, "dtype", None) == "object":
                visit(getattr(item, "flat", ()))

    visit(vars(root).values())
    return list(parameters.values()), modules


_ATOMS = frozenset({str, bool, int, float, type(None)})
_CONTAINERS = (list, tuple, dict)
