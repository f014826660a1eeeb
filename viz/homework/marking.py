"""Marks answers by redoing the work with the student's own numbers, so an error counts once."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from math import inf, nan
from typing import NamedTuple

from autograd_core import Value, naming

from ..graph import formulas, mistakes
from ..graph.by_hand import Working, habits_that_matter, to_three_digits
from ..graph.mistakes import FORGOTTEN_UPSTREAM, KINDS, WRONG_SIGN, Slip, is_among, is_near
from ..graph.record import Flow, Record
from .answers import Blank

_OF_AN_OUTPUT = "An output's own gradient is 1."


class Mark(NamedTuple):
    label: str
    given: float
    verdict: str  # "right", "wrong", or "carried" if it follows from an earlier error
    mistake: str = ""  # the kind of slip, where the number shows it
    hint: str = ""
    kind: str = ""  # of its blank, for a wrong one


class Feedback:
    """`ok` if all the answers given are right, and `complete` if no leaf's gradient is left out.

    Each of the sheet's blanks is worth one of its `points`, and `score` is their share, 0 to 1.
    """

    def __init__(
        self, marks: list[Mark], missing: list[str], unreadable: list[str], blanks: list[str]
    ) -> None:
        self.marks, self.missing, self.unreadable = marks, missing, unreadable
        self.errors = [mark for mark in marks if mark.verdict == "wrong"]
        # A 0 in blank after blank follows from itself, and shows no work.
        counts = Counter(mark.given for mark in marks)
        most = 0.4 * len(marks) if len(self.errors) > 3 else max(3, len(marks) - 1)
        carried = {mark.given for mark in marks if mark.verdict == "carried"}
        self._fillers = {given for given in carried if counts[given] > most}
        earned = {m.label for m in marks if m.verdict == "carried" and m.given not in self._fillers}
        earned |= {mark.label for mark in marks if mark.verdict == "right"}
        labels = {blank.removeprefix("value ") for blank in blanks}
        self.empty = max(0, len(labels - {mark.label for mark in marks}) - len(unreadable))
        self.points = len(labels & earned)
        self.out_of, self.score = len(blanks), self.points / len(blanks)
        self.first_error = self.errors[0] if self.errors else None
        self.ok = bool(marks) and not unreadable and all(mark.verdict == "right" for mark in marks)
        self.complete = not missing

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return naming.printable(self.text())

    def text(self) -> str:
        summary = "All the answers given are right" if self.ok else "Some answers are still needed"
        if self.first_error:
            count = f"{len(self.errors)} mistake{'s' * (len(self.errors) > 1)}"
            summary = f"{count}. The first wrong step is {self.first_error.label}"
        lines = [f"{summary}."]
        for label, given, verdict, _, hint, _ in self.marks:
            follows = "follows from the mistake above" + ", with no point" * (
                given in self._fillers
            )
            verdict = verdict.replace("carried", follows)
            lines.append(f"  {label} = {given:g}: {verdict}. {hint}".rstrip())
        for filler in self._fillers:
            lines.append(f"{filler:g} is in so many blanks that it earns a point only where right.")
        lines += self.unreadable
        if self.missing:
            lines.append(f"Not answered yet, of the inputs' gradients: {', '.join(self.missing)}.")
        return "\n".join(lines)


def mark(
    record: Record, answers: dict[Blank, float], trained: Sequence[Value], lr: float
) -> list[Mark]:
    marker = _Marker(record, answers)
    marker.forward()
    marker.backward()
    for leaf in trained:
        marker.update(leaf, lr)
    return marker.marks


def _local(working: Working, flow: Flow) -> float:
    """A wrong answer can put a negative number under a root, and then no slope follows from it."""
    try:
        return float(working.local(flow))
    except TypeError:  # it is complex
        return nan


class _Marker:
    """Each of `workings` holds the student's numbers: given, or else implied by a way of rounding.

    The first rounds nothing.
    """

    def __init__(self, record: Record, answers: dict[Blank, float]) -> None:
        self.record, self.answers = record, answers
        self.workings = [Working(record, habit) for habit in [None, *habits_that_matter(record)]]
        self.marks: list[Mark] = []
        self.hidden_slips: set[Slip] = set()

    def _judge(
        self,
        blank: Blank,
        label: str,
        exact: float,
        follow: Callable[[Working], float],
        hint: Callable[[], str],
        wrong: Sequence[float] = (),
    ) -> list[float]:
        """Mark the blank if it was filled in, and return what each working goes on with."""
        if blank not in self.answers:
            return list(map(follow, self.workings))
        given = self.answers[blank]
        if mistakes.is_right(given, [exact], wrong):
            self.marks.append(Mark(label, given, "right"))
        elif any(  # the first working nearly always settles it, which saves most of the time
            mistakes.is_right(given, [*{*map(follow, workings)}], wrong)
            for workings in (self.workings[:1], self.workings)
        ):
            self.marks.append(Mark(label, given, self._verdict_if_it_follows()))
        else:
            self.marks.append(Mark(label, given, "wrong", "", hint(), blank.kind))
        return [given] * len(self.workings)

    def _verdict_if_it_follows(self) -> str:
        """With no mistake so far, all that has been carried is rounding."""
        return "carried" if any(mark.verdict == "wrong" for mark in self.marks) else "right"

    def _value_hint(self, node: Value) -> str:
        formula = formulas.formula(self.record, node)
        return f"Work out {formula.text} again." if formula else "It is given on the sheet."

    def forward(self) -> None:
        record = self.record
        for node in record.nodes:
            name, blank = record.names[node].text, Blank("value", node)
            follow, hint = partial(Working.value, node=node), partial(self._value_hint, node)
            found = self._judge(blank, name, record.value(node), follow, hint)
            if not node.op and blank in self.answers and self.marks[-1].verdict == "right":
                self.marks.pop()  # copying a given number earns nothing
            for working, value in zip(self.workings, found, strict=True):
                working.values[node] = value

    def backward(self) -> None:
        record = self.record
        for node in reversed(record.nodes):
            for working, derivative in zip(self.workings, self._mark_gradient(node), strict=True):
                working.derivatives[node] = derivative
            for operand in dict.fromkeys(node.inputs):
                self._mark_locals([f for f in record.arriving[operand] if f.giver is node])

    def _mark_gradient(self, node: Value) -> list[float]:
        record, blank = self.record, Blank("gradient", node)
        label, terms = record.derivative_name(node).text, record.terms(node)
        exact = record.derivatives[node]
        is_in_doubt = not is_among(self.answers.get(blank, exact), mistakes.roundings(exact))
        stories = self._slips_behind(node) if is_in_doubt else []
        found = self._judge(
            blank,
            label,
            exact,
            lambda working: working.derivative(node),
            lambda: mistakes.general_hint(record, terms) if terms else _OF_AN_OUTPUT,
            [number for number, *_ in stories],
        )
        if stories and self.marks[-1].verdict == "wrong":
            self._name_the_slip(stories)
        return found

    def _mark_locals(self, flows: list[Flow]) -> None:
        """The edges from one operand into one node. There are two in x · x."""
        record, (node, operand) = self.record, flows[0].step[:2]
        name, whole = record.names[operand].text, Blank("local", node, operand)
        hint = f"Differentiate {record.names[node].text} with respect to {name} alone."
        for flow in flows:
            blank = whole._replace(position=flow.position)
            blank = whole if len(flows) == 1 and blank not in self.answers else blank
            label, follow = record.local_name(flow).text, partial(_local, flow=flow)
            found = self._judge(blank, label, flow.step.local, follow, lambda: hint)
            for working, local in zip(self.workings, found, strict=True):
                working.locals[flow.edge] = local
        if len(flows) > 1 and whole in self.answers:  # one edge's slope will do, or their sum

            def nearest(slopes: list[float]) -> float:
                return min(*slopes, sum(slopes), key=lambda n: abs(n - self.answers[whole]))

            exact = nearest([flow.step.local for flow in flows])
            labels = [record.local_name(flow).text for flow in flows if flow.step.local == exact]
            self._judge(
                whole,
                [*labels, f"∂{record.names[node].text}/∂{name}"][0],
                exact,
                lambda working: nearest([_local(working, flow) for flow in flows]),
                lambda: f"{name} is {len(flows)} operands here, each with an edge.",
            )

    def _slips_behind(self, node: Value) -> list[tuple[float, bool, Slip]]:
        """What each single slip would make this gradient, and whether the slip is out of sight: at
        an unanswered node between this one and the output."""
        record, working = self.record, self.workings[0]
        follows = working.derivative(node)
        influence: dict[Value, float] = defaultdict(float, {node: 1.0})
        stories = []
        for other in record.nodes[record.index[node] :]:
            is_hidden = other is not node
            if other not in influence or (is_hidden and Blank("gradient", other) in self.answers):
                continue
            terms = working.terms(other)
            for flow, _, local in terms:
                influence[flow.giver] += influence[other] * local
            for slip in mistakes.slips(record, terms) if influence[other] else ():
                stories.append((follows + slip.change * influence[other], is_hidden, slip))
        return stories

    def _name_the_slip(self, stories: list[tuple[float, bool, Slip]]) -> None:
        mark = self.marks[-1]
        matches = [(n, hidden, slip) for n, hidden, slip in stories if is_near(mark.given, n)]

        def doubt(match: tuple[float, bool, Slip]) -> tuple[bool, bool, int, bool]:
            number, hidden, slip = match
            is_vague = hidden and slip.kind in (FORGOTTEN_UPSTREAM, WRONG_SIGN)  # fits too easily
            return is_vague, not is_among(mark.given, [number]), KINDS.index(slip.kind), hidden

        if any(slip in self.hidden_slips for *_, slip in matches):
            self.marks[-1] = mark._replace(verdict="carried", hint="")
        elif matches:
            matches.sort(key=doubt)
            self.hidden_slips.update(slip for _, hidden, slip in matches if hidden)
            best, clear = matches[0][-1], [match[-1] for match in matches if not doubt(match)[0]]
            hints = [best.hint, *(slip.hint for slip in clear if slip.kind != best.kind)]
            self.marks[-1] = mark._replace(mistake=best.kind, hint=" Or else: ".join(hints[:2]))

    def update(self, leaf: Value, lr: float) -> None:
        record, blank = self.record, Blank("new", leaf)
        if blank not in self.answers:
            return
        name, before, given = record.names[leaf].text, record.value(leaf), self.answers[blank]
        hint = f"Subtract {lr:g} times the gradient from {name}."

        def fits(start: float, derivative: float) -> bool:
            """The step must show, so the answer may be off by just a quarter of it."""
            after = start - lr * derivative
            rounded = [to_three_digits(after, halves_up) for halves_up in (True, False)]
            if given != before and is_among(given, rounded):
                return True
            return is_near(given, after) and abs(given - after) <= (abs(lr * derivative) / 4 or inf)

        own = [(working.values[leaf], working.derivatives[leaf]) for working in self.workings]
        mark = Mark(f"new {name}", given, "wrong", "", hint, blank.kind)
        if fits(before, record.derivatives[leaf]):
            mark = Mark(mark.label, given, "right")
        elif any(fits(*numbers) for numbers in set(own)):
            mark = Mark(mark.label, given, self._verdict_if_it_follows())
        elif fits(own[0][0], -own[0][1]):
            mark = mark._replace(mistake=WRONG_SIGN, hint=f"The sign is wrong. {hint}")
        self.marks.append(mark)
