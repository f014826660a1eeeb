"""`Measurements`: what a diagnosis is based on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, cycle
from math import dist, hypot, isfinite
from operator import mul, sub, truediv
from statistics import fmean, pstdev, pvariance
from typing import Any

from autograd_core import backpropagate, gradients, number_of
from nn import Neuron, Objective, Table, as_row, layers_of, one_hot, watching_layers
from nn.activations import name_of
from nn.randomness import generator

from ..network.record import NetworkPass

_MOST_ROWS, _MOST_WORK = 256, 1_000_000  # rows, and rows × parameters


class Measurements:
    """These are each neuron's z and δ over a sample of the rows, from the model's own passes."""

    def __init__(self, objective: Objective, X: Table, y: Table) -> None:
        model = objective.model
        self.objective, self.X, self.y, self.parameters = objective, X, y, model.parameters()
        parts = {id(part): neurons for part, neurons in layers_of(model)}
        called: dict[int, list[Neuron]] = {}
        count = min(len(X), _MOST_ROWS, max(24, _MOST_WORK // max(1, len(self.parameters))))
        self.rows = sorted(generator(0, "diagnosis").sample(range(len(X)), count))
        self.z: dict[Neuron, list[float]] = defaultdict(list)
        self.delta: dict[Neuron, list[float]] = defaultdict(list)
        self.unreached = [parameter for parameter in self.parameters if not parameter.frozen]
        self.loss = self.chance = 0.0
        self.outputs: list[Any] = []
        self.fed: list[list[float]] = []  # what the first layer was given for each row
        self.pulls: list[list[float]] = []  # each row's gradient at the last layer
        for turn, row in enumerate(self.rows):
            with watching_layers() as calls:
                output = objective.output(X[row])
            loss = objective.loss_of(output, y[row])
            grads = backpropagate(loss)
            if not isfinite(sum(grads.values())):
                gradients(loss, self.parameters)  # names the place, if a parameter is hit
            self.unreached = [parameter for parameter in self.unreached if parameter not in grads]
            calls = [call for call in calls if id(call.owner) in parts]
            for call in calls:
                neurons = called.setdefault(id(call.owner), parts[id(call.owner)])
                for neuron, z in zip(cycle(neurons), call.z):
                    if z in grads:
                        self.z[neuron].append(z.data)
                        self.delta[neuron].append(grads[z])
            self.fed.append(list(map(number_of, calls[0].inputs)) if calls else X[row])
            last = [*called.values()][-1] if called else []
            self.outputs.append(list(map(number_of, as_row(output))) if objective.loss_name else [])
            self.pulls.append([grads.get(p, 0.0) for n in last for p in (*n.w, n.b)])
            self.loss += loss.data / count
            strangers = [y[self.rows[(turn + 1 + k * count // 5) % count]] for k in range(5)]
            self.chance += fmean(objective.loss_of(output, s).data for s in strangers) / count
        self.layers = [*(called | parts).values()]  # in the order in which they ran

    @cached_property
    def net(self) -> NetworkPass | None:
        """This is the first row's pass, if it went through all the layers, in a row."""
        run = NetworkPass(self.objective.model, self.inputs[0])
        return run if run.layers and len(run.layers) == len(self.layers) else None

    @cached_property
    def has_learnt(self) -> bool:
        """Say whether it does far better on its own targets than on other rows'. A net that has
        learnt often has idle or saturated units, and they do it no harm."""
        # A net that is sure and often wrong can still beat its own huge loss on other rows.
        is_poor = bool(self.objective.loss_name) and self.unexplained(self.outputs) > 0.75
        return 0 <= self.loss < 0.4 * self.chance and not is_poor

    @property
    def is_new(self) -> bool:
        """Biases start at exactly 0, and one step of training moves them."""
        return {n.b.data for layer in self.layers for n in layer if n.b is not None} == {0}

    @property
    def has_settled(self) -> bool:
        """Say whether the rows' pulls on the last layer cancel. It has no kink to hide that, but
        a ReLU before it keeps it trembling. A smooth net that pulls as hard is still descending."""
        has_kinks = any("relu" in name_of(n.activation) for layer in self.layers for n in layer)
        mean = map(fmean, zip(*self.pulls, strict=False))
        return hypot(*mean) < (0.05 if has_kinks else 0.02) * fmean(hypot(*p) for p in self.pulls)

    @cached_property
    def inputs(self) -> list[list[float]]:
        return [self.X[row] for row in self.rows]

    @cached_property
    def targets(self) -> list[list[float]]:
        """These have a class index spelt out as a distribution."""
        y, width = [self.y[row] for row in self.rows], len(self.outputs[0])
        return [one_hot(index, width) for [index] in y] if self.y.width == 1 < width else y

    def unexplained(self, predictions: Sequence[Sequence[float]]) -> float:
        """Give the share of the targets' variance that these predictions miss."""
        variance = sum(map(pvariance, zip(*self.targets, strict=True)))
        missed = fmean(dist(p, y) ** 2 for p, y in zip(predictions, self.targets, strict=True))
        return missed / variance if variance else 0.0

    @cached_property
    def noise(self) -> float:
        """This is the share that no model could explain, judging by how near rows disagree."""
        X, y = self.inputs, self.targets
        is_truth_table = len(set(map(tuple, X))) == len(X) <= 16 and len({*chain(*y)}) <= 2
        if is_truth_table or len(X) < 2:
            return 0.0
        spreads = [pstdev(column) or 1 for column in zip(*X, strict=True)]
        scaled = [tuple(map(truediv, x, spreads)) for x in X]
        nearest = (
            min((dist(x, other), j) for j, other in enumerate(scaled) if j != i)[1]
            for i, x in enumerate(scaled)
        )
        return self.unexplained([y[j] for j in nearest]) / 2

    def best_line(self) -> list[list[float]]:
        """Predict by least squares: cast the targets' shadow on the inputs, by Gram–Schmidt."""
        basis: list[list[float]] = []

        def shadow(vector: Sequence[float]) -> list[float]:
            shares = [sum(map(mul, unit, vector)) for unit in basis]
            return [sum(map(mul, shares, row)) for row in zip(*basis, strict=True)]

        basis.append([len(self.rows) ** -0.5] * len(self.rows))
        for column in zip(*self.inputs, strict=True):
            rest = list(map(sub, column, shadow(column)))
            if (length := hypot(*rest)) > 1e-9 * hypot(*column):
                basis.append([entry / length for entry in rest])
        return list(map(list, zip(*map(shadow, zip(*self.targets, strict=True)), strict=True)))
