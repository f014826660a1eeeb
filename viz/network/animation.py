"""The net of a walkthrough, whose numbers appear and change as the steps reach them."""

from __future__ import annotations

from collections.abc import Mapping

from autograd_core import Value

from .. import palette
from ..canvas.scene import Point, Scene, during, since
from ..canvas.wiring import Span
from ..documents.picture import captioned
from ..narration.matrices import fewer
from ..text.notation import Digits, maths, number, sentence
from .circles import KEY, NeuronView, short
from .drawing import LOSS_WIDTH, loss_box
from .update import Update


def animation(
    update: Update, times: Mapping[tuple[str, int], int], room: Point, digits: Digits
) -> Scene:
    """`times` has the frame of each step, by what it is about and its layer."""
    run, last = update.run, times["after", -1]
    changes: dict[Value, tuple[int, float]] = {}
    for index, layer in enumerate(run.layers):
        changes |= {w: (times["W", index], update.after[w]) for row in layer.weights for w in row}
        changes |= {b: (times["b", index], update.after[b]) for b in layer.biases}
    # What the picture has no room for is in the step's arithmetic all the same.
    for letters, has_notes in ("zaδ", True), ("zaδ", False), ("", False):
        view = NeuronView(run, (room[0] - LOSS_WIDTH, room[1]), letters, (), has_notes, changes)
        if view.fits_whole:
            break
    view.write_neurons(digits, lambda *step: range(times[step], last))
    view.write_parameters(digits)
    _show_the_new_pass(view, update, digits, since(last))

    def frames_of(*steps: tuple[str, int]) -> list[int]:
        return [times[step] for step in steps if step in times]

    for (column, j), box in view.boxes.items():
        index = column - 1
        lit = frames_of(*((about, index) for about in "xzaδb"))
        view.boxes[column, j] = box._replace(tags={"lit": lit})
        view.lit[column] = frames_of(("z", index), ("∂W", index), ("W", index), ("δ", index - 1))
    for (_, (column, _)), (weight, _, label) in view.connections.items():
        if label:  # The weight gives way to its gradient for one step.
            now, old = times["∂W", column - 1], label[0]
            slope = number(run.grads.get(weight, 0.0), fewer(digits, 3))
            label[0] = Span(slope, palette.GRADIENT, True, during(now))
            label += [old._replace(frames=f) for f in (old.frames[:now], old.frames[now + 1 :])]
    end = loss_box(run, update.loss_digits, since(times["L", -1]))
    after = sentence("then ", number(update.new_loss, update.loss_digits))
    end.rows.append([[Span(after, palette.VALUE, frames=since(last))]])
    lit = [times["L", -1], last]
    net = view.paint(end._replace(tags={"lit": lit}, spots=[(frame, 1) for frame in lit]))
    return captioned(net, KEY if net.height + 40 < room[1] else [], margin=0)


def _show_the_new_pass(view: NeuronView, update: Update, digits: Digits, frames: range) -> None:
    """Give each neuron its z and a with the new weights, unless other layers ran this time."""
    calls = update.new_calls
    if [call.owner for call in calls] != [layer.call.owner for layer in update.run.layers]:
        return
    for (column, j), box in view.boxes.items():
        for letter, [cell] in zip(view.letters[:2] if column else "", box.rows, strict=False):
            value = short(getattr(calls[column - 1], letter)[j].data, digits)
            cell.append(Span(maths(letter + " = @", value), palette.VALUE, frames=frames))
