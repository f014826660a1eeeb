"""`draw_network`: a net as neurons and weights, or as one node for each layer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from autograd_core import NumericError
from nn import Loss, Module, Objective, as_row, layers_of

from .. import palette
from ..canvas.diagram import Box, Diagram, paint
from ..canvas.scene import ALWAYS, Scene
from ..canvas.wiring import DOWNSTREAM, FOCUS, Look, Span, Wire
from ..circuit.drawing import draw
from ..documents.picture import Picture, captioned, room_under
from ..limits import TooLargeError
from ..narration.remarks import Choices, Remarks
from ..text.blocks import Block, Paragraph, equation
from ..text.digits import for_products
from ..text.notation import (
    Decimals,
    Digits,
    Math,
    clean,
    factor,
    indexed,
    joined,
    maths,
    name,
    number,
    sentence,
)
from ..text.style import Style
from .circles import KEY, MAX_LAYERS, NeuronView, Place
from .narration import Equations
from .record import NetworkPass

_DIGITS = 3
_USE_DRAW = "show its operations with draw(model(x))"
LOSS_WIDTH = 190  # about what the box for the loss takes


def draw_network(
    model: Module,
    x: Any = None,
    target: Any = None,
    loss: Loss = "mse",
    level: str = "neuron",
    focus: tuple[int, int] | int | None = None,
    layout: str = "gradwalk",
    theme: palette.Theme = "light",
    notation: str = "partial",
    decimals: int | None = None,
    *,
    title: str = "",
    caption: str = "",
) -> Picture:
    """Draw the net, with z and a if there is an input `x`, and δ = ∂L/∂z with a `target` too.

    level  "neuron" or "layer"
    focus  (layer, neuron), counted from 0: highlight it, and write out the sum that makes its δ
    layout "dot" has Graphviz place and render it

    The other options are as in `draw`, which takes over for a batch, or for a model that is more
    than Layers in a row.
    """
    if level not in ("neuron", "layer"):
        raise ValueError(
            f'level must be "neuron" or "layer", not {level!r}; draw() shows operations'
        )
    if x is None and target is not None:
        raise ValueError("a target needs an input x to go with it")
    style = Style(notation, _DIGITS, decimals, theme)
    choices = Choices(title=title, caption=caption, notation=notation, decimals=decimals)
    run = _without_numbers(model) if x is None else NetworkPass(model, x, target, loss)
    require_room_for(run)
    if not run.layers:
        if focus is not None:
            raise ValueError(f"focus needs one row and Layers in a row: {_USE_DRAW}")
        ends, has_loss = run.output if run.loss_node is None else run.loss_node, bool(run.y)
        ends = [entry for row in ends for entry in as_row(row)] if isinstance(ends, list) else ends
        return draw(ends, run.variables(), grads=has_loss, layout=layout, theme=theme, **choices)
    place = None if focus is None else _checked_focus(run, focus, level)
    picture = neuron_picture if level == "neuron" else _layer_picture
    return picture(run, style, Remarks(choices), place, layout)


def require_room_for(run: NetworkPass) -> None:
    if len(run.layers) > MAX_LAYERS:
        raise TooLargeError(
            f"this net has {len(run.layers)} layers, and a picture holds {MAX_LAYERS}: "
            "draw a part, such as draw_network(model.layers[0])"
        )


def _without_numbers(model: Module) -> NetworkPass:
    """Only a pass shows how the layers are wired, so this runs one on a row of ones."""
    Objective(model)  # it refuses what is no Module
    for width in dict.fromkeys(len(neurons[0].w) for _, neurons in layers_of(model)):
        try:
            run = NetworkPass(model, [1.0] * width)
        except (ValueError, IndexError, NumericError):
            continue  # another layer takes the input
        if len(run.layers) == len(layers_of(model)):
            run.has_numbers = False
            return run
    raise ValueError(
        f"{type(model).__name__} is not just Layers in a row, or fails on a row of ones: "
        f"give an x, or {_USE_DRAW}"
    )


def neuron_picture(
    run: NetworkPass, style: Style, remarks: Remarks, place: Place | None, layout: str
) -> Picture:
    notes = [*(_delta_sum(run, place, style) if place else []), *remarks.caption]
    width, height = room_under(notes, remarks.title)
    room, kept = (width - LOSS_WIDTH if run.target else width, height), [place] if place else []
    letters = "zaδ" if run.target else "za" if run.has_numbers else ""
    view = NeuronView(run, room, letters, kept, has_notes=not place and max(run.sizes[1:]) <= 5)
    if view.is_too_wide:  # It is too deep for its numbers.
        view = NeuronView(run, room, "", kept, has_notes=False)
    view.write_neurons(style.digits)
    if place:
        _highlight(view, place, style)
    else:
        view.write_parameters(style.digits)

    def painted() -> Scene:
        key = [("line", palette.BLUE, "downstream of the marked neuron")] if place else KEY
        return captioned(
            view.paint(loss_box(run, style.digits) if run.target else None), key, notes
        )

    return Picture(
        view.diagram, len(view.boxes), painted, notes, layout, style.theme, remarks.title
    )


def loss_box(run: NetworkPass, digits: Digits, frames: range = ALWAYS) -> Box:
    target = joined(", ", [number(y, _DIGITS) for y in run.target], 3)
    # Classes count from 0, and neurons from 1.
    if run.class_name:
        target = sentence(clean(run.class_name, 12))
    elif len(run.target) == 1 and run.true_classes():
        target = maths("@ (@)", target, indexed(name("a"), run.true_classes()[0] + 1))
    loss = number(run.loss, digits if isinstance(digits, Decimals) else max(digits, 4))
    rows = [
        Span("Loss", bold=True),
        Span(maths("y = @", target)),
        Span(maths("L = @", loss), palette.VALUE, frames=frames),
    ]
    return Box([[[span]] for span in rows], [Look(fill=palette.FILLS["output"])])


def _checked_focus(run: NetworkPass, focus: Any, level: str) -> Place:
    pair = (focus, 0) if level == "layer" and isinstance(focus, int) else focus
    try:
        layer, neuron = pair
        column = range(1, len(run.sizes))[layer]
        return column, range(run.sizes[column])[neuron]
    except (TypeError, ValueError, IndexError):
        raise ValueError(
            f"focus is (layer, neuron), each counted from 0, and the layers have {run.sizes[1:]} "
            f"neurons, so {focus!r} is not one"
        ) from None


def _highlight(view: NeuronView, place: Place, style: Style) -> None:
    view.boxes[place].looks.append(FOCUS)
    for (source, target), (weight, strokes, label) in view.connections.items():
        look = strokes[0][0]._replace(stroke=palette.FAINT)
        if source == place:
            look = look._replace(stroke=palette.BLUE, thickness=look.thickness + 1.5)
            label.append(Span(style.number(weight.data)))
            view.boxes[target].looks.append(DOWNSTREAM._replace(fill=palette.PAPER))
        strokes[0] = look, ALWAYS


def _delta_sum(run: NetworkPass, place: Place, style: Style) -> list[Block]:
    column, j = place
    layer, *later = run.layers[column - 1 :]
    if not later or layer.activation == "softmax":
        return Equations(run, style).delta(column - 1).blocks(style.digits) if run.target else []
    after, keep = later[0], "".join(f"{scale:g} · " for scale in later[0].scale)
    products = [
        maths("@·@", after.symbol("w", k, j + 1), after.symbol("δ", k))
        for k in range(1, len(after.W) + 1)
    ]
    sides = [
        layer.symbol("δ", j + 1).coloured(palette.GRADIENT),
        maths(f"{keep}(@) · g′(@)", joined(" + ", products, 4), layer.symbol("z", j + 1)),
    ]
    if run.target:
        numbers = Equations(run, style).delta(column - 1).entry(j, 0)
        shown = for_products(numbers, layer.delta[j], style.digits)
        terms = [maths("@·@", factor(w, shown), factor(d, shown)) for *_, w, d, _ in numbers]
        slope, result = factor(layer.slope[j], shown), style.number(layer.delta[j])
        sides.append(maths(f"{keep}(@) · @", joined(" + ", terms, 4), slope))
        sides.append(result.coloured(palette.GRADIENT))
    told = "A neuron's δ gathers the δ of every neuron that it feeds, each through its weight."
    return [Paragraph(told), equation(*sides)]


def _layer_picture(
    run: NetworkPass, style: Style, remarks: Remarks, place: Place | None, layout: str
) -> Picture:
    def vector(symbol: Math, numbers: Sequence[float], colour: str) -> list[Span]:
        entries = joined(", ", list(map(style.number, numbers)), 3)
        return (
            [Span(maths("@ = (@)", symbol, entries), colour)] if run.has_numbers and numbers else []
        )

    def box(title: str, spans: list[Span], kind: str) -> Box:
        rows = [[[span]] for span in (Span(title, bold=True), *spans)]
        return Box(rows, [Look(fill=palette.FILLS[kind])])

    write, carried = Equations(run, style), [name("x"), *(own.symbol("a") for own in run.layers)]
    boxes = [box("Input", vector(carried[0], run.x, palette.VALUE), "input")]
    for index, layer in enumerate(run.layers):
        shapes = sentence(layer.symbol("W"), f": {len(layer.W)} × {run.sizes[index]}")
        if layer.b:
            shapes = sentence(shapes, ",  ", layer.symbol("b"), f": {len(layer.b)}")
        spans = [
            Span(joined(" ", write.weighted_sum(index).symbols(), 9)),
            Span(maths("@ = @", layer.symbol("a"), write.squashed(index))),
            Span(shapes, palette.MUTED),
            *vector(layer.symbol("a"), layer.a, palette.VALUE),
            *vector(layer.symbol("δ"), layer.delta, palette.GRADIENT),
        ]
        boxes.append(box(f"Layer {layer.number}", spans, "result"))
    boxes.append(loss_box(run, style.digits) if run.target else box("Output", [], "output"))
    wires = [
        Wire(i, i + 1, [Span(f" {size} ", palette.MUTED)], [Look()], name=carried[i])
        for i, size in enumerate(run.sizes)
    ]
    diagram, notes = Diagram(boxes, wires), remarks.caption
    if place:
        boxes[place[0]].looks.append(FOCUS)
        wires[place[0]].looks.append(DOWNSTREAM)
        notes = write.delta(place[0] - 1).blocks(style.digits) + notes if run.target else notes

    def painted() -> Scene:
        return captioned(paint(diagram, room_under(notes, remarks.title)), [], notes)

    return Picture(lambda: diagram, len(boxes), painted, notes, layout, style.theme, remarks.title)
