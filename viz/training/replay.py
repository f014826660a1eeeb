"""`replay`: a recorded run, in the training page."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from copy import deepcopy
from itertools import accumulate, pairwise
from math import dist, sinh

from autograd_core import Value, affine, relu
from autograd_core.files import FilePath
from nn import CompileError, History, Module, Objective, Snapshot, browser, layers_of

from .page import TrainingPage, described

_MOST_NUMBERS = 12_000  # of the weights, over all frames


def replay(history: History, path: FilePath | None = None) -> TrainingPage:
    """Show the boundary, the loss, the weights, each neuron's map and the gradients, by epoch.

    It needs a run of `fit(..., snapshots=True)`. With `path`, it saves.
    """
    if not history.snapshots:
        raise ValueError("this history has no snapshots: train with fit(..., snapshots=True)")
    objective, parameters = Objective(history.model), history.model.parameters()
    try:
        data = browser.for_showing(objective, parameters, history.X[0])
    except CompileError:
        data = browser.for_showing(Objective(_sampled(history.model)), parameters, history.X[0])
    data = described(data, objective, parameters, (history.X, history.y))
    frames = _spread(history.snapshots, max(16, min(150, _MOST_NUMBERS // len(parameters))))
    held = dict(enumerate(history.val_loss, 1))
    # A history from 0.1.0 has only the running loss of each next epoch.
    losses = dict(enumerate([*history.loss, *history.loss[-1:]]))
    losses |= zip((s.epoch for s in history.snapshots), history.snapshot_losses, strict=False)
    data["run"] = {
        "frames": [
            [
                s.epoch,
                losses.get(s.epoch),
                held.get(s.epoch),
                _short(s.weights),
                _short(s.gradients),
            ]
            for s in frames
        ],
        "best": None if history.best_epoch is None else history.best_epoch + 1,
    }
    page = TrainingPage("Training replay", data)
    if path is not None:
        page.save(path)
    return page


def _short(numbers: Sequence[float]) -> list[float]:
    return [float(f"{number:.5g}") for number in numbers]


def _spread(snapshots: Sequence[Snapshot], most: int) -> list[Snapshot]:
    """Choose half at even steps of time, and half at even steps of the weights' travel."""
    if len(snapshots) <= most:
        return list(snapshots)
    travel = [0.0, *accumulate(dist(a.weights, b.weights) for a, b in pairwise(snapshots))]
    shares = [i / (most // 2 - 1) for i in range(most // 2)]
    chosen = {round(share * (len(snapshots) - 1)) for share in shares}
    chosen |= {bisect_left(travel, share * travel[-1]) for share in shares}
    return [snapshots[i] for i in sorted(chosen)]


def _sampled(model: Module) -> Module:
    """Copy the model, for colour alone, with straight pieces for an activation that branches."""
    copy = deepcopy(model, {id(parameter): parameter for parameter in model.parameters()})
    for _, neurons in layers_of(copy):
        for neuron in neurons:
            if callable(neuron.activation):
                neuron.activation = _in_pieces(neuron.activation)
    return copy


def _in_pieces(function: Callable[[Value], Value]) -> Callable[[Value], Value]:
    knots = [sinh(i / 5) for i in range(-20, 21)]  # densest near 0
    heights = [function(Value(knot)).data for knot in knots]
    slopes = [(d - c) / (b - a) for (a, c), (b, d) in pairwise(zip(knots, heights, strict=True))]
    bends = [after - before for before, after in pairwise(slopes)]
    return lambda z: affine(
        [slopes[0], *bends], [z - knots[0], *(relu(z - k) for k in knots[1:-1])], heights[0]
    )
