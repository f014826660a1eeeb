"""Runs a model and its loss once, and keeps every number that a picture of that needs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from autograd_core import Array, Value, backpropagate, naming, steps, total
from nn import MLP, Layer, LayerCall, Loss, Module, Objective, Table, mode, watching_layers

from ..graph.paper import on_paper, steps_on_paper
from ..graph.selection import MAX_IN_ARRAYS
from ..limits import TooLargeError
from .layers import LayerPass, layers_in_a_row

_MOST_TO_TIDY = 250  # parameters: the numbers of a larger net are not worked on paper


def _is_a_list(thing: object) -> bool:
    return isinstance(thing, list | tuple | range) or getattr(thing, "ndim", 0) > 0


class NetworkPass:
    """This is the model's own pass over a row or a batch, with dropout off.

    `layers` is empty unless the pass took one row through nothing but layers in a row.
    An Array goes in as it is. Your own `forward` gets any other batch row by row, as in `fit`.
    """

    has_numbers = True  # unless the pass was run only to see how the layers are wired

    def __init__(self, model: Module, x: Any, target: Any = None, loss: Loss = "mse") -> None:
        self.model, self.objective = model, Objective(model, loss)
        self.parameters, self._array = model.parameters(), x if isinstance(x, Array) else None
        self.before = {parameter: parameter.data for parameter in self.parameters}
        x = x.data if isinstance(x, Array) else x
        self.is_batch = getattr(x, "ndim", 1) == 2 or (_is_a_list(x) and any(map(_is_a_list, x)))
        self.X = Table(x if self.is_batch else [x], "x", model.input_names)
        is_ours = isinstance(model, MLP | Layer) and self.objective.has_built_in_model()
        if self.is_batch and len(self.X) * len(self.parameters) > MAX_IN_ARRAYS:
            raise TooLargeError(
                f"a batch of {len(self.X):,} is too large for this model: give fewer rows"
            )
        if self.is_batch and is_ours and self.objective.loss_name and self._array is None:
            self._array = Array(list(self.X), "X")
        self.y = None if target is None else self._read(target, is_ours or self._array is None)
        self.x, self.target = self.X[0], self.y[0] if self.y else []

        self.output, self.loss_node, calls = self.forward()
        ends = [] if self.loss_node is None else [self.loss_node]
        self.layers: list[LayerPass] = []
        if not self.is_batch:
            self.layers = layers_in_a_row(calls, self.x, self.output, ends, self.parameters)
        self.sizes = [len(self.x), *(len(layer.W) for layer in self.layers)]
        self.loss = 0.0
        self.grads: dict[Value, float] = {}
        self._work_out(ends)

    def _read(self, target: Any, takes_rows: bool) -> Table:
        y = target.data if isinstance(target, Array) else target
        is_class = isinstance(y, str) or (self.model.class_names and not _is_a_list(y))
        if takes_rows and (self.is_batch or is_class):
            return self.objective.read(self.X, y if self.is_batch else [y])[1]
        has_rows = self.is_batch and _is_a_list(y)
        return Table(y if has_rows else [y], "the target", self.model.output_names)

    def forward(self) -> tuple[Any, Value | None, list[LayerCall]]:
        """Give the output, the loss and the layers' calls, with the parameters as they now are."""
        with mode(self.model, training=False):
            with watching_layers() as calls:
                if self._array is None:
                    outputs = list(map(self.objective.output, self.X))
                    output = outputs if self.is_batch else outputs[0]
                else:
                    output = self.model(self._array)
            return output, self._loss(output, self.y) if self.y else None, calls

    def _loss(self, output: Any, y: Table) -> Value:
        objective, is_matrix = self.objective, isinstance(output, Array) and output.ndim == 2
        if is_matrix and objective.loss_name in ("mse", "bce", "cross_entropy"):
            is_class = objective.loss_name == "cross_entropy" and y.width == 1
            return objective.loss(output, list(y.cells) if is_class else Array(list(y), "Y"))
        if not is_matrix and (self._array is not None or not self.is_batch):
            return objective.loss_of(output, list(y.cells))
        pairs = zip(output.rows() if is_matrix else output, y, strict=True)
        return total(objective.loss_of(*pair) for pair in pairs) / len(y)

    def _work_out(self, ends: list[Value]) -> None:
        is_small = len(self.parameters) <= _MOST_TO_TIDY
        outputs = self.layers[-1].call.a if self.layers else []
        tidied = on_paper(*outputs, *ends) if is_small else {}

        def shown(nodes: Sequence[Value]) -> list[Value]:
            return [tidied.get(node, node) for node in nodes]

        for loss in shown(ends):
            self.loss = loss.data
            if is_small:
                self.grads = {s.input: s.total for s in steps_on_paper(steps(loss), loss)}
            else:
                self.grads = backpropagate(loss)
        for layer in self.layers:
            z, a = shown(layer.call.z), shown(layer.call.a)
            layer.z, layer.a = [node.data for node in z], [node.data for node in a]
            if ends:
                slopes = backpropagate(total(a))  # but for a softmax, each a has one z
                layer.slope = [slopes.get(node, 0.0) for node in z]
                layer.delta, layer.by_output = self.gradients(z), self.gradients(a)
                layer.by_weight = list(map(self.gradients, layer.weights))

    def gradients(self, nodes: Sequence[Value]) -> list[float]:
        return [self.grads.get(node, 0.0) for node in nodes]

    def target_by_output(self) -> list[float]:
        """Give the target, with a class's index spelt out as a distribution."""
        if len(self.target) == 1 < self.sizes[-1] and self.objective.loss_name:
            return [float(j == self.target[0]) for j in range(self.sizes[-1])]
        return self.target

    def true_classes(self) -> list[int]:
        """List the output neuron that the target names, if it is one class of several."""
        is_of_classes = (
            self.objective.loss_name in ("cross_entropy", "kl") or self.model.class_names
        )
        spelt_out = self.target_by_output() if self.layers else []
        return [spelt_out.index(1)] if is_of_classes and spelt_out[1:] and 1 in spelt_out else []

    @property
    def class_name(self) -> str:
        classes, is_lone = self.model.class_names or (), self.target in ([0], [1])
        places = self.true_classes() or ([int(self.target[0])] if is_lone else [])
        return "".join(str(classes[place]) for place in places if place < len(classes))

    def variables(self) -> dict[str, Any]:
        """Give names for a picture of the graph, as `names=locals()` would."""
        output = {"ŷ": self.output} if isinstance(self.output, Value) else {}
        return vars(self.model) | output | {"L": self.loss_node}

    def names(self) -> tuple[Sequence[object], Sequence[object]]:
        """Name the inputs and the output neurons. A lone output stands for the second class."""
        inputs = self.model.input_names or self.X.columns or ()
        has_names = any(own != f"x{naming.subscript(i)}" for i, own in enumerate(inputs, 1))
        classes = (self.model.class_names or ())[-self.sizes[-1] :]
        return inputs if has_names else (), classes or self.model.output_names or ()
