"""`Module`: anything with parameters and a `forward`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Any, Self

from autograd_core import Value, close_group, open_group, topological_order

from .classification import Pair, accuracy, classify
from .data import by_name
from .datum import Datum
from .labels import Label
from .parts import parts_of

# What `mode` has set, by the module's id. Each thread has its own, so none disturbs another.
_modes: ContextVar[dict[int, bool] | None] = ContextVar("modes", default=None)


class Module:
    """Define `forward(x)`. The parameters are the leaf Values among the attributes, at any depth
    of lists, tuples, dicts, object arrays, your own objects and sub-modules.

    Set `pure = True` if `forward` depends on nothing but its input and the parameters. `fit` and
    `predict` may then compile it.
    """

    pure = False
    input_names: tuple[str, ...] | None = None  # the columns of the data frame it was fitted on
    output_names: tuple[str, ...] | None = None
    binary_labels: Pair | None = None  # (0, 1) or (-1, 1), if its one output was fitted on those
    _may_hold_results = False  # as it may once `forward` has run

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.__module__.startswith("nn."):
            _BUILT_IN.add(cls)

    def forward(self, x: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a method forward(self, x)")

    def __call__(self, *inputs: Any) -> Any:
        if not self._may_hold_results and not (found := Contents(self)).lost_weights():
            for module in found.modules():
                module._may_hold_results = True
        if self.input_names and len(inputs) == 1:
            inputs = (by_name(inputs[0], self.input_names, "x", is_row=True),)
        token = open_group(type(self).__name__)
        try:
            return self.forward(*inputs)
        finally:
            close_group(token)

    def parameters(self) -> list[Value]:
        """Every parameter, once each."""
        found = Contents(self)
        if found.computed and (lost := found.lost_weights()):
            raise not_a_leaf(lost[0], f"this {type(self).__name__} holds")
        return list(found.leaves.values())

    def modules(self) -> list[Module]:
        """This module and all those inside it, once each."""
        return Contents(self).modules()

    def zero_grad(self) -> None:
        for parameter in self.parameters():
            parameter.grad = 0.0

    def freeze(self, frozen: bool = True) -> Self:
        """Stop optimizers from changing these parameters, or with False let them again."""
        for parameter in self.parameters():
            parameter.frozen = frozen
        return self

    @property
    def training(self) -> bool:
        """Whether dropout is on."""
        return bool((_modes.get() or {}).get(id(self), vars(self).get("training", True)))

    @training.setter
    def training(self, training: bool) -> None:
        if id(self) in (modes := _modes.get() or {}):
            modes[id(self)] = training
        else:
            vars(self)["training"] = training

    @property
    def class_names(self) -> tuple[Label, ...] | None:
        """The classes in the order of the outputs, if it was fitted on text or categories."""
        return vars(self).get("class_names")

    @class_names.setter
    def class_names(self, names: Any) -> None:
        is_array = hasattr(names, "tolist")  # such as a LabelEncoder's classes_
        vars(self)["class_names"] = tuple(names.tolist()) if is_array else names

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
        return Module._predict(self, X, engine)

    def _predict(self, X: Any, engine: str) -> list[Any]:
        # nn.training has the two engines. It is built on this file, and loads on first use.
        outputs: list[Any] = import_module("nn.training").predict(self, X, engine)
        return outputs

    def classify(self, X: Any, engine: str = "auto") -> list[Label]:
        """The likeliest class for each row of `X`, as one of the labels that it was fitted on."""
        return classify(self, X, engine)

    def accuracy(self, X: Any, y: Any, engine: str = "auto") -> float:
        """The share of the rows, from 0 to 1, whose likeliest class is the one in `y`."""
        return accuracy(self, X, y, engine)

    def _is_weight(self, held: Value) -> bool:
        """Whether this computed Value was surely not left here by `forward`."""
        return not self._may_hold_results


@contextmanager
def mode(model: Module, training: bool) -> Iterator[None]:
    """Train or evaluate inside the block. The model itself is not changed."""
    modules = model.modules()  # kept alive, so that no id is used again
    token = _modes.set((_modes.get() or {}) | dict.fromkeys(map(id, modules), training))
    try:
        yield
    finally:
        _modes.reset(token)


def not_a_leaf(weight: Value, holder: str) -> ValueError:
    return ValueError(
        f"{holder} a weight that is not a leaf but the result of {weight.op}, so it cannot be "
        "trained. Compute the number first, as in Value(1.0 * 0.1), and change it with "
        "w.data -= step. Keep a constant as a plain number, and do other arithmetic in forward"
    )


class Contents:
    """All that a module holds, at any depth."""

    def __init__(self, module: Module) -> None:
        self.leaves: dict[object, Value] = {}
        self.computed: list[tuple[Value, Module]] = []  # each with the module that holds it
        self._seen: dict[int, Any] = {}
        self._search([module], module, 0)

    def modules(self) -> list[Module]:
        return [item for item in self._seen.values() if isinstance(item, Module)]

    def lost_weights(self) -> list[Value]:
        """Weights such as `Value(1.0) * 0.1`, which no optimizer would ever hear of."""
        return [
            value
            for value, holder in self.computed
            if holder._is_weight(value)
            and not any(n in self.leaves or isinstance(n, Datum) for n in topological_order(value))
        ]

    def _search(self, items: Iterable[Any], holder: Module, depth: int) -> None:
        seen, leaves = self._seen, self.leaves
        for item in items:
            kind = type(item)
            if kind is Value and item.operation is None:
                leaves[item] = item
            elif kind in _ATOMS or (key := id(item)) in seen:
                continue
            elif kind is list:
                seen[key] = item
                self._search(item, holder, depth)
            elif kind in _BUILT_IN:  # the usual case, which has no class attributes
                seen[key] = item
                self._search(item.__dict__.values(), item, 0)
            elif not isinstance(item, Value):
                is_module = isinstance(item, Module)
                parts, below = parts_of(item, is_module, depth)
                if parts or is_module:
                    seen[key] = item
                    self._search(parts.values(), item if is_module else holder, below)
            elif item.operation is None and not isinstance(item, Datum):
                leaves[key] = item  # a probe in a recording refuses to be hashed
            elif kind is Value:
                self.computed.append((item, holder))


_BUILT_IN: set[type] = set()
_ATOMS = frozenset({str, bool, int, float, type(None)})
