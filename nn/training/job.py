"""A `Job` is everything that one run of `fit` is to do, in the form that both engines read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from autograd_core import Value

from ..backends.program import Program
from ..checks import non_negative
from ..data import Table, as_row
from ..optimizers import Optimizer
from .objective import Objective


@dataclass
class Job:
    objective: Objective
    optimizer: Optimizer
    penalised: list[Value]  # the model's own parameters
    training: tuple[Table, Table]
    held_out: tuple[Table, Table] | None
    batch_size: int
    l1: float
    l2: float
    shuffle_counter: int
    clip_norm: float | None = None
    max_step: float | None = None

    # How far the run has come.
    step: int = 0
    first_cost: float = 0.0
    losses: list[float] = field(default_factory=list)  # one for each finished epoch
    partial_loss: float = 0.0  # the sum over the rows of the epoch under way

    def __post_init__(self) -> None:
        self.rows = len(self.training[0])
        self.batches = -(-self.rows // self.batch_size)
        self.parameters: list[Value] = [*dict.fromkeys(self.penalised + self.optimizer.parameters)]

    def rate(self) -> float:
        """Return the learning rate, which you may have set at any time."""
        return non_negative("lr", self.optimizer.lr)

    def program(self, wanted: Sequence[bool], open_rates: bool = False) -> Program:
        """Record one sample's loss, and after it the outputs if those give its class."""
        objective, (X, y) = self.objective, self.training

        def function(x: list[Value], y: list[Value]) -> list[Any]:
            prediction = objective.output(x)
            outputs = as_row(prediction) if objective.is_classifier else []
            return [objective.loss_of(prediction, y), *outputs]

        with objective.forgetting_tracers(X[0]):
            settings = wanted, objective.dropouts(), (X.width, y.width), open_rates
            return Program(function, self.parameters, *settings)

    def structure(self) -> list[object]:
        """Return all the objects that a recording of a built-in model and loss depends on."""
        found: list[object] = [parameter.frozen for parameter in self.parameters]
        found += *vars(self.optimizer), *self.optimizer.parameters, *self.optimizer.settings()
        for module in self.objective.modules:
            found += type(module), module.training
            for part in vars(module).values():
                found += part if type(part) is list else [part]
        return found
