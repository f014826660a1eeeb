"""`fit` checks the data and the settings, then starts a training run."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from autograd_core import Value, gc_paused, kind_of

from ..checks import non_negative, positive, whole
from ..data import Table
from ..history import History
from ..module import Module
from ..optimizers import Adam, Optimizer
from ..randomness import Seed, first_counter, generator
from ..support.module_base import mode
from .job import Job
from .objective import Loss, Objective
from .run import Run


def fit(
    model: Module,
    X: Any,
    y: Any,
    loss: Loss = "mse",
    optimizer: Optimizer | None = None,
    epochs: int = 500,
    batch_size: int | None = None,
    *,
    l1: float = 0.0,
    l2: float = 0.0,
    validation: tuple[Any, Any] | None = None,
    patience: int | None = None,
    clip_norm: float | None = None,
    max_step: float | None = None,
    schedule: Callable[[int], float] | None = None,
    callback: Callable[[int, History], object] | None = None,
    snapshots: bool | int = False,
    seed: Seed = 0,
    engine: str = "auto",
    progress: bool = True,
) -> History:
    """Train `model` on the rows of `X` and `y`: by default with Adam, on the full batch.

    y           numbers, or labels as text or categories, which the model keeps as `class_names`
    loss        "mse", "half_squared_error", "bce", "cross_entropy", "kl", or
                f(prediction, target) for one sample
    patience    stop after this many epochs with no new least validation loss, and keep the best
    clip_norm   the longest gradient; `max_step` is the longest update
    schedule    gives the learning rate for each epoch, counted from 0
    callback    called as callback(epoch, history) after each epoch; return True to stop
    snapshots   keep weights and gradients: every n epochs, or with True at widening intervals
    seed        fixes the shuffling and the dropout masks
    engine      "auto", "eager" or "compiled"; "numpy" or "numba" also picks the back end
    """
    job = prepare(model, X, y, loss, optimizer, batch_size, l1, l2, validation, seed)
    epochs = whole("epochs", epochs, 0)
    if patience is not None and whole("patience", patience) and validation is None:
        raise ValueError("patience watches the validation loss: give validation=(X_val, y_val)")
    for name, hook in ("schedule", schedule), ("callback", callback):
        if hook is not None and not callable(hook):
            raise TypeError(f"{name} must be a function of the epoch, not a {kind_of(hook)}")
    job.clip_norm = None if clip_norm is None else positive("clip_norm", clip_norm)
    job.max_step = None if max_step is None else positive("max_step", max_step)
    every = snapshots if snapshots is True else whole("snapshots", snapshots, 0)
    run = Run(job, engine, epochs, patience, schedule, callback, every)
    job.objective.name_the_model()
    with mode(model, training=True):
        return run.to_the_end(progress)


@gc_paused()
def prepare(
    model: Module,
    X: Any,
    y: Any,
    loss: Loss,
    optimizer: Optimizer | None,
    batch_size: int | None,
    l1: float,
    l2: float,
    validation: tuple[Any, Any] | None,
    seed: Seed,
) -> Job:
    """Check what `fit` and the training page share, and return it as a Job."""
    objective = Objective(model, loss)
    training = objective.read(X, y)
    rows, random = len(training[0]), generator(seed, "fit")
    parameters = model.parameters()
    optimizer = _checked_optimizer(parameters, optimizer)
    objective.require_trainable(parameters + optimizer.parameters)
    job = Job(
        objective,
        optimizer,
        parameters,
        training,
        _read_validation(objective, validation),
        rows if batch_size is None else min(rows, whole("batch_size", batch_size)),
        non_negative("l1", l1),
        non_negative("l2", l2),
        # An optimizer that has run before gets new shuffles, not the same ones again.
        first_counter(random) + optimizer.steps * rows,
    )
    for dropout in objective.dropouts():
        dropout.first_counter = first_counter(random)
    return job


def _read_validation(
    objective: Objective, validation: tuple[Any, Any] | None
) -> tuple[Table, Table] | None:
    if validation is None:
        return None
    if not isinstance(validation, tuple | list) or len(validation) != 2:
        raise ValueError("validation is a pair (X_val, y_val); nn.datasets.split makes one")
    return objective.read(validation[0], validation[1], "the validation ")


def _checked_optimizer(parameters: list[Value], optimizer: Optimizer | None) -> Optimizer:
    if all(parameter.frozen for parameter in parameters):
        raise ValueError("there is nothing to train: the model has no parameter that is not frozen")
    if optimizer is None:
        return Adam(parameters)
    if not isinstance(optimizer, Optimizer):
        raise TypeError(
            f"optimizer must be made first, as in nn.SGD(model.parameters(), lr=0.1), and not be "
            f"a {kind_of(optimizer)}"
        )
    own, held = set(parameters), set(optimizer.parameters)
    if own.isdisjoint(held):
        raise ValueError("the optimizer holds none of this model's parameters: make a new one")
    left_out, left_over = (
        next((p for p in some if p.parameter and not p.frozen), None)
        for some in (own - held, held - own)
    )
    if left_out is not None and left_over is not None:
        raise ValueError(
            "the optimizer lacks some of the model's weights, and holds others that the model has "
            "not, as if a layer was replaced: make a new optimizer, or freeze what is left out"
        )
    return optimizer
