"""The compiled engine: moves a Job's state into arrays, runs the kernels, and moves it back.

The kernels only notice a bad number and stop. They then go again from a copy of the last sound
state, up to the step before. The eager engine takes that one step, so both raise the same errors.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from autograd_core import NumericError, gradients, number_of

from ..compiled import kernels
from ..compiled.recording import CompileError
from ..compiled.tape import Program, aligned
from ..data import Table, is_list
from ..module import mode
from ..optimizers import SGD, Adam, assign
from .eager import EagerEngine
from .job import Job
from .objective import Objective, flattened
from .purity import adds_code

_WORK_PER_CALL = 2e8  # about a twentieth of a second, so that Ctrl-C and the progress bar respond
_NO_OUTPUTS = np.empty((0, 0))


class CompiledEngine:
    name = "compiled"

    def __init__(self, job: Job) -> None:
        self.job = job
        base = SGD if isinstance(job.optimizer, SGD) else Adam
        if not isinstance(job.optimizer, base) or adds_code(job.optimizer, base, ("__init__",)):
            kind = type(job.optimizer).__name__
            raise CompileError(f"only plain SGD and Adam compile, not this {kind}")
        self._X, self._y = map(_matrix, job.training)
        self._order = np.arange(job.rows)
        self._start()
        if not (job.objective.loss_name and job.objective.has_built_in_model()):
            self._check_first_sample()  # only your own code can have hidden state
        # These do no work, but load the kernels.
        kernels.evaluate(self._program.tape, self._X, self._y, self._order[:0], _NO_OUTPUTS, False)
        self._train(job.step, np.empty(0))

    def _check_first_sample(self) -> None:
        job, program = self.job, self._program
        streams = [dropout.drawn for dropout in program.dropouts]
        try:
            loss = job.objective(job.training[0][0], job.training[1][0])
            eager = [loss.data, *gradients(loss, self._moving)]
        except (NumericError, ValueError):  # the step that meets this row will raise it
            eager = [np.nan]
        finally:
            for dropout, drawn in zip(program.dropouts, streams, strict=True):
                dropout.drawn = drawn
        tape = program.tape
        cost = kernels.evaluate(tape, self._X, self._y, np.arange(1), _NO_OUTPUTS, True)
        _require_agreement(eager, np.append(cost, tape.grads[self._moving_places]))

    def _start(self) -> None:
        job, optimizer = self.job, self.job.optimizer
        memory = dict(zip(optimizer.parameters, range(len(optimizer.parameters)), strict=True))
        moving = [p in memory and not p.frozen for p in job.parameters]
        self._moving = [p for p, moves in zip(job.parameters, moving, strict=True) if moves]
        self._in_optimizer = [memory[p] for p in self._moving]
        self._program = self._record(job.training, moving, job.batch_size)
        self._evaluators: dict[tuple[int, bool], tuple[Any, ...]] = {}
        tape, places = self._program.tape, self._program.places
        self._moving_places = places[moving]

        size = len(tape.weights)
        sgd = kernels.MOMENTUM if optimizer.settings()[0] else kernels.PLAIN
        self._descent = descent = kernels.Descent(
            batch_size=job.batch_size,
            shuffle_ticket=job.shuffle_ticket,
            rule=sgd if isinstance(optimizer, SGD) else kernels.ADAM,
            settings=_floats(optimizer.settings()),
            l1=job.l1,
            l2=job.l2,
            clip_norm=job.clip_norm or 0.0,
            max_step=job.max_step or 0.0,
            penalised=np.zeros(size, dtype=bool),
            moving=np.zeros(size, dtype=bool),
            memory=aligned(2 * size).reshape(2, size),
            scratch=aligned(size),
            tally=np.array([job.first_cost, job.partial_loss]),
        )
        descent.penalised[places[: len(job.penalised)]] = True
        descent.moving[self._moving_places] = True
        kept = np.array([optimizer.first, optimizer.second])[:, self._in_optimizer]
        descent.memory[:, self._moving_places] = kept
        counts = np.array([job.step, job.step, optimizer.steps, -1])
        self._state = counts, tape.weights, tape.grads, descent.memory, descent.tally, tape.dropouts
        self._sound = [array.copy() for array in self._state]

        work = job.batch_size * (size + 20 * len(tape.values) / tape.lanes) + 20 * size + 2000
        self._steps_at_once = max(1, int(_WORK_PER_CALL / work))
        self.epochs_at_once = max(1, self._steps_at_once // job.batches)

    def _record(self, data: tuple[Table, Table], wanted: Sequence[bool], rows: int) -> Program:
        objective, (X, y) = self.job.objective, data
        with objective.forgetting_probes(X[0]):
            return Program(
                lambda x, y: [objective(x, y)],
                objective.model,
                self.job.parameters,
                wanted,
                (X.width, y.width),
                rows,
            )

    def run_until(self, epoch: int) -> None:
        job = self.job
        while job.step < epoch * job.batches:
            first = job.step // job.batches
            stop = min(job.step + self._steps_at_once, epoch * job.batches)
            rates = self._rates_for(range(first, (stop - 1) // job.batches + 1))
            stop = min(stop, (first + len(rates)) * job.batches)
            job.step, losses = self._train(stop, rates)
            job.losses += losses[: job.step // job.batches - first].tolist()
            job.optimizer.lr = float(rates[min(job.step // job.batches - first, len(rates) - 1)])
            if job.step < stop:
                self.write_back()
                self._sound = []  # the model is ahead of the arrays until they are rebuilt
                EagerEngine(job).step()
                self._start()

    def _train(self, stop: int, rates: Any) -> tuple[int, Any]:
        """Go as far towards step `stop` as is sound. Returns that step, and the epochs' losses."""
        counts, losses, data = self._state[0], np.empty(len(rates)), (self._X, self._y, self._order)
        tape, counts[1] = self._program.tape, stop
        kernels.train(tape, self._descent, *data, counts, rates, losses)
        if (reached := int(counts[0])) < stop:
            for array, sound in zip(self._state, self._sound, strict=True):
                array[...] = sound
            for array in (tape.values, tape.slopes):  # what is left there gets multiplied by 0
                array[~np.isfinite(array)] = 0
            counts[3] = -1  # the order has been shuffled since
            return self._train(reached, rates)
        self._sound = [array.copy() for array in self._state]
        return reached, losses

    def _rates_for(self, epochs: range) -> Any:
        if not self.job.schedule:
            return np.full(len(epochs), self.job.rate(0))
        rates = [self.job.rate(epochs[0])]
        with suppress(Exception):  # it is raised again when its epoch comes
            rates.extend(map(self.job.rate, epochs[1:]))
        return np.array(rates, dtype=float)

    def evaluate(
        self, data: tuple[Table, Table], slopes: bool = False
    ) -> tuple[float, list[float]]:
        """The mean loss with no dropout or penalty, and on request its gradient."""
        if (id(data), slopes) not in self._evaluators:
            with mode(self.job.objective.model, training=False):
                program = self._record(data, [slopes] * len(self.job.parameters), len(data[0]))
            arrays = *map(_matrix, data), np.arange(len(data[0]))
            self._evaluators[id(data), slopes] = program, arrays
        program, arrays = self._evaluators[id(data), slopes]
        program.tape.weights[program.places] = self.weights()
        loss = kernels.evaluate(program.tape, *arrays, _NO_OUTPUTS, slopes)
        grads = program.tape.grads[program.places].tolist() if slopes else []
        if np.isfinite(sum(grads, loss)):
            return loss, grads
        del self._evaluators[id(data), slopes]
        self.write_back()
        return EagerEngine(self.job).evaluate(data, slopes)

    def weights(self) -> Any:
        return self._program.tape.weights[self._program.places]

    def write_back(self) -> None:
        """Bring the model, the optimizer and the Job up to date."""
        if not self._sound:
            return
        counts, weights, grads, memory, tally, dropouts = self._sound
        job, optimizer, places = self.job, self.job.optimizer, self._moving_places
        if counts[2] > optimizer.steps:
            if self._descent.rule == kernels.PLAIN:  # its velocity is just the last gradient
                memory[0] = grads
            assign(self._moving, weights[places].tolist())
            assign(self._moving, grads[places].tolist(), "grad")
            kept = np.array([optimizer.first, optimizer.second])
            kept[:, self._in_optimizer] = memory[:, places]
            (optimizer.first, optimizer.second), optimizer.steps = kept.tolist(), int(counts[2])
        job.first_cost, job.partial_loss = tally.tolist()
        for dropout, ticket in zip(self._program.dropouts, dropouts[:, 1], strict=True):
            dropout.drawn = int(ticket) - dropout.first_ticket


def predict_compiled(objective: Objective, inputs: Table) -> list[Any] | None:
    """The model's outputs for each row, or None if a number went bad."""
    model, shapes = objective.model, []

    def flat_output(x: list[Any], y: list[Any]) -> list[Any]:
        output = objective.output(x)
        shapes.append(_shape(output))
        return list(flattened(output))

    parameters, rows = model.parameters(), len(inputs)
    wanted = [False] * len(parameters)
    with objective.forgetting_probes(inputs[0]):
        tape = Program(flat_output, model, parameters, wanted, (inputs.width, 0), rows).tape
    X, outputs = _matrix(inputs), np.empty((rows, len(tape.results)))
    no_targets = _read_only(np.empty((rows, 0)))
    if not objective.has_built_in_model():
        outputs[0] = np.nan
        kernels.evaluate(tape, X, no_targets, np.arange(1), outputs, False)
        _require_agreement([*map(number_of, flattened(objective.output(inputs[0])))], outputs[0])
    stride = max(tape.lanes, int(_WORK_PER_CALL / (len(tape.weights) + len(tape.values))))
    for start in range(0, rows, stride):
        order = np.arange(start, min(start + stride, rows))
        if np.isnan(kernels.evaluate(tape, X, no_targets, order, outputs[start:], False)):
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


def _floats(numbers: Sequence[float]) -> Any:
    return tuple(map(float, numbers))


def _matrix(table: Table) -> Any:
    return _read_only(table.as_array())


def _read_only(array: Any) -> Any:
    """Numba would compile again for an array that differs only in being writable."""
    array.flags.writeable = False
    return array
