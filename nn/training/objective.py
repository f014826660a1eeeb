"""An `Objective` is a model with its loss, as a function of one sample."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from math import isclose
from typing import Any, TypeAlias

from autograd_core import Array, NumericError, Value, group, kind_of, topological_order

from ..data import Table, as_row, is_list, read_samples
from ..data.classification import Pair, binary_labels, require_an_output_for_each, true_classes
from ..data.labels import Label, read_labels, row_name
from ..datum import as_values
from ..dropout import Dropout
from ..losses import binary_cross_entropy, cross_entropy, half_squared_error, kl_divergence, mse
from ..module import Module
from ..support.loss_inputs import TO_BINARY, require_probability, target_distribution
from ..support.module_base import mode
from ..support.parameters import Contents, not_a_leaf
from .purity import has_built_in_activation, is_built_in, is_pure

Loss: TypeAlias = str | Callable[[Any, Any], Value]
_MANY_CLASSES = 'for more than two classes, have an output for each and use loss="cross_entropy"'


def _kl(prediction: Any, target: Any) -> Value:
    return kl_divergence(target_distribution(target, len(as_row(prediction))), as_row(prediction))


LOSSES: dict[str, Callable[[Any, Any], Value]] = {
    "mse": mse,
    "half_squared_error": half_squared_error,
    "bce": binary_cross_entropy,
    "cross_entropy": cross_entropy,
    "kl": _kl,
}


class Objective:
    """This runs `model`, and then `loss`, on one sample. Your own code is always handed Values."""

    def __init__(self, model: Module, loss: Loss = "mse") -> None:
        if not isinstance(model, Module):
            raise TypeError(f"the model must be an nn.Module, not a {kind_of(model)}")
        if not callable(loss) and loss not in LOSSES:
            raise ValueError(
                f"unknown loss {loss!r}: choose from {', '.join(LOSSES)}, "
                "or give a function f(prediction, target)"
            )
        self.model = model
        self.names = model.input_names, model.output_names
        # None until the training rows are read, and then empty if their targets are numbers.
        self.class_names: tuple[Label, ...] | None = None
        self.binary_labels = model.binary_labels
        self.loss = loss if callable(loss) else LOSSES[loss]
        if self.loss is kl_divergence:  # it takes its arguments the other way round
            self.loss = _kl
        self.loss_name = next((name for name, f in LOSSES.items() if f is self.loss), "")
        self.is_squared_error = self.loss in (mse, half_squared_error)
        self._largest_wins: bool | None = True  # as with every built-in loss
        self.look_inside()

    def look_inside(self) -> None:
        """Find the model's parts, at the start and whenever they may have changed."""
        found = Contents(self.model)
        self.modules, self._held = found.modules(), found.computed
        self.size = len(found.leaves)
        self._own_code = not all(map(is_built_in, self.modules))

    def output(self, x: list[Any]) -> Any:
        if not self._own_code:
            return self.model(x)
        with as_values(x) as values:
            return self.model(values)

    def loss_of(self, prediction: Any, y: list[Any]) -> Value:
        if self.loss_name:
            return self.loss(prediction, y[0] if len(y) == 1 else y)
        with as_values(y) as values, group("loss"):
            result = self.loss(prediction, values[0] if len(y) == 1 else values)
        if not isinstance(result, Value):
            raise TypeError(
                f"the loss must return one Value, not a {kind_of(result)}: keep to Values all the "
                "way, with no .data, and with relu(v) or maximum(a, b) in place of max"
            )
        return result

    def __call__(self, x: list[Any], y: list[Any]) -> Value:
        return self.loss_of(self.output(x), y)

    def read(self, X: Any, y: Any, which: str = "") -> tuple[Table, Table]:
        """Return the data as tables, with every target checked before any training starts."""
        is_first = self.class_names is None
        classes = (self.model.class_names or None) if is_first else self.class_names
        inputs, targets = read_samples(X, y, which, self.names, classes)
        self.names = self.names[0] or inputs.columns, self.names[1] or targets.columns
        with mode(self.model, training=False):
            self.first_output = self.output(inputs[0])
        outputs = self.outputs = len(as_row(self.first_output))
        if is_first:
            if not classes and targets.classes and len(targets.classes) < outputs:
                targets = _with_absent_classes(inputs, y, outputs) or targets
            self._learn_classes(targets)
        if targets.classes:
            targets = self._as_the_loss_takes_them(targets)
        if (self.is_squared_error or self.loss_name == "bce") and outputs != targets.width:
            raise ValueError(
                f"the model has {outputs} outputs, but {targets.name} has {targets.width} columns"
                + ('; for class numbers use loss="cross_entropy"' if targets.width == 1 else "")
            )
        self._check_each_target(targets, y)
        if is_first and not self.loss_name and self.is_classifier:
            self._largest_wins = self._rewards_the_right_output(targets)
        return inputs, targets

    def _check_each_target(self, targets: Table, y: Any) -> None:
        is_binary = self.loss_name == "bce"
        if not is_binary and (self.loss_name not in ("cross_entropy", "kl") or self.outputs == 1):
            return
        rows = targets.cells.tolist() if targets.width == 1 else list(map(tuple, targets))
        for row in dict.fromkeys(rows):
            try:
                if not is_binary:
                    target_distribution(row, self.outputs)
                for label in as_row(row) if is_binary else ():
                    remedy = TO_BINARY if label == -1 else _MANY_CLASSES
                    require_probability(label, "the label", remedy)
            except ValueError as error:
                where = row_name(y, rows.index(row))
                raise ValueError(f"{targets.name}, row {where}: {error}") from None

    def _rewards_the_right_output(self, targets: Table) -> bool | None:
        """Say whether the loss falls as the first row's class gains, or None if it cannot tell."""
        if not (classes := self.classes_in(targets)):
            return None
        losses = []
        for winner in classes[0], (classes[0] + 1) % max(2, self.outputs):
            # These numbers can pass for probabilities and for logits.
            numbers = [0.5 / self.outputs + 0.5 * (i == winner) for i in range(self.outputs)]
            if self.outputs == 1:
                numbers = [sum(self.binary_labels or (0, 1)) / 2 + (0.25 if winner else -0.25)]
            with suppress(NumericError, ValueError):
                losses.append(self._loss_at(numbers, targets[0]))
        return losses[0] < losses[1] if len(set(losses)) == 2 else None

    def _loss_at(self, outputs: list[float], target: list[float]) -> float:
        values = list(map(Value, outputs))
        if isinstance(self.first_output, Array):
            return self.loss_of(Array(values), target).data
        return self.loss_of(values if is_list(self.first_output) else values[0], target).data

    def _learn_classes(self, targets: Table) -> None:
        """Names from an earlier fit stay for as long as the targets can be read as theirs."""
        self.class_names = targets.classes or ()
        if self.model.class_names and true_classes(targets, self.outputs):
            self.class_names = tuple(self.model.class_names)
        if self.class_names:
            require_an_output_for_each(self.class_names, self.outputs)
        if self.outputs > 1 or (self.class_names and self.loss_name):
            self.binary_labels = None
        elif self.class_names:
            self.binary_labels = self._what_the_loss_aims_at() or self.binary_labels
        elif not (self.binary_labels and true_classes(targets, 1, self.binary_labels)):
            pair = binary_labels(targets)
            # A loss of your own may take the output for a logit, which turns at 0 and not at ½.
            self.binary_labels = pair if self.loss_name or pair != (0, 1) else None

    def _what_the_loss_aims_at(self) -> Pair | None:
        """A lone output turns from one class to the other where the loss is the same for both."""
        if getattr(as_row(self.first_output)[0], "op", None) == "sigmoid":
            return 0, 1
        for pair in (0, 1), (-1, 1):
            with suppress(NumericError, ValueError):
                if isclose(*(self._loss_at([sum(pair) / 2], [label]) for label in (0.0, 1.0))):
                    return pair
        return None

    def _as_the_loss_takes_them(self, targets: Table) -> Table:
        """A loss that pairs each output with a target gets a class as a row of 0s and one 1."""
        if targets.width == self.outputs or not (self.is_squared_error or self.loss_name == "bce"):
            return targets
        rows = [[float(i == k) for i in range(self.outputs)] for k in range(self.outputs)]
        spelt_out = Table([rows[int(position)] for position in targets.cells], targets.name)
        spelt_out.classes = targets.classes
        return spelt_out

    @property
    def is_classifier(self) -> bool:
        """After `read`, say whether it is known how the outputs give a class."""
        if not all(isinstance(output, Value | float) for output in as_row(self.first_output)):
            return False
        if not self._largest_wins:
            return False
        if self.outputs == 1:
            return bool(self.binary_labels or (self.class_names and self.loss_name))
        return bool(self.class_names or self.loss_name)

    def classes_in(self, targets: Table) -> list[int] | None:
        """After `read`, return each row's class as a position, if these targets give it one."""
        pair = (0, 1) if targets.classes else self.binary_labels or (0, 1)
        return true_classes(targets, self.outputs, pair) if self.is_classifier else None

    def name_the_model(self) -> None:
        """After `read`, let the model remember its columns and classes."""
        model = self.model
        if any(self.names):
            model.input_names, model.output_names = self.names
        model.class_names, model.binary_labels = self.class_names or None, self.binary_labels
        if self._largest_wins is False:  # `classify` would give the wrong names
            model.class_names = model.binary_labels = None

    def require_trainable(self, parameters: list[Value]) -> None:
        """After `read`, refuse a weight that `forward` uses and that training would never move."""
        if not self._held and self.has_built_in_model():
            return
        trained = set(parameters)
        held = set(Contents(self.model).computed).intersection(self._held)
        outputs = [output for output in flattened(self.first_output) if isinstance(output, Value)]
        for node in topological_order(*outputs):
            if node in held:
                raise not_a_leaf(node, "forward uses")
            if node.parameter and not node.frozen and node not in trained:
                raise ValueError(
                    f"forward uses the parameter {node!r}, which model.parameters() cannot find, "
                    "so it would not be trained: keep it in an attribute of the model, give it to "
                    "the optimizer, or set its .frozen to True"
                )

    @contextmanager
    def forgetting_tracers(self, x: list[float]) -> Iterator[None]:
        """After a recording, run once on real numbers, in case `forward` kept one of its Values."""
        try:
            yield
        finally:
            if self._own_code:
                with mode(self.model, training=False), suppress(NumericError):
                    self.output(x)

    def dropouts(self) -> list[Dropout]:
        return [module for module in self.modules if isinstance(module, Dropout)]

    def has_built_in_model(self) -> bool:
        return not self._own_code and all(map(has_built_in_activation, self.modules))

    def is_built_in(self) -> bool:
        """Say whether none of your own code runs. Only that can have hidden state."""
        return bool(self.loss_name) and self.has_built_in_model()

    def is_pure(self) -> bool:
        """Say whether it is known that no hidden state can change what one recording sees."""
        return is_pure(self.modules, None if self.loss_name else self.loss)


def _with_absent_classes(inputs: Table, y: Any, outputs: int) -> Table | None:
    """A categorical column may declare classes that these rows lack, and the model expects."""
    labels = read_labels(y, "y")
    if labels and len(labels.categories) == outputs:
        return read_samples(inputs, y, classes=labels.categories)[1]
    return None


def flattened(output: Any) -> Iterator[Any]:
    if is_list(output):
        for part in output:
            yield from flattened(part)
    else:
        yield output
