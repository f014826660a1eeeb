"""The end of a training step: how the parameters would move, and what the loss would be then."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import isnan, nan

from autograd_core import NumericError, Value
from nn import SGD, Adam, LayerCall, Optimizer, assign

from .. import palette
from ..text.blocks import Block, Paragraph, equation
from ..text.digits import for_change, without_residue
from ..text.notation import Digits, Line, Math, maths, name, number, sentence, significant
from .arithmetic import Operand, Step
from .narration import Equations
from .record import NetworkPass


class Update:
    """This is the optimizer's next step. The model and the optimizer stay as they are."""

    def __init__(self, run: NetworkPass, optimizer: Optimizer, digits: Digits) -> None:
        self.run, self.optimizer = run, optimizer
        # Later training must not change what this tells.
        self.lr, self.step, self.settings = optimizer.lr, optimizer.steps + 1, optimizer.settings()
        self.has_memory = any(optimizer.first)
        memory = zip(optimizer.parameters, optimizer.first, optimizer.second, strict=True)
        self.directions = {
            p: optimizer.rule(run.grads.get(p, 0.0), first, second, self.step, self.settings)[0]
            for p, first, second in memory
            if not p.frozen
        }
        self.after = run.before | {
            p: without_residue([p.data, -self.lr * d]) for p, d in self.directions.items()
        }
        self.new_loss, self.new_calls = self._run_again()
        # Enough digits to show the change, unless that takes many more than were asked for.
        self.loss_digits = for_change(run.loss, self.new_loss, digits)
        if significant(self.loss_digits) > significant(digits) + 3:
            self.loss_digits = digits

    def _run_again(self) -> tuple[float, list[LayerCall]]:
        run = self.run
        try:
            assign(self.after, self.after.values())
            _, loss, calls = run.forward()
        except NumericError:
            return nan, []
        finally:
            assign(run.before, run.before.values())
        assert loss is not None and run.loss_node is not None
        is_same = self.after == run.before or loss.data == run.loss_node.data
        return run.loss if is_same else loss.data, calls

    def _rule(self, gradient: Math) -> tuple[Math, Line]:
        """Give the name of the direction, and the end of a sentence that says what it is."""
        kind = type(self.optimizer)
        if kind.rule is SGD.rule and not self.settings[0]:
            return gradient, " against the gradient."
        if kind.rule is SGD.rule:
            formula = maths("v ← @ v + @", number(self.settings[0], 6), gradient)
            told = " against the velocity, which gathers the gradients: "
            return name("v"), sentence(told, formula, ".")
        if kind.rule is Adam.rule:
            told = f" by step {self.step:,} of Adam. m̂ is the running mean of "
            return maths("m̂/(√v̂ + ε)"), sentence(told, gradient, ", and v̂ that of its square.")
        told = f" against the direction d that {kind.__name__} makes of "
        return name("d"), sentence(told, gradient, ".")

    def of(
        self, write: Equations, symbol: Math, which: Line, rows: Sequence[Sequence[Value]]
    ) -> list[Block]:
        """Tell the step for one matrix of parameters."""
        moving = [parameter in self.directions for row in rows for parameter in row]
        if not any(moving):
            return [Paragraph(sentence("All of ", which, " are frozen."))]

        def matrix(symbol: Math, numbers: Mapping[Value, float], colour: str = "") -> Operand:
            return write.matrix(
                symbol, [[numbers.get(p, 0.0) for p in row] for row in rows], colour
            )

        (direction, how), digits = self._rule(write.gradient(symbol)), write.style.digits
        old, new = matrix(symbol, self.run.before), matrix(symbol, self.after)
        told = sentence("Move ", which, how, "" if all(moving) else " A frozen one counts as 0.")
        if old.rows != new.rows and old.matrix(digits) == new.matrix(digits):
            told = sentence(told, " The step is too small to see in these digits.")
        along = matrix(direction, self.directions, palette.GRADIENT)
        return Step(told, new, [old, "−", self.lr, along], sign="←").blocks(digits)

    def result(self) -> list[Block]:
        old, new = (number(loss, self.loss_digits) for loss in (self.run.loss, self.new_loss))
        verdict = "fallen" if self.new_loss < self.run.loss else "risen"
        if isnan(self.new_loss):
            verdict = "no value: the step overflowed, left an op's domain or had no slope to follow"
        elif self.new_loss == self.run.loss:
            verdict = "stayed the same"
        elif old == new:
            verdict += ", by too little to see"
        elif verdict == "risen" and self.has_memory:
            verdict += ": the step went too far, or earlier gradients led it another way"
        elif verdict == "risen":
            verdict += ": the step went too far, so the learning rate is too high"
        return [
            Paragraph(f"Run the same input forward again. The loss has {verdict}."),
            equation(maths("L: @ → @", old, new).coloured(palette.VALUE)),
        ]
