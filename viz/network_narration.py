"""The equations of backprop by layers, filled in with one sample's numbers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from autograd_core import Value

from . import palette
from .blocks import Block, Matrix, Paragraph, equation, matrix
from .network_pass import LayerPass, NetworkPass
from .notation import Math, clean, derivative, maths, name, number

_LOSS = name("L")
_LOSS_FORMULAS = {
    "mse": "the mean of (ŷ − y)²",
    "bce": "the mean of −[y ln ŷ + (1 − y) ln(1 − ŷ)]",
    "cross_entropy": "−Σ y ln ŷ",
    "kl": "Σ y ln(y/ŷ)",
}


class Equations:
    """Layers are counted from 0 here, as in `model.layers`."""

    def __init__(self, run: NetworkPass, digits: int) -> None:
        self.run, self.digits = run, digits

    def symbol(self, letter: str, layer: int) -> Math:
        if layer < 0:
            return name("x").coloured(palette.VALUE)
        colour = {"δ": palette.GRADIENT, "z": palette.VALUE, "a": palette.VALUE}.get(letter, "")
        return name(letter + self.run.layers[layer].number).coloured(colour)

    def column(self, numbers: Sequence[float], colour: str = "") -> Matrix:
        return matrix([[entry] for entry in numbers], self.digits, colour)

    def activations(self, layer: int) -> Sequence[float]:
        return self.run.layers[layer].a if layer >= 0 else self.run.x

    def _keep(self, step: LayerPass) -> list[Math | Matrix]:
        return [maths("@ ·", number(step.keep, self.digits))] * (step.keep != 1)

    def weighted_sum(self, layer: int) -> list[Block]:
        step = self.run.layers[layer]
        z, W, a, b = (
            self.symbol("z", layer),
            self.symbol("W", layer),
            self.symbol("a", layer - 1),
            self.symbol("b", layer),
        )
        sentence = f"Each neuron of layer {layer + 1} weighs its inputs, and adds its bias."
        if step.keep != 1:
            sentence += f" Dropout is off, so the inputs are scaled by {step.keep:g}."
        numbers: list[Math | Matrix] = [
            matrix(step.layer.get_weights(), self.digits),
            self.column(self.activations(layer - 1), palette.VALUE),
            maths("+"),
            self.column(step.layer.get_biases()),
        ]
        symbols = [*self._keep(step), W, a, maths("+"), b]
        result = self.column(step.z, palette.VALUE)
        return [Paragraph(sentence), equation(z, symbols, self._keep(step) + numbers, result)]

    def squashed(self, layer: int) -> Math:
        step, z = self.run.layers[layer], self.symbol("z", layer)
        return z if step.activation == "linear" else maths("@(@)", name(clean(step.activation)), z)

    def activation(self, layer: int) -> list[Block]:
        step = self.run.layers[layer]
        sentence = (
            f"Apply {clean(step.activation)} to {'them all' if step.layer.softmax else 'each'}."
        )
        if step.activation == "linear":
            sentence = "This layer is linear, so it passes them on as they are."
        result = self.column(step.a, palette.VALUE)
        return [
            Paragraph(sentence),
            equation(self.symbol("a", layer), self.squashed(layer), result),
        ]

    def loss(self) -> list[Block]:
        run = self.run
        formula = _LOSS_FORMULAS.get(run.objective.loss_name, "your own function of ŷ and y")
        target: list[Math | Matrix] = [maths("y ="), self.column(self.target())]
        prediction = equation(maths("ŷ"), self.column(run.layers[-1].a, palette.VALUE))
        assert run.loss is not None
        total = maths("L = @", number(run.loss, self.digits)).coloured(palette.VALUE)
        apart = Math(",   ", r",\qquad ")
        parts = [*prediction.parts, apart, *target, apart, total]
        return [Paragraph(f"The loss L is {formula}."), prediction._replace(parts=parts)]

    def target(self) -> list[float]:
        """The target, with a class index spelt out as a distribution."""
        run = self.run
        if run.objective.loss_name in ("cross_entropy", "kl") and len(run.target) == 1:
            return [float(j == run.target[0]) for j in range(run.sizes[-1])]
        return run.target

    def delta(self, layer: int) -> list[Block]:
        run, step, delta = self.run, self.run.layers[layer], self.symbol("δ", layer)
        result, is_last = self.column(step.delta, palette.GRADIENT), step is run.layers[-1]
        symbols: list[Math | Matrix]
        numbers: list[Math | Matrix]
        if is_last and not step.by_output:
            return self._delta_from_logits(layer)
        if is_last:
            sentence = "δ is the gradient of the loss with respect to z. Start at the output."
            symbols = [derivative(_LOSS, maths("ŷ")).coloured(palette.GRADIENT)]
            numbers = [self.column(step.by_output, palette.GRADIENT)]
        else:
            after = run.layers[layer + 1]
            sentence = "Send δ back through the next layer's weights, then through the activation."
            transposed = list(zip(*after.layer.get_weights(), strict=True))
            symbols = [
                *self._keep(after),
                maths("(@)ᵀ", self.symbol("W", layer + 1)),
                self.symbol("δ", layer + 1),
            ]
            numbers = [
                *self._keep(after),
                matrix(transposed, self.digits),
                self.column(after.delta, palette.GRADIENT),
            ]
        if step.layer.softmax:
            sentence += " Softmax mixes its inputs, so its Jacobian J takes the place of ⊙ g′."
            jacobian = [
                [p * ((i == j) - q) for j, q in enumerate(step.a)] for i, p in enumerate(step.a)
            ]
            symbols.insert(0, name("J").coloured(palette.LOCAL))
            numbers.insert(0, matrix(jacobian, self.digits, palette.LOCAL))
        else:
            symbols += [maths("⊙"), maths("g′(@)", self.symbol("z", layer)).coloured(palette.LOCAL)]
            numbers += [maths("⊙"), self.column(step.slope, palette.LOCAL)]
        return [Paragraph(sentence), equation(delta, symbols, numbers, result)]

    def _delta_from_logits(self, layer: int) -> list[Block]:
        run, step = self.run, self.run.layers[layer]
        delta, result = self.symbol("δ", layer), self.column(step.delta, palette.GRADIENT)
        sentence = f"δ is ∂L/∂z. The {step.activation} and the cross-entropy are taken together"
        numbers: list[Math | Matrix] = [
            self.column(step.a, palette.VALUE),
            maths("−"),
            self.column(self.target()),
        ]
        symbols = maths("ŷ − y")
        if run.objective.loss_name == "bce" and len(step.a) > 1:
            symbols = maths(f"(ŷ − y)/{len(step.a)}")
            numbers = [maths("("), *numbers, maths(f")/{len(step.a)}")]
        if not run.objective.loss_name or step.layer.softmax == (run.objective.loss_name == "bce"):
            return [Paragraph(sentence + "."), equation(delta, result)]
        return [
            Paragraph(sentence + ", and their slopes mostly cancel."),
            equation(delta, symbols, numbers, result),
        ]

    def weight_gradient(self, layer: int) -> list[Block]:
        step, delta = self.run.layers[layer], self.symbol("δ", layer)
        by_bias = derivative(_LOSS, self.symbol("b", layer))
        inputs = matrix([self.activations(layer - 1)], self.digits, palette.VALUE)
        return [
            Paragraph(
                "A weight's gradient is its neuron's δ times its input. For a bias the input is "
                f"1, so {by_bias.text} = {delta.text}."
            ),
            equation(
                derivative(_LOSS, self.symbol("W", layer)).coloured(palette.GRADIENT),
                [
                    *self._keep(step),
                    delta,
                    maths("(@)ᵀ", self.symbol("a", layer - 1)).coloured(palette.VALUE),
                ],
                [*self._keep(step), self.column(step.delta, palette.GRADIENT), inputs],
                matrix(step.by_weight, self.digits, palette.GRADIENT),
            ),
        ]

    def update(
        self, layer: int, letter: str, lr: float, moved: Mapping[Value, float]
    ) -> list[Block]:
        """The step of descent for a layer's "W" or "b"."""
        rows = [n.w if letter == "W" else [n.b] for n in self.run.layers[layer].layer.neurons]
        frozen = [parameter.frozen for row in rows for parameter in row]
        which = f"layer {layer + 1}'s {'weights' if letter == 'W' else 'biases'}"
        if all(frozen):
            return [Paragraph(f"All of {which} are frozen.")]

        def of(entry: Callable[[Value], float], colour: str = "") -> Matrix:
            return matrix([list(map(entry, row)) for row in rows], self.digits, colour)

        symbol, rate = self.symbol(letter, layer), maths("− @", number(lr, self.digits))
        gradient = derivative(_LOSS, symbol).coloured(palette.GRADIENT)
        return [
            Paragraph(f"Move {which} against their gradient." + " Frozen ones stay." * any(frozen)),
            equation(
                [maths("@ ← @", symbol, symbol), rate, gradient],
                [of(lambda p: p.data), rate, of(self.run.grads.__getitem__, palette.GRADIENT)],
                of(moved.__getitem__),
            ),
        ]
