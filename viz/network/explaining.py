"""`explain_network`: one training step, layer by layer or else op by op."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from autograd_core import Array, Value
from nn import SGD, EvolutionStrategies, Loss, Module, Optimizer

from ..canvas.scene import Point, Scene
from ..canvas.story import Show
from ..canvas.typesetting import caption as typeset
from ..circuit.explaining import walk_through
from ..documents.walkthrough import Walkthrough
from ..graph.record import Record
from ..narration.remarks import Remarks
from ..narration.scalar_steps import BACKWARD, FORWARD
from ..palette import Theme
from ..text.blocks import Frame
from ..text.notation import joined, maths, name
from ..text.style import Style
from .animation import animation
from .drawing import neuron_picture, require_room_for
from .narration import Equations
from .practice import questions
from .record import NetworkPass
from .update import Update

_LEAST_NET = 300  # the height of four neurons under their titles


def explain_network(
    model: Module,
    x: Any,
    target: Any,
    loss: Loss = "mse",
    lr: float | None = None,
    digits: int = 4,
    theme: Theme = "light",
    notation: str = "partial",
    decimals: int | None = None,
    *,
    optimizer: Optimizer | None = None,
    title: str = "",
    caption: str = "",
) -> Walkthrough:
    """Tell one training step on a row or a batch, with dropout off. The model stays as it is.

    The step is plain descent at the rate `lr`, by default 0.5, or the next step of `optimizer`.
    One row through layers in a row is told with δ. Anything else is told as `explain` tells it.
    """
    if x is None or target is None:
        raise ValueError("a training step needs both an input x and a target")
    style = Style(notation, digits, decimals, theme)
    remarks = _WithAnEnding({"title": title, "caption": caption})
    run = NetworkPass(model, x, target, loss)
    require_room_for(run)
    update = Update(run, _checked(model, lr, optimizer), style.digits)
    if not run.layers:
        return _by_ops(update, style, remarks)
    steps = cache(lambda most: _steps(Equations(run, style, most), update, remarks))
    times = {step: now for now, step in enumerate(steps(5))}

    def show(room: Point) -> Show:
        frames, panel = [], 0.0
        for step, now in times.items():
            # A step's matrices lose rows and columns, rather than crowd out the net.
            for most in 5, 4, 3, 2:
                height = typeset(steps(most)[step].blocks, room[0] - 24).height + 20
                if height <= room[1] - _LEAST_NET:
                    break
            frames.append(steps(most)[step]._replace(when=now))
            panel = max(panel, height)
        net = animation(update, times, (room[0], room[1] - panel), style.digits)
        return Show(frames, net, questions=partial(questions, Equations(run, style), times))

    def picture() -> Scene:
        look = Style(notation, 3, decimals, theme)
        return neuron_picture(run, look, Remarks(), None, "gradwalk").scene

    title = remarks.title or f"One training step of a {'-'.join(map(str, run.sizes))} net"
    walk = Walkthrough(title, lambda: list(steps(5).values()), show, picture, theme)
    walk.has_own_title = bool(remarks.title)
    return walk


def _checked(model: Module, lr: float | None, optimizer: Optimizer | None) -> Optimizer:
    if optimizer is None:
        return SGD(model.parameters(), 0.5 if lr is None else lr)
    if lr is not None:
        raise ValueError("an optimizer has its own learning rate: leave out lr")
    is_a_rule = getattr(type(optimizer), "step", None) is Optimizer.step
    if not is_a_rule or isinstance(optimizer, EvolutionStrategies):
        raise TypeError("optimizer must have a rule for the gradient, as SGD(…) and Adam(…) do")
    if not set(optimizer.parameters) <= set(model.parameters()):
        raise ValueError("the optimizer has parameters that are not this model's")
    return optimizer


def _steps(write: Equations, update: Update, remarks: Remarks) -> dict[tuple[str, int], Frame]:
    """Give each step, by what it is about and its layer."""
    layers, digits = list(enumerate(write.layers)), write.style.digits
    steps = {("x", -1): Frame(FORWARD, [*write.start(), *remarks.caption])}
    for index, _ in layers:
        steps["z", index] = Frame(FORWARD, write.weighted_sum(index).blocks(digits))
        steps["a", index] = Frame(FORWARD, write.activation(index))
    steps["L", -1] = Frame(FORWARD, write.loss())
    for index, _ in reversed(layers):
        steps["δ", index] = Frame(BACKWARD, write.delta(index).blocks(digits))
        steps["∂W", index] = Frame(BACKWARD, write.weight_gradient(index).blocks(digits))
    for index, layer in layers:
        biases = [[bias] for bias in layer.biases]
        for letter, kind, rows in ("W", "weights", layer.weights), ("b", "biases", biases):
            if rows:
                blocks = update.of(write, layer.symbol(letter), f"layer {index + 1}'s {kind}", rows)
                steps[letter, index] = Frame("Update", blocks)
    return steps | {("after", -1): Frame("Result", update.result())}


class _WithAnEnding(Remarks):
    """These remarks also put steps after a graph's backward pass."""

    ending: list[Frame]

    def added_to(self, frames: Sequence[Frame], is_whole: bool = True) -> list[Frame]:
        later = enumerate(self.ending if is_whole else (), frames[-1].when + 1)
        return super().added_to(frames, is_whole) + [f._replace(when=when) for when, f in later]


def _by_ops(update: Update, style: Style, remarks: _WithAnEnding) -> Walkthrough:
    run = update.run
    used = [parameter for parameter in run.parameters if parameter in run.grads]
    assert run.loss_node is not None
    names = run.variables()
    record = Record(run.loss_node, names, None, digits=style, name_inputs=True, only=used)
    reached = record.arrays.among(sorted(used, key=record.index.__getitem__))
    steps, write = [], Equations(run, style, 4)
    for array in (thing for thing in reached if isinstance(thing, Array)):
        rows = array.rows() if array.ndim == 2 else [[entry] for entry in array.entries]
        steps.append(update.of(write, record.names[array], record.names[array], rows))
    if loose := [thing for thing in reached if isinstance(thing, Value)]:
        listed = joined(", ", [record.names[parameter] for parameter in loose], 5)
        symbol, which = (name("θ"), maths("θ = (@)", listed)) if loose[1:] else (listed, listed)
        steps.append(update.of(write, symbol, which, [[parameter] for parameter in loose]))
    remarks.ending = [Frame("Update", blocks) for blocks in steps]
    remarks.ending.append(Frame("After the update", update.result()))
    walk = walk_through(record, None, None, style.theme, remarks)
    walk.title = remarks.title or f"One training step of {type(run.model).__name__}"
    return walk
