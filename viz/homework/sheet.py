"""`Worksheet`: a recorded pass as an exercise with blanks, which has a key and marks answers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from autograd_core import Value

from ..documents.handout import Handout
from ..graph import formulas
from ..graph.record import Flow, Record
from ..marking.answers import Blank, Labels
from ..marking.feedback import Feedback
from ..marking.marker import Marker
from ..marking.mistakes import worded
from ..marking.points import points_for
from ..narration.scalar_steps import SUBSCRIPT_NOTE, narrate
from ..text import digits
from ..text.blocks import Block, Figure, Frame, Heading, Paragraph, Table, equation, sections
from ..text.notation import Math, clean, derivative, factor, maths, number, sentence
from .figures import with_answers, with_blanks
from .fill_in import NAME_LINE, NOBODY, Owner, fill_in_page
from .model import definitions


class Cell(NamedTuple):
    """A blank: its label as `check` takes it, what it asks for, and its answer."""

    label: str
    asked: Math
    answer: float
    written: Math


class Worksheet(Handout):
    """The sheet, with no answers in it. `key` has them, and `check` marks a student's."""

    def __init__(
        self, record: Record, title: str, lr: float | None, owner: Owner = NOBODY, prompt: str = ""
    ) -> None:
        reader = clean(owner.student, 100)
        super().__init__(title, self._questions, reader)
        self._record, self._lr, self._owner = record, lr, owner
        lines = filter(str.strip, str(prompt or "").splitlines())
        self._prompt: list[Block] = [Paragraph(clean(line, len(line))) for line in lines]
        self.set_name = owner.set_name  # of a sheet from `exercises`
        self._leaves = [node for node in record.nodes if node.op is None]
        weights = [leaf for leaf in self._leaves if leaf.parameter] or self._leaves
        self._trained = [leaf for leaf in weights if not leaf.frozen] if lr else []
        self.output = record.output
        self.key = Handout(f"{title}: key", self._answers, reader)
        self.labels = Labels(record, self._trained)

    @property
    def blanks(self) -> list[str]:
        """The label of each blank in the tables, in their order, as `check` takes it."""
        return list(dict.fromkeys(cell.label for cell in self._cells))

    @cached_property
    def points(self) -> dict[str, float]:
        """What each blank is worth. One that takes no arithmetic is worth little."""
        key = {cell.label: (self.labels.blank(cell.label), cell.answer) for cell in self._cells}
        return points_for(key, self._record)

    @cached_property
    def _cells(self) -> list[Cell]:
        """In the tables' order. An edge into the output can be there twice, as a gradient too."""
        record, cells = self._record, []

        def derivative_cell(name: Math, answer: float) -> Cell:
            return Cell(name.text, name, answer, record.number(answer))

        for node in record.nodes:
            if node.op:
                name, shown = record.names[node], record.shown(node)
                cells.append(Cell(f"value {name.text}", name, node.result, shown))
            cells.append(derivative_cell(record.derivative_name(node), record.derivatives[node]))
        for flow in self._edges():
            cells.append(derivative_cell(record.local_name(flow), flow.step.local))
        for leaf in self._trained:
            asked = sentence("new ", record.names[leaf])
            cells.append(Cell(asked.text, asked, self._after(leaf), self._update(leaf)[-1]))
        return cells

    def _after(self, leaf: Value) -> float:
        step = (self._lr or 0.0) * self._record.derivatives[leaf]
        return digits.without_residue([self._record.value(leaf), -step])

    def _edges(self) -> list[Flow]:
        return sorted(self._record.edges, key=lambda flow: self._record.index[flow.step.node])

    def check(self, answers: Mapping[str, Any]) -> Feedback:
        """Mark some or all of the answers. A key is a label, for that node's gradient.

        "value c", "dc/da" and "new w" name a value, a local derivative and an updated weight.
        """
        numbers, unreadable = self.labels.read(answers)
        record = self._record
        left_out = [leaf for leaf in self._leaves if Blank("gradient", leaf) not in numbers]
        missing = [record.derivative_name(leaf).text for leaf in left_out]
        return Feedback(Marker(record, numbers, self._lr).marks, self.points, missing, unreadable)

    def score(self, answers: Mapping[str, Any]) -> float:
        """The share of the sheet's points that the answers earn, from 0 to 1."""
        return self.check(answers).score

    def _page(self) -> str:
        labels = [cell.label for cell in self._cells]
        return fill_in_page(self.title, self.blocks(), labels, self._owner)

    def _tables(self, filled: bool) -> list[Block]:
        record = self._record

        def answer(written: Math) -> Math | None:
            return written if filled else None

        nodes = []
        for node in record.nodes:
            name, formula = record.names[node], formulas.formula(record, node)
            definition = maths("@ = @", name, formula) if formula else name
            value = answer(record.shown(node)) if formula else number(record.value(node), 10)
            gradient = answer(record.number(record.derivatives[node]))
            nodes.append([definition, value, record.derivative_name(node), gradient])
        slopes: list[Math | None] = []
        for flow in self._edges():
            slopes += [record.local_name(flow), answer(record.number(flow.step.local))]
        slopes += [maths(" ")] * (-len(slopes) % 4)
        columns = ["Node", "Value", "Gradient", "equals"]
        blocks: list[Block] = [Heading("Values and gradients"), Table(columns, nodes)]
        if slopes:
            rows = [slopes[i : i + 4] for i in range(0, len(slopes), 4)]
            blocks += [Heading("Local derivatives"), Table(["Edge", "equals"] * 2, rows)]
        if any(map(record.is_one_of_several, record.edges)):
            blocks.append(Paragraph(SUBSCRIPT_NOTE))
        if self._lr:
            news = [[record.names[w], answer(self._update(w)[-1])] for w in self._trained]
            heading = Heading(f"One step of descent, with learning rate {self._lr:g}")
            blocks += [heading, self._update_rule(), Table(["Parameter", "New value"], news)]
        return blocks

    def _update_rule(self) -> Paragraph:
        slope = derivative(self._record.names[self._record.output], maths("θ"))
        rule = maths("θ − @ · @", number(self._lr or 0.0, 10), slope)
        words = "Each parameter θ becomes @. Keep enough digits to show the step."
        return Paragraph(worded(words, rule))

    def _update(self, leaf: Value) -> list[Math]:
        """The weight, the rate, the gradient and the new weight, with the digits that they need."""
        record, rate = self._record, self._lr or 0.0
        before, gradient = record.value(leaf), record.derivatives[leaf]
        after = self._after(leaf)
        shown = digits.for_change(before, after, record.digits)
        more = digits.for_products([[before], [-rate, gradient]], after, shown)
        operands = number(before, more), number(rate, more), factor(gradient, more)
        return [*operands, number(after, shown)]

    def _questions(self, pictures: bool) -> list[Block]:
        record = self._record
        task = worded(
            "Work forward to find each value. Then find the local derivative on each edge, and "
            "work backward to find the gradient of @ at each node. Round to three significant "
            "digits where you need to.",
            record.names[record.output],
        )
        blocks: list[Block] = [] if self.reader else [NAME_LINE]
        blocks += [Paragraph(task), *self._prompt, *definitions(record.nodes)]
        return blocks + ([self._figure] if pictures else []) + self._tables(filled=False)

    @cached_property
    def _figure(self) -> Figure:
        return with_blanks(self._record)

    def _answers(self, pictures: bool) -> list[Block]:
        blocks: list[Block] = [with_answers(self._record)] if pictures else []
        return blocks + self._tables(filled=True) + self._working(narrate(self._record))

    def _working(self, steps: Sequence[Frame]) -> list[Block]:
        record = self._record
        blocks = sections(steps[:-1]) + ([Heading("Update")] if self._trained else [])
        for leaf in self._trained:
            name, (*numbers, after) = record.names[leaf], self._update(leaf)
            rule = maths("@ ← @ − @ · @", name, name, numbers[1], record.derivative_name(leaf))
            blocks.append(equation(rule, maths("@ − @ · @", *numbers), after))
        return blocks
