"""The eager engine is the loop that you would write by hand, building a graph for every batch."""

from __future__ import annotations

from collections.abc import Sequence
from operator import add

from autograd_core import NumericError, Value, gradients, total

from ..data import Table
from ..data.classification import accuracy
from ..evolution import EvolutionStrategies
from ..losses import l1_penalty, l2_penalty
from ..optimizers import clip_gradients
from ..randomness import shuffle
from ..support.module_base import mode
from ..support.updates import assign, exploded
from .job import Job

_ROWS_PER_GRAPH = 32  # a large batch is added up in pieces, to bound the memory


class EagerEngine:
    name = "eager"
    backend = None
    epochs_at_once = 1

    def __init__(self, job: Job) -> None:
        self.job = job
        self._order = list(range(job.rows))
        self._shuffled_for = -1

    def run_until(self, epoch: int) -> None:
        while self.job.step < epoch * self.job.batches:
            self.step()

    def step(self) -> None:
        """Run the forward pass, the backward pass and the update on the next batch."""
        job, optimizer = self.job, self.job.optimizer
        epoch, batch = divmod(job.step, job.batches)
        if job.batches > 1 and self._shuffled_for != epoch:
            shuffle(self._order, job.shuffle_counter + epoch * job.rows)
            self._shuffled_for = epoch
        rows = self._order[batch * job.batch_size : (batch + 1) * job.batch_size]

        if isinstance(optimizer, EvolutionStrategies):
            cost = self._cost(rows, [])[0]
            optimizer.estimate(lambda: self._cost(rows, [])[0])
        else:
            moving = [parameter for parameter in optimizer.parameters if not parameter.frozen]
            cost, grads = self._cost(rows, moving)
            assign(moving, grads, "grad")
        job.first_cost = job.first_cost if job.step else cost
        if exploded(cost, job.first_cost):
            raise NumericError(f"the loss grew from {job.first_cost:.3g} to {cost:.3g}")
        if job.clip_norm:
            clip_gradients(optimizer.parameters, job.clip_norm)
        if job.max_step:
            optimizer.step(job.max_step)
        else:
            optimizer.step()

        job.step += 1
        job.partial_loss += cost * len(rows)
        if batch == job.batches - 1:
            job.losses.append(job.partial_loss / job.rows)
            job.partial_loss = 0.0

    def _cost(self, rows: Sequence[int], wanted: list[Value]) -> tuple[float, list[float]]:
        """Return the batch's mean loss plus the penalties, and its gradient."""
        job = self.job
        cost, grads = self._mean_loss(job.training, rows, wanted)
        for strength, penalty in ((job.l1, l1_penalty), (job.l2, l2_penalty)):
            if strength:
                term = strength * penalty(job.penalised)
                cost, grads = cost + term.data, list(map(add, grads, gradients(term, wanted)))
        return cost, grads

    def _mean_loss(
        self, data: tuple[Table, Table], rows: Sequence[int], wanted: list[Value]
    ) -> tuple[float, list[float]]:
        (X, y), loss, grads = data, 0.0, [0.0] * len(wanted)
        for start in range(0, len(rows), _ROWS_PER_GRAPH):
            piece = rows[start : start + _ROWS_PER_GRAPH]
            share = total([self.job.objective(X[row], y[row]) for row in piece]) / len(rows)
            loss += share.data
            if wanted:
                grads = list(map(add, grads, gradients(share, wanted)))
        return loss, grads

    def evaluate(
        self, data: tuple[Table, Table], slopes: bool = False
    ) -> tuple[float, list[float]]:
        """Return the mean loss with no dropout or penalty, and on request its gradient."""
        with mode(self.job.objective.model, training=False):
            return self._mean_loss(data, range(len(data[0])), self.job.parameters if slopes else [])

    def accuracy(self, data: tuple[Table, Table], classes: list[int]) -> float:
        return accuracy(self.job.objective.model, *data, "eager")

    def weights(self) -> Sequence[float]:
        return [parameter.data for parameter in self.job.parameters]

    def write_back(self) -> None:
        """The model is always up to date."""

    read_again = write_back
