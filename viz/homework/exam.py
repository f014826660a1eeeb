"""`ExamQuestion`: a sheet with only the blanks that a teacher chose, each with its points."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, TypeAlias

from autograd_core import Array, Value
from nn.checks import positive

from ..graph.record import Record
from ..marking.answers import Blank
from ..marking.feedback import Feedback
from ..marking.marker import Mark, Marker
from ..narration.narrator import narrate_all
from ..narration.scalar_steps import SUBSCRIPT_NOTE
from ..text.blocks import SPACE, Block, Heading, Paragraph, Table, equation
from ..text.notation import Math, maths, number, sentence
from . import model
from .figures import with_answers
from .fill_in import NAME_LINE, NOBODY, Owner
from .sheet import Cell, Worksheet

Ask: TypeAlias = Mapping[Any, float] | Iterable[Value | Array | str]
_UNUSED = maths("–")


class ExamQuestion(Worksheet):
    """It states the model and asks each blank once. Its key is the same page, filled in.

    An array is marked entry by entry. With no `ask`, it asks for all that has a name.
    """

    def __init__(
        self,
        record: Record,
        title: str,
        lr: float | None,
        owner: Owner = NOBODY,
        prompt: str = "",
        *,
        ask: Ask | None,
    ) -> None:
        super().__init__(record, title, lr, owner, prompt)
        possible = {self.labels.blank(cell.label): cell for cell in self._cells}
        self._parts: list[Blank] = []  # In these, an array is one blank.
        self._asked: dict[Blank, Cell] = {}
        self._own_points: dict[str, float] = {}
        keys = model.named_blanks(record, self._trained) if ask is None else ask
        for key in [keys] if isinstance(keys, Value | Array | str) else keys:
            part = self.labels.find(key)
            entries = [blank for blank in (part.entries() if part else ()) if blank in possible]
            if not part or not entries:
                raise ValueError(f"cannot ask for {self._why_not(key)}")
            for blank in entries:
                if blank in self._asked:
                    raise ValueError(f"{possible[blank].label} is asked twice")
                self._asked[blank] = possible[blank]
            self._parts.append(part)
            if ask is not None:
                given = ask[key] if isinstance(ask, Mapping) else 1
                each = positive(f"the points for {self._name(part).text}", given) / len(entries)
                for blank in entries:
                    self._own_points[possible[blank].label] = int(each) if each % 1 == 0 else each
        if not self._asked:
            raise ValueError("ask needs a blank, as in ask=[w, b]. Leave it out for every blank")
        self._cells = list(self._asked.values())
        self._trained = [blank.node for blank in self._asked if blank.kind == "new"]
        if self._own_points:
            self.points = self._own_points

    def _why_not(self, key: Any) -> str:
        if isinstance(key, Array):
            return f"{key.label or 'that array'}: no array op behind the output uses it"
        if isinstance(key, Value):
            return f"{key!r}: the output does not depend on it"
        if str(key).startswith("new ") and not self._lr:
            return f"{key!r}: a new weight needs a learning rate"
        labels = self.blanks
        if self._record.arrays.has_array_ops:
            labels = model.named_blanks(self._record, self._trained)
        return f"{key!r}: the blanks are {', '.join(labels)}"

    def _name(self, part: Blank) -> Math:
        if not isinstance(part.node, Array):
            return self._asked[part].asked
        name = self._record.names[part.node]
        if part.kind == "gradient":
            return self._record.derivative_by(name)
        return sentence("new ", name) if part.kind == "new" else name

    def check(self, answers: Mapping[Any, Any]) -> Feedback:
        """Mark the blanks that were asked. Other working is left out, as it has no points."""
        numbers, unreadable = self.labels.read(answers)
        missing = [cell.label for blank, cell in self._asked.items() if blank not in numbers]
        asked = {blank: given for blank, given in numbers.items() if blank in self._asked}
        marks = list(map(self._with_a_fitting_hint, Marker(self._record, asked, self._lr).marks))
        return Feedback(marks, self.points, missing, unreadable)

    def _with_a_fitting_hint(self, mark: Mark) -> Mark:
        """A hint must not name a step that the model does not show."""
        if not any(name in mark.hint for name in self._hidden_names):
            return mark
        if mark.mistake:
            return mark._replace(hint=f"Check for this mistake: {mark.mistake}.")
        source = "its formula" if mark.kind == "value" else "the gradients of what uses it"
        return mark._replace(hint=f"Work it out again from {source}.")

    @cached_property
    def _hidden_names(self) -> set[str]:
        record, page = self._record, self._text()
        names = (record.names[node].text for node in record.nodes if node in record.unnamed)
        return {name for name in names if name not in page}

    def _questions(self, pictures: bool, filled: bool = False) -> list[Block]:
        record = self._record
        mentioned = {node for b in (*self._asked, *self._parts) for node in (b.node, b.input)}
        blocks: list[Block] = [] if self.reader else [NAME_LINE]
        blocks += model.stated(record, mentioned)
        if any(blank.position is not None for blank in self._asked):
            blocks.append(Paragraph(SUBSCRIPT_NOTE))
        if self._trained:
            blocks.append(self._update_rule())
        task = "Fill in each blank. Round to three significant digits where you need to."
        if self._own_points:
            task += f" Total points: {sum(self.points.values()):g}."
        if any(blank not in self._asked for part in self._parts for blank in part.entries()):
            task += " An entry with a dash is not asked for."
        blocks += [*self._prompt, Paragraph(task)]
        if any(isinstance(part.node, Array) for part in self._parts):
            return blocks + [self._equation(part, filled) for part in self._parts]
        rows = [
            [cell.asked, number(self.points[cell.label]), cell.written if filled else None]
            for cell in self._cells
        ]
        return [*blocks, Table(["Find", "Points", "Answer"], rows)]

    def _equation(self, part: Blank, filled: bool) -> Block:
        cells = list(map(self._asked.get, part.entries()))
        entries = [_UNUSED if not cell else cell.written if filled else SPACE for cell in cells]
        worth = f"{sum(self._own_points.get(cell.label, 0) for cell in filter(None, cells)):g}"
        note = {"0": "", "1": "1 point"}.get(worth, f"{worth} points")
        return equation(self._name(part), model.in_shape(part.node, entries), note=note)

    def _answers(self, pictures: bool) -> list[Block]:
        record, blocks = self._record, self._questions(pictures, filled=True)
        if pictures:
            blocks += [Heading("The graph"), with_answers(record, bool(record.arrays.nodes))]
        return blocks + self._working(narrate_all(record, False))
