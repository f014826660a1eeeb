"""The compiled engine moves a Job's state into arrays, runs a tape on them, and moves it back.

A tape only notices a bad number and stops. It then goes again from a copy of the last sound
state, up to the step before. The eager engine takes that one step, so both raise the same errors.
"""

from __future__ import annotations

from itertools import compress
from typing import Any

import numpy as np

from autograd_core import NumericError, gradients, number_of

from ..backends.descent import ADAM, MOMENTUM, PLAIN, Descent
from ..backends.program import Program
from ..backends.recording import CompileError
from ..data import Table, is_list
from ..optimizers import SGD, Adam
from ..support.module_base import mode
from ..support.updates import assign
from .eager import EagerEngine
from .engines import on_best_tape, step_seconds
from .job import Job
from .objective import Objective, flattened
from .purity import adds_code

_SECONDS_AT_ONCE = 0.05  # so that Ctrl-C and the progress bar respond


class CompiledEngine:
    name = "compiled"

    def __init__(self, job: Job, engine: str, epochs: int) -> None:
        self.job, self._engine, self._steps = job, engine, epochs * job.batches
        base = SGD if isinstance(job.optimizer, SGD) else Adam
        if not isinstance(job.optimizer, base) or adds_code(job.optimizer, base, ("__init__",)):
            kind = type(job.optimizer).__name__
            raise CompileError(f"only plain SGD and Adam compile, not this {kind}")
        self._data = _matrices(job.training)
        self._record()
        if not job.objective.is_built_in():
            self._check_first_sample()

    def _record(self) -> None:
        job, optimizer = self.job, self.job.optimizer
        memory = dict(zip(optimizer.parameters, range(len(optimizer.parameters)), strict=True))
        self._moves = [p in memory and not p.frozen for p in job.parameters]
        self._moving = list(compress(job.parameters, self._moves))
        self._in_optimizer = np.array([*map(memory.__getitem__, self._moving)], dtype=int)
        self._program = job.program(self._moves)
        self._evaluators: dict[tuple[int, bool], Any] = {}
        on_best_tape(self._engine, self._program, job.batch_size, self._steps, self._start)
        seconds = step_seconds(self._program, job.batch_size)[self.backend == "numba"]
        self._steps_at_once = max(1, int(_SECONDS_AT_ONCE / seconds))
        self.epochs_at_once = max(1, self._steps_at_once // job.batches)

    def _start(self, tape: Any) -> None:
        job, optimizer, size = self.job, self.job.optimizer, len(tape.weights)
        self._tape, self.backend, self._moving_places = tape, tape.name, tape.places[self._moves]
        sgd = MOMENTUM if optimizer.settings()[0] else PLAIN
        self._descent = descent = Descent(
            batch_size=job.batch_size,
            shuffle_counter=job.shuffle_counter,
            rule=sgd if isinstance(optimizer, SGD) else ADAM,
            settings=tuple(map(float, optimizer.settings())),
            l1=job.l1,
            l2=job.l2,
            clip_norm=job.clip_norm or 0.0,
            max_step=job.max_step or 0.0,
            penalised=np.zeros(size, dtype=bool),
            moving=np.zeros(size, dtype=bool),
            memory=np.zeros((2, size)),
            scratch=np.zeros(size),
            counts=np.array([job.step, 0, -1]),
            tally=np.zeros(2),
            order=np.arange(job.rows),
        )
        descent.penalised[tape.places[: len(job.penalised)]] = True
        descent.moving[self._moving_places] = True
        self._state = tape.weights, tape.grads, tape.counters, descent.memory, descent.tally
        self.read_again()
        # These do no work, but load the kernels.
        tape.evaluate(self._data, descent.order[:0], None, False)
        self._train(job.step)

    def read_again(self) -> None:
        """Take the numbers from the model, the optimizer and the Job. It undoes `write_back`."""
        job, optimizer, tape, descent = self.job, self.job.optimizer, self._tape, self._descent
        tape.weights[tape.places] = [parameter.data for parameter in job.parameters]
        tape.counters[:] = [d.first_counter + d.drawn for d in self._program.dropouts]
        kept = np.array([optimizer.first, optimizer.second])
        descent.memory[:, self._moving_places] = kept[:, self._in_optimizer]
        descent.counts[:2] = job.step, optimizer.steps
        descent.tally[:] = job.first_cost, job.partial_loss
        self._keep()

    def _keep(self) -> None:
        self._sound = [array.copy() for array in (*self._state, self._descent.counts)]

    def _check_first_sample(self) -> None:
        job, dropouts = self.job, self._program.dropouts
        streams = [dropout.drawn for dropout in dropouts]
        try:
            loss = job.objective(job.training[0][0], job.training[1][0])
            eager = [loss.data, *gradients(loss, self._moving)]
        except (NumericError, ValueError):  # the step that meets this row will raise it
            eager = [np.nan]
        finally:
            for dropout, drawn in zip(dropouts, streams, strict=True):
                dropout.drawn = drawn
        cost = self._tape.evaluate(self._data, np.arange(1), None, True)
        _require_agreement(eager, np.append(cost, self._tape.grads[self._moving_places]))

    def run_until(self, epoch: int) -> None:
        job = self.job
        while job.step < epoch * job.batches:
            stop = min(job.step + self._steps_at_once, epoch * job.batches)
            self._train(stop)
            if job.step < stop:
                self.write_back()
                self._sound = []  # the model is ahead of the arrays until they are read again
                EagerEngine(job).step()
                self.read_again()

    def _train(self, stop: int) -> None:
        """Go as far towards step `stop` as is sound."""
        job, counts = self.job, self._descent.counts
        losses = np.empty(stop // job.batches - job.step // job.batches)
        self._tape.train(self._descent, self._data, stop, job.rate(), losses)
        if (reached := int(counts[0])) == stop:
            self._keep()
            job.step = stop
            job.losses += losses.tolist()
            return
        for array, sound in zip((*self._state, counts), self._sound, strict=True):
            array[...] = sound
        self._tape.forget_bad_numbers()
        counts[2] = -1  # the order has been shuffled since
        self._train(reached)

    def evaluate(
        self, data: tuple[Table, Table], slopes: bool = False
    ) -> tuple[float, list[float]]:
        """Return the mean loss with no dropout or penalty, and on request its gradient."""
        tape = self._evaluator(data, slopes)
        loss = tape.evaluate(_matrices(data), np.arange(len(data[0])), None, slopes)
        grads = tape.grads[tape.places].tolist() if slopes else []
        if np.isfinite(sum(grads, loss)):
            return loss, grads
        tape.forget_bad_numbers()
        self.write_back()
        return EagerEngine(self.job).evaluate(data, slopes)

    def accuracy(self, data: tuple[Table, Table], classes: list[int]) -> float:
        """Return the share of the rows whose likeliest class is the one in `classes`."""
        objective = self.job.objective
        is_the_same = objective.is_built_in() and not self._program.dropouts
        tape = self._tape if is_the_same else self._evaluator(data, False)
        results = np.empty((len(classes), 1 + objective.outputs))  # the loss comes first
        if np.isnan(tape.evaluate(_matrices(data), np.arange(len(classes)), results, False)):
            return EagerEngine(self.job).accuracy(data, classes)
        if objective.outputs == 1:
            results[:, 0] = sum(objective.binary_labels or (0, 1)) / 2  # what it has to beat
        winners = (results if objective.outputs == 1 else results[:, 1:]).argmax(axis=1)
        return float(np.mean(winners == classes))

    def _evaluator(self, data: tuple[Table, Table], slopes: bool) -> Any:
        """Return a tape with the present weights, on which dropout is off."""
        if (key := (id(data), slopes)) not in self._evaluators:
            with mode(self.job.objective.model, training=False):
                program = self.job.program([slopes] * len(self.job.parameters))
            self._evaluators[key] = type(self._tape)(program, len(data[0]))
        tape = self._evaluators[key]
        tape.weights[tape.places] = self.weights()
        return tape

    def weights(self) -> Any:
        return self._tape.weights[self._tape.places]

    def write_back(self) -> None:
        """Bring the model, the optimizer and the Job up to date."""
        if not self._sound:
            return
        weights, grads, counters, memory, tally, counts = self._sound
        job, optimizer, places = self.job, self.job.optimizer, self._moving_places
        if counts[1] > optimizer.steps:
            if self._descent.rule == PLAIN:  # its velocity is just the last gradient
                memory[0] = grads
            assign(self._moving, weights[places].tolist())
            assign(self._moving, grads[places].tolist(), "grad")
            kept = np.array([optimizer.first, optimizer.second])
            kept[:, self._in_optimizer] = memory[:, places]
            (optimizer.first, optimizer.second), optimizer.steps = kept.tolist(), int(counts[1])
        job.first_cost, job.partial_loss = tally.tolist()
        for dropout, counter in zip(self._program.dropouts, counters, strict=True):
            dropout.drawn = int(counter) - dropout.first_counter


def predict_compiled(objective: Objective, inputs: Table, engine: str) -> list[Any] | None:
    """Return the model's outputs for each row, or None if a number went bad."""
    parameters, rows, shapes = objective.model.parameters(), len(inputs), []

    def flat_output(x: list[Any], y: list[Any]) -> list[Any]:
        output = objective.output(x)
        shapes.append(_shape(output))
        return list(flattened(output))

    with objective.forgetting_tracers(inputs[0]):
        program = Program(flat_output, parameters, (), objective.dropouts(), (inputs.width, 0))
    data = inputs.as_array(), np.frombuffer(b"").reshape(rows, 0)  # both are read-only
    outputs = np.full((rows, len(program.results)), np.nan)

    def started(tape: Any) -> Any:
        tape.weights[tape.places] = [parameter.data for parameter in parameters]
        tape.evaluate(data, np.arange(0), None, False)  # this only loads the kernel
        return tape

    tape = on_best_tape(engine, program, rows, 1 / 3, started)  # forward is a third of a step
    if not objective.has_built_in_model():
        tape.evaluate(data, np.arange(1), outputs, False)
        _require_agreement([*map(number_of, flattened(objective.output(inputs[0])))], outputs[0])
    stride = 256 + int(_SECONDS_AT_ONCE * rows / max(step_seconds(program, rows)))
    for start in range(0, rows, stride):
        order = np.arange(start, min(start + stride, rows))
        if np.isnan(tape.evaluate(data, order, outputs[start:], False)):
            return None
    return outputs.reshape(rows, *shapes[0]).tolist()  # type: ignore[no-any-return]


def _shape(output: Any) -> tuple[int, ...]:
    if not is_list(output):
        return ()
    inner = set(map(_shape, output))
    if len(inner) != 1:
        raise CompileError("the model's output is empty or ragged")
    return (len(output), *inner.pop())


def _require_agreement(eager: Any, compiled: Any) -> None:
    """A bad number is let through, since the eager engine takes over where one turns up."""
    if np.isfinite(eager).all() and np.isfinite(compiled).all():
        noise = 1e-9 * np.abs(eager).max() + 1e-12
        if not np.allclose(compiled, eager, rtol=1e-6, atol=noise):
            raise CompileError(
                "on the first row the recording differs from the eager engine, so the model or "
                "the loss has hidden state, such as noise or a counter"
            )


def _matrices(data: tuple[Table, Table]) -> tuple[Any, ...]:
    return tuple(table.as_array() for table in data)
