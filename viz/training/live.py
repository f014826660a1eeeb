"""`live`: a page in which the user's own model trains."""

from __future__ import annotations

from typing import Any

from nn import Loss, Module, Optimizer, browser
from nn.randomness import Seed

from .columns import Columns
from .page import TrainingPage, described


def live(
    model: Module,
    X: Any,
    y: Any,
    loss: Loss = "mse",
    optimizer: Optimizer | None = None,
    batch_size: int | None = None,
    *,
    l1: float = 0.0,
    l2: float = 0.0,
    validation: tuple[Any, Any] | None = None,
    seed: Seed = 0,
    columns: Columns = None,
) -> TrainingPage:
    """The page takes the steps that `fit` would with these arguments. The model is not trained.

    It is your word that the model and the loss are pure. Of many inputs, the picture starts with
    the two `columns`, and holds the others at their medians.
    """
    settings = loss, optimizer, batch_size, l1, l2, validation, seed
    data, job = browser.for_training(model, X, y, *settings)
    data = described(data, job.objective, job.parameters, job.training, job.held_out, columns)
    return TrainingPage("Live training", data)
