"""The equations of backprop by layers, filled in with one sample's numbers."""

from __future__ import annotations

from collections.abc import Sequence

from .. import palette
from ..text.blocks import Block, Equation, Paragraph, Term, equation
from ..text.notation import Math, call, clean, indexed, joined, maths, name, sentence, transposed
from ..text.style import Style
from .arithmetic import Operand, Part, Step, shown_of
from .record import NetworkPass

_PAIRS_THAT_CANCEL = ("sigmoid", "bce"), ("softmax", "cross_entropy"), ("softmax", "kl")
_LOSS_FORMULAS = {
    "mse": "the mean of (ŷ − y)²",
    "half_squared_error": "½ Σ (ŷ − y)²",
    "bce": "the mean of −[y ln ŷ + (1 − y) ln(1 − ŷ)]",
    "cross_entropy": "−Σ y ln ŷ",
    "kl": "Σ y ln(y/ŷ)",
}


class Equations:
    """Layers count from 0 here, as they ran. A matrix shows `most` rows or columns."""

    def __init__(self, run: NetworkPass, style: Style, most: int = 5) -> None:
        self.run, self.layers, self.style, self.most = run, run.layers, style, most

    def matrix(self, symbol: Math, rows: Sequence[Sequence[float]], colour: str = "") -> Operand:
        def shown(count: int, most: int) -> list[int]:
            kept = self.run.true_classes() if count == self.run.sizes[-1] else []
            return shown_of(count, most, kept)

        # Dots are narrower than a number, though no lower.
        extent = shown(len(rows), max(3, self.most)), shown(len(rows[0]), self.most)
        return Operand(symbol.coloured(colour), rows, extent)

    def column(self, symbol: Math, numbers: Sequence[float], colour: str = "") -> Operand:
        return self.matrix(symbol, [[entry] for entry in numbers], colour)

    def gradient(self, of: Math) -> Math:
        return self.style.gradient(name("L"), of).coloured(palette.GRADIENT)

    def _a(self, index: int) -> Operand:
        """What comes before the first layer is x."""
        if index < 0:
            return self.column(name("x"), self.run.x, palette.VALUE)
        return self.column(self.layers[index].symbol("a"), self.layers[index].a, palette.VALUE)

    def _delta(self, index: int) -> Operand:
        layer = self.layers[index]
        return self.column(layer.symbol("δ"), layer.delta, palette.GRADIENT)

    def _prediction_and_target(self) -> tuple[Operand, Operand]:
        prediction = self.column(name("ŷ"), self.layers[-1].a, palette.VALUE)
        return prediction, self.column(name("y"), self.run.target_by_output())

    def stated(self, *things: Operand | Math) -> Equation:
        """Set these side by side, each matrix with its name."""
        parts: list[Term] = []
        for thing in things:
            parts.append(maths(",   "))
            if isinstance(thing, Operand):
                named = maths("@ =", thing.symbol.coloured("")).coloured(thing.symbol.colour)
                parts += [named, thing.matrix(self.style.digits)]
            else:
                parts.append(thing)
        return Equation(parts[1:])

    def start(self) -> list[Block]:
        named = ((indexed(name("x"), i), own) for i, own in enumerate(self.run.names()[0], 1))
        names = [sentence(x, f" is “{clean(own)}”") for x, own in named if own != x.text]
        told = sentence(": ", joined(", ", names, 5)) if names else ""
        return [Paragraph(sentence("Start from the input", told, ".")), self.stated(self._a(-1))]

    def weighted_sum(self, index: int) -> Step:
        layer = self.layers[index]
        parts: list[Part] = [
            *layer.scale,
            self.matrix(layer.symbol("W"), layer.W),
            self._a(index - 1),
        ]
        told = f"Each neuron of layer {layer.number} weighs its inputs"
        if layer.b:
            parts += ["+", self.column(layer.symbol("b"), layer.b)]
            told += ", and adds its bias"
        if layer.scale:
            told += f". Dropout is off, so the inputs are scaled by {layer.scale[0]:g}"
        return Step(f"{told}.", self.column(layer.symbol("z"), layer.z, palette.VALUE), parts)

    def squashed(self, index: int) -> Math:
        layer = self.layers[index]
        z = layer.symbol("z").coloured(palette.VALUE)
        return z if layer.activation == "linear" else call(name(layer.activation_name), z)

    def activation(self, index: int) -> list[Block]:
        layer, a = self.layers[index], self._a(index)
        which = "them all" if layer.activation == "softmax" else "each"
        told = f"Apply {layer.activation_name} to {which}."
        if layer.activation == "linear":
            told = "This layer is linear, so it passes them on as they are."
        result = a.matrix(self.style.digits)
        return [Paragraph(told), equation(a.symbol, self.squashed(index), result)]

    def loss(self) -> list[Block]:
        run = self.run
        formula = _LOSS_FORMULAS.get(run.objective.loss_name, "your own function of ŷ and y")
        true = f" The true class is {clean(run.class_name)}." if run.class_name else ""
        total = maths("L = @", self.style.number(run.loss)).coloured(palette.VALUE)
        told = Paragraph(f"The loss L is {formula}.{true}")
        return [told, self.stated(*self._prediction_and_target(), total)]

    def delta(self, index: int) -> Step:
        layer, *later = self.layers[index:]
        if not later and (layer.activation, self.run.objective.loss_name) in _PAIRS_THAT_CANCEL:
            return self._delta_from_logits(index)
        arriving: list[Part]  # ∂L/∂a
        if later:
            told = "Send δ back through the next layer's weights, then through the activation."
            columns = list(zip(*later[0].W, strict=True))
            weights = self.matrix(transposed(later[0].symbol("W")), columns)
            arriving = [*later[0].scale, weights, self._delta(index + 1)]
        else:
            told = "δ is the gradient of the loss with respect to z. Start at the output."
            arriving = [self.column(self.gradient(name("ŷ")), layer.by_output, palette.GRADIENT)]
        if layer.activation == "softmax":
            told += " Softmax mixes its inputs, so its Jacobian J takes the place of ⊙ g′."
            outputs = list(enumerate(layer.a))
            rows = [[p * ((i == j) - q) for j, q in outputs] for i, p in outputs]
            jacobian = self.matrix(name("J"), rows, palette.LOCAL)
            return Step(told, self._delta(index), [jacobian, *arriving])
        told += "" if later else " g′ is the activation's slope, and ⊙ multiplies entry by entry."
        slope = self.column(maths("g′(@)", layer.symbol("z")), layer.slope, palette.LOCAL)
        return Step(told, self._delta(index), [*arriving, "⊙", slope])

    def _delta_from_logits(self, index: int) -> Step:
        layer, (prediction, target) = self.layers[index], self._prediction_and_target()
        together = f". The {layer.activation} and the cross-entropy are taken together"
        told = sentence(
            "δ is ", self.gradient(name("z")), together, ", and their slopes mostly cancel."
        )
        count = 1 if layer.activation == "softmax" else len(layer.a)
        return Step(told, self._delta(index), [prediction, "−", target], count)

    def weight_gradient(self, index: int) -> Step:
        layer, delta, a = self.layers[index], self._delta(index), self._a(index - 1)
        told = sentence("A weight's gradient is its neuron's δ times its input.")
        if layer.b:
            by_bias = maths("@ = @", self.gradient(layer.symbol("b")), delta.symbol)
            told = sentence(told, " For a bias the input is 1, so ", by_bias, ".")
        inputs = self.matrix(transposed(a.symbol), list(zip(*a.rows, strict=True)), palette.VALUE)
        result = self.matrix(self.gradient(layer.symbol("W")), layer.by_weight, palette.GRADIENT)
        return Step(told, result, [*layer.scale, delta, inputs])
