"""`Measurements`: what a diagnosis is based on."""

from __future__ import annotations

from collections import defaultdict
from math import isfinite
from statistics import fmean

from autograd_core import Value, gradients
from autograd_core.backward import backpropagate
from nn import Layer, Neuron
from nn.data import Table
from nn.objective import Objective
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
            neuron.b: neuron for layer in self.layers for neuron in layer
        }

        count = min(len(X), _MOST_ROWS, max(24, _MOST_WORK // max(1, len(self.parameters))))
        self.rows = sorted(generator(0, "diagnosis").sample(range(len(X)), count))
        self.z: dict[Neuron, list[float]] = defaultdict(list)
        self.delta: dict[Neuron, list[float]] = defaultdict(list)
        self.reached: set[Value] = set()
        self.loss = self.chance = 0.0
        for turn, row in enumerate(self.rows):
            output = objective.output(X[row])
            loss = objective.loss_of(output, y[row])
            grads = backpropagate(loss)
            if not all(isfinite(grads.get(parameter, 0.0)) for parameter in self.parameters):
                gradients(loss, self.parameters)  # raises, and names the place
            self.reached.update(filter(grads.__contains__, self.parameters))
            for node, grad in grads.items():
                if node.op == "affine" and (neuron := owner.get(node.operands[-1])):
                    self.z[neuron].append(node.data)
                    self.delta[neuron].append(grad)
            self.loss += loss.data / count
            strangers = [y[self.rows[(turn + 1 + k * count // 5) % count]] for k in range(5)]
            self.chance += fmean(objective.loss_of(output, s).data for s in strangers) / count

    @property
    def has_learnt(self) -> bool:
        """Whether it does far better on its own targets than on other rows'. A net that has
        learnt often has idle or saturated units, and they do it no harm."""
        return 0 <= self.loss < 0.4 * self.chance
