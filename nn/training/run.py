"""A `Run` goes through the epochs, with validation, early stopping, snapshots and a callback."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from operator import is_
from typing import TYPE_CHECKING, Any

from autograd_core import NumericError

from ..backends.recording import CompileError
from ..checks import non_negative
from ..data import Table
from ..history import History, Snapshot
from ..support.updates import assign
from .eager import EagerEngine
from .engines import try_compiled
from .job import Job

if TYPE_CHECKING:
    from .compiled_engine import CompiledEngine


@dataclass
class Run:
    job: Job
    engine_name: str
    epochs: int
    patience: int | None
    schedule: Callable[[int], float] | None
    callback: Callable[[int, History], object] | None
    snapshots: bool | int

    def __post_init__(self) -> None:
        self.history = History(self.job.objective.model, *self.job.training, self.job.losses)
        self.best_weights: Sequence[float] = []
        self._snapshot_losses: list[float] = []

    def to_the_end(self, with_bar: bool) -> History:
        self.engine = self._start_engine()
        self.history.engine, self.history.backend = self.engine.name, self.engine.backend
        with _progress_bar(self.epochs, with_bar) as show:
            self._go_through_epochs(show)
        self.history.accuracy = self._accuracy(self.job.training)
        self.history.val_accuracy = self.job.held_out and self._accuracy(self.job.held_out)
        return self.history

    def _accuracy(self, data: tuple[Table, Table]) -> float | None:
        if classes := self.job.objective.classes_in(data[1]):
            with suppress(CompileError, NumericError):  # a report must not undo a finished run
                return self.engine.accuracy(data, classes)
        return None

    def _go_through_epochs(self, show: Callable[[list[float]], None]) -> None:
        is_watched = self.job.held_out or self.callback or self.schedule
        done = 0
        try:
            next_snapshot = self._snapshot(0) if self.snapshots else self.epochs
            while done < self.epochs:
                if getattr(self.schedule, "pure", False):
                    self._set_rate(done)
                elif self.schedule:
                    self._hand_over(self._set_rate, done)
                stride = 1 if is_watched else self.engine.epochs_at_once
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
            self.history.snapshot_losses = tuple(self._snapshot_losses)
            if self.patience:
                assign(self.job.parameters, list(map(float, self.best_weights)))
                self.engine.read_again()  # the accuracy is to be that of these weights

    def _start_engine(self) -> EagerEngine | CompiledEngine:
        job = self.job

        def compiled() -> CompiledEngine:
            from .compiled_engine import CompiledEngine

            return CompiledEngine(job, self.engine_name, self.epochs)

        # After each hook, code of your own is recorded afresh, which costs about 30 samples.
        is_a_hook = self.schedule and not getattr(self.schedule, "pure", False)
        hooks = 0 if job.objective.is_built_in() else bool(self.callback) + bool(is_a_hook)
        samples = self.epochs * (job.rows - 30 * hooks)
        work = job.objective, samples, lambda: job.objective.first_output
        return try_compiled(self.engine_name, *work, compiled, warns=True) or EagerEngine(job)

    def _hand_over(self, hook: Callable[..., Any], *arguments: Any) -> Any:
        """Call the user's code, which may read or change anything about the run."""
        job, paused = self.job, self.engine
        if isinstance(paused, EagerEngine):
            return hook(*arguments)
        paused.write_back()
        self.engine = EagerEngine(job)  # if the hook fails, what it has changed must stay
        before = job.structure()
        answer = hook(*arguments)
        after = job.structure()
        is_unchanged = len(before) == len(after) and all(map(is_, before, after))
        if is_unchanged and job.objective.is_built_in():
            paused.read_again()
            self.engine = paused
        else:
            job.objective.look_inside()
            self.engine = self._start_engine()
        return answer

    def _set_rate(self, epoch: int) -> None:
        assert self.schedule
        self.job.optimizer.lr = non_negative(f"schedule({epoch})", self.schedule(epoch))

    def _validate(self, epoch: int) -> bool:
        """Record the validation loss, and say whether patience has run out."""
        if not self.job.held_out:
            return False
        history = self.history
        history.val_loss.append(self.engine.evaluate(self.job.held_out)[0])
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
        answer = self._hand_over(self.callback, epoch, self.history)
        return answer is True or (getattr(answer, "dtype", None) == "bool" and bool(answer))

    def _snapshot(self, done: int) -> int:
        """Take a snapshot, and return when the next is due."""
        count = len(self.job.penalised)
        weights = list(map(float, self.engine.weights()[:count]))
        loss, grads = self.engine.evaluate(self.job.training, slopes=True)
        self.history.snapshots.append(Snapshot(done, weights, grads[:count]))
        self._snapshot_losses.append(float(loss))
        return done + (1 + done // 8 if self.snapshots is True else self.snapshots)

    def _explained(self, error: NumericError) -> NumericError:
        job = self.job
        cause = (
            f"The learning rate ({job.optimizer.lr:g}) is probably too high: start again from new "
            "weights with a lower one, with standardised data, or with clip_norm."
            if job.step
            else "No update had been made, so look at the data, the model and the loss."
        )
        largest = max(map(abs, job.training[1].cells))
        if job.step and job.objective.is_squared_error and largest > 100:
            cause = (
                f"The targets are as large as {largest:.3g}, where about 1 suits a net: scale the "
                "targets by their mean and standard deviation, and start again from new weights."
            )
        epoch = min(job.step // job.batches + 1, self.epochs)
        message = f"training stopped in epoch {epoch} of {self.epochs}: {error}. {cause}"
        return NumericError(message, error.node)


@contextmanager
def _progress_bar(epochs: int, wanted: bool) -> Iterator[Callable[[list[float]], None]]:
    """Show a bar on a terminal or in a notebook, but not in a pipe. Call it with the losses."""
    if not wanted or not ("ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())):
        yield lambda losses: None
        return
    from tqdm import tqdm

    with tqdm(total=epochs, desc="training", unit=" epochs") as bar:

        def show(losses: list[float]) -> None:
            bar.set_postfix_str(f"loss {losses[-1]:.4g}", refresh=False)
            bar.update(len(losses) - bar.n)

        yield show
