"""`Run`: epochs of descent, with validation, early stopping, snapshots and a callback between."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from autograd_core import NumericError

from .data import Table
from .eager import EagerEngine
from .engines import eager_seconds, try_compiled
from .history import History, Snapshot
from .job import Job
from .optimizers import assign

if TYPE_CHECKING:
    from .compiled.engine import CompiledEngine


@dataclass
class Run:
    job: Job
    engine_name: str
    epochs: int
    held_out: tuple[Table, Table] | None
    patience: int | None
    callback: Callable[[int, History], object] | None
    snapshots: bool | int

    def __post_init__(self) -> None:
        self.history = History(self.job.objective.model, *self.job.training, self.job.losses)
        self.best_weights: Sequence[float] = []

    def to_the_end(self, show: Callable[[list[float]], None]) -> History:
        self.engine = self._start_engine()
        self.history.engine = self.engine.name
        done = 0
        try:
            next_snapshot = self._snapshot(0) if self.snapshots else self.epochs
            while done < self.epochs:
                stride = 1 if self.held_out or self.callback else self.engine.epochs_at_once
                done = min(done + stride, next_snapshot, self.epochs)
                self.engine.run_until(done)
                show(self.history.loss)
                if self._validate(done - 1) | self._call_back(done - 1):
                    self.epochs = done
                if self.snapshots and done in (next_snapshot, self.epochs):
                    next_snapshot = self._snapshot(done)
        except NumericError as error:
            raise self._explained(error) from error
        finally:
            self.engine.write_back()
            if self.patience:
                assign(self.job.parameters, list(map(float, self.best_weights)))
        return self.history

    def _start_engine(self) -> EagerEngine | CompiledEngine:
        job = self.job

        def compiled() -> CompiledEngine:
            from .compiled.engine import CompiledEngine

            return CompiledEngine(job)

        def seconds() -> float:
            # After each callback the model is recorded afresh, which costs about 30 samples.
            rows_saved = job.rows - 30 if self.callback else job.rows
            return self.epochs * rows_saved * eager_seconds(job.objective, job.training[0][0])

        return try_compiled(self.engine_name, job.objective, seconds, compiled) or EagerEngine(job)

    def _validate(self, epoch: int) -> bool:
        """Record the validation loss, and say whether patience has run out."""
        if not self.held_out:
            return False
        history = self.history
        history.val_loss.append(self.engine.evaluate(self.held_out)[0])
        if (
            history.best_epoch is None
            or history.val_loss[-1] < history.val_loss[history.best_epoch]
        ):
            history.best_epoch, self.best_weights = epoch, self.engine.weights()
        return self.patience is not None and epoch - history.best_epoch >= self.patience

    def _call_back(self, epoch: int) -> bool:
        """Call the callback, and say whether it asked to stop."""
        if not self.callback:
            return False
        self.engine.write_back()
        paused, self.engine = self.engine, EagerEngine(self.job)
        answer = self.callback(epoch, self.history)
        # It may have changed anything about the model, so a recording cannot be reused.
        self.engine = self._start_engine() if paused.name == "compiled" else paused
        return answer is True or (getattr(answer, "dtype", None) == "bool" and bool(answer))

    def _snapshot(self, done: int) -> int:
        """Take a snapshot, and return when the next is due."""
        count = len(self.job.penalised)
        weights = list(map(float, self.engine.weights()[:count]))
        grads = self.engine.evaluate(self.job.training, slopes=True)[1][:count]
        self.history.snapshots.append(Snapshot(done, weights, grads))
        return done + (1 + done // 8 if self.snapshots is True else self.snapshots)

    def _explained(self, error: NumericError) -> NumericError:
        job = self.job
        cause = (
            f"The learning rate ({job.optimizer.lr:g}) is probably too high: start again from new "
            "weights with a lower one, with standardised data, or with clip_norm."
            if job.step
            else "No update had been made, so look at the data, the model and the loss."
        )
        epoch = min(job.step // job.batches + 1, self.epochs)
        message = f"training stopped in epoch {epoch} of {self.epochs}: {error}. {cause}"
        return NumericError(message, error.node)
