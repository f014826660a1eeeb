"""`Measurements`: what a diagnosis is based on."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from math import isfinite
from statistics import fmean
from typing import Any

import numpy as np

from autograd_core import Value, backpropagate, gradients, number_of
from nn import Layer, Neuron, Objective, Table, as_row
from nn.randomness import generator

_MOST_ROWS, _MOST_WORK = 256, 3_000_000  # rows, and rows × parameters


class Measurements:
    """Each neuron's z and δ over a sample of the rows, found in the graph of any Module."""

    def __init__(self, objective: Objective, X: Table, y: Table) -> None:
        model = objective.model
        self.objective, self.X, self.y, self.parameters = objective, X, y, model.parameters()
        self.layers = [m.neurons for m in model.modules() if isinstance(m, Layer)]
        in_layers = {id(neuron) for layer in self.layers for neuron in layer}
        self.layers += [
            [m] for m in model.modules() if isinstance(m, Neuron) and id(m) not in in_layers
        ]
        owner: dict[object, Neuron] = {
            neuron.w[0] if neuron.b is None else neuron.b: neuron
            for layer in self.layers
            for neuron in layer
        }

        count = min(len(X), _MOST_ROWS, max(24, _MOST_WORK // max(1, len(self.parameters))))
        self.rows = sorted(generator(0, "diagnosis").sample(range(len(X)), count))
        self.z: dict[Neuron, list[float]] = defaultdict(list)
        self.delta: dict[Neuron, list[float]] = defaultdict(list)
        self.reached: set[Value] = set()
        self.loss = self.chance = 0.0
        self.outputs: list[Any] = []
        self.last_layer = (
            [p for n in self.layers[-1] for p in n.parameters()] if self.layers else []
        )
        self.pulls: list[list[float]] = []  # each row's gradient at the last layer
        for turn, row in enumerate(self.rows):
            output = objective.output(X[row])
            loss = objective.loss_of(output, y[row])
            grads = backpropagate(loss)
            if not all(isfinite(grads.get(parameter, 0.0)) for parameter in self.parameters):
                gradients(loss, self.parameters)  # raises, and names the place
            self.reached.update(filter(grads.__contains__, self.parameters))
            for node, grad in grads.items():
                operands = node.operands if node.op == "affine" else [None]
                neuron = owner.get(operands[-1 if isinstance(operands[-1], Value) else 0])
                if neuron:
                    self.z[neuron].append(node.data)
                    self.delta[neuron].append(grad)
            self.outputs.append(list(map(number_of, as_row(output))) if objective.loss_name else [])
            self.pulls.append([grads.get(p, 0.0) for p in self.last_layer])
            self.loss += loss.data / count
            strangers = [y[self.rows[(turn + 1 + k * count // 5) % count]] for k in range(5)]
            self.chance += fmean(objective.loss_of(output, s).data for s in strangers) / count

    @property
    def has_learnt(self) -> bool:
        """Whether it does far better on its own targets than on other rows'. A net that has
        learnt often has idle or saturated units, and they do it no harm."""
        return 0 <= self.loss < 0.4 * self.chance

    @property
    def is_new(self) -> bool:
        """Biases start at exactly 0, and one step of training moves them."""
        return {n.b.data for layer in self.layers for n in layer if n.b is not None} == {0}

    @property
    def has_settled(self) -> bool:
        """Whether the rows' pulls on the last layer cancel out. It has no kink to hide that."""
        pulls = np.array(self.pulls)
        return bool(
            np.linalg.norm(pulls.mean(axis=0)) < 0.05 * np.linalg.norm(pulls, axis=1).mean()
        )

    @cached_property
    def arrays(self) -> tuple[Any, Any]:
        """The rows' inputs and targets, with a class index spelt out as a distribution."""
        X, y = (np.array([table[row] for row in self.rows]) for table in (self.X, self.y))
        width = len(self.outputs[0])
        return X, np.eye(width)[y[:, 0].astype(int)] if y.shape[1] == 1 < width else y

    def unexplained(self, predictions: Any) -> float:
        """The share of the targets' variance that these predictions miss."""
        y = self.arrays[1]
        return (
            float(np.mean((predictions - y) ** 2) / y.var(axis=0).mean())
            if np.ptp(y, axis=0).any()
            else 0.0
        )

    @cached_property
    def noise(self) -> float:
        """The share that no model could explain, judging by how much near rows disagree."""
        X, y = self.arrays
        if len(np.unique(X, axis=0)) == len(X) <= 16 and len(np.unique(y)) <= 2:
            return 0.0  # a truth table
        scaled = X / np.where(X.std(axis=0), X.std(axis=0), 1)
        squares = (scaled**2).sum(axis=1)
        distances = squares[:, None] + squares - 2 * scaled @ scaled.T
        np.fill_diagonal(distances, np.inf)
        return self.unexplained(y[distances.argmin(axis=1)]) / 2
