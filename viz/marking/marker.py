"""Marks answers by redoing the work with the student's own numbers, so an error counts once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from math import inf
from typing import NamedTuple

from autograd_core import Value, ops

from ..graph import formulas
from ..graph.record import Flow, Record
from .answers import Blank
from .by_hand import Interval, Working, around, plus
from .mistakes import FORGOTTEN_UPSTREAM, KINDS, WRONG_SIGN, Slip, general_hint, slips
from .tolerance import is_among, is_near, is_right, roundings, three_digits


class Mark(NamedTuple):
    label: str
    given: float
    verdict: str  # "right", "wrong", or "carried" if it follows from an earlier error
    mistake: str = ""  # the kind of slip, where the number shows it
    hint: str = ""
    kind: str = ""  # of its blank
    is_new: bool = True  # whether its size is neither printed on the sheet nor an earlier answer
    is_copy: bool = False  # whether it is not new, and is 0, ±1 or a number that it is made from

    @property
    def blank(self) -> str:
        """The label as `check` takes it, in which a bare name would stand for a gradient."""
        return f"value {self.label}" if self.kind == "value" else self.label


class _Explanation(NamedTuple):
    """A slip, and the number that it would give. A hidden one is at a blank that was left empty."""

    number: float
    is_hidden: bool
    slip: Slip


def printed_numbers(record: Record) -> set[float]:
    """The sizes of the numbers that a student has before doing any arithmetic."""
    givens = [record.value(node) for node in record.nodes if not node.op]
    constants = [x for node in record.nodes for x in node.operands if not isinstance(x, Value)]
    # A division by 2 is a product with 0.5, which is as good as printed.
    divisors = [node.operands[1] for node in record.nodes if node.operation is ops.div]
    constants += [1 / x for x in divisors if not isinstance(x, Value)]
    return {0.0, 1.0, *map(abs, givens), *map(abs, constants)}


class Marker:
    """Goes through the pass in order, and leaves a Mark for each answer in `marks`."""

    def __init__(self, record: Record, answers: Mapping[Blank, float], lr: float | None) -> None:
        self.record, self.answers = record, answers
        self.working = working = Working(record)
        self.marks: list[Mark] = []
        self._in_sight = printed_numbers(record)
        # For an empty gradient, each error in it that would explain a wrong answer behind it.
        self._hidden_errors: dict[Value, list[float]] = defaultdict(list)
        for node in record.nodes:
            working.values[node] = self._mark_value(node)
        for node in reversed(record.nodes):
            working.derivatives[node] = self._mark_gradient(node)
            edges = record.edges_into[node]
            for operand in dict.fromkeys(flow.step.input for flow in edges):
                self._mark_locals([flow for flow in edges if flow.step.input is operand])
        for node in record.nodes:
            self._mark_update(node, lr or 0.0)

    def _judge(
        self,
        blank: Blank,
        label: str,
        exact: float,
        follows: Interval,
        sources: Iterable[Interval],
        hint: str,
        slips: Sequence[float] = (),
    ) -> Interval:
        """Mark the blank if it was filled in, and return what the student goes on with."""
        if blank not in self.answers:
            return follows
        given = self.answers[blank]
        if is_right(given, around(exact), slips):
            verdict, hint = "right", ""
        elif is_right(given, follows, slips):
            verdict, hint = self._verdict_if_it_follows(), ""
        else:
            verdict = "wrong"
        self._add(Mark(label, given, verdict, "", hint, blank.kind), sources)
        return around(given).written_down() if verdict == "wrong" else follows.answered(given)

    def _add(self, mark: Mark, sources: Iterable[Interval]) -> None:
        size, made_from = abs(mark.given), (abs(source.unrounded) for source in sources)
        is_new = not is_among(size, self._in_sight)
        is_copy = not is_new and is_among(size, [0, 1, *made_from])
        self.marks.append(mark._replace(is_new=is_new, is_copy=is_copy))
        self._in_sight.add(size)

    def _verdict_if_it_follows(self) -> str:
        """With no mistake so far, all that has been carried is rounding."""
        return "carried" if any(mark.verdict == "wrong" for mark in self.marks) else "right"

    def _mark_value(self, node: Value) -> Interval:
        record, blank, follows = self.record, Blank("value", node), self.working.value(node)
        is_given = not node.op and is_near(self.answers.get(blank, inf), record.value(node))
        if blank not in self.answers or is_given:
            return follows
        formula, name = formulas.formula(record, node), record.names[node].text
        hint = f"Work out {formula.text} again." if formula else "It is given on the sheet."
        sources = self.working.operands(node)
        return self._judge(blank, name, record.value(node), follows, sources, hint)

    def _mark_locals(self, flows: list[Flow]) -> None:
        """Mark the edges from one operand into one node. There are two in x · x."""
        record, working, (node, operand) = self.record, self.working, flows[0].step[:2]
        name, whole = record.names[operand].text, Blank("local", node, operand)
        hint = f"Differentiate {record.names[node].text} with respect to {name} alone."
        sources = [working.values[node], *working.operands(node)]
        if node.operation is ops.div and (divisor := sources[-1].unrounded):
            sources.append(around(1 / divisor))
        slopes = [(record.local_name(f).text, f.step.local, working.local(f)) for f in flows]
        for flow, slope in zip(flows, slopes, strict=True):
            blank = whole._replace(position=flow.position)
            blank = whole if len(flows) == 1 and blank not in self.answers else blank
            working.locals[flow.edge] = self._judge(blank, *slope, sources, hint)
        if len(flows) > 1 and whole in self.answers:  # One edge's slope will do, or their sum.
            _, exact, follows = zip(*slopes, strict=True)
            label = f"∂{record.names[node].text}/∂{name}"
            slopes.append((label, sum(exact), reduce(plus, follows)))
            nearest = min(slopes, key=lambda slope: abs(slope[2].unrounded - self.answers[whole]))
            hint = f"{name} is {len(flows)} operands, each with an edge."
            self._judge(whole, *nearest, sources, hint)

    def _mark_gradient(self, node: Value) -> Interval:
        record, blank = self.record, Blank("gradient", node)
        exact, follows = record.derivatives[node], self.working.derivative(node)
        if blank not in self.answers:
            return follows
        is_in_doubt = not is_among(self.answers[blank], roundings(exact))
        explanations = self._slips_behind(node, follows.unrounded) if is_in_doubt else []
        label, numbers = record.derivative_name(node).text, [each.number for each in explanations]
        sources = [factor for _, *factors in self.working.terms(node) for factor in factors]
        hint = general_hint(record, record.terms(node)).text
        found = self._judge(blank, label, exact, follows, sources, hint, numbers)
        if (mark := self.marks[-1]).verdict == "wrong":
            if self._repeats_a_hidden_error(node, follows.unrounded):
                self.marks[-1] = mark._replace(verdict="carried", hint="")
            else:
                self.marks[-1] = _with_its_slip(mark, explanations)
        return found

    def _repeats_a_hidden_error(self, node: Value, follows: float) -> bool:
        """One error in a gradient that was left empty reaches all the answers behind it."""
        given, errors = self.answers[Blank("gradient", node)], self._hidden_errors
        hidden = [pair for pair in self._influence(node).items() if pair[0] is not node]
        if any(is_near(given, follows + e * share) for at, share in hidden for e in errors[at]):
            return True
        for at, share in hidden:
            errors[at].append((given - follows) / share)
        return False

    def _influence(self, node: Value) -> dict[Value, float]:
        """How far its gradient moves with its own, and with each empty one that leads to it."""
        influence: dict[Value, float] = defaultdict(float, {node: 1.0})
        for other in filter(influence.__contains__, self.record.nodes):
            for flow, _, local in self.working.terms(other):
                if Blank("gradient", flow.giver) not in self.answers:
                    influence[flow.giver] += influence[other] * local.unrounded
        return {other: share for other, share in influence.items() if share}

    def _slips_behind(self, node: Value, follows: float) -> list[_Explanation]:
        """What each single slip, here or at an empty blank further on, would make this gradient."""
        influence, found = self._influence(node), []
        for other in filter(influence.__contains__, self.record.nodes):
            terms = [(f, a.unrounded, b.unrounded) for f, a, b in self.working.terms(other)]
            for slip in slips(self.record, terms):
                number = follows + slip.change * influence[other]
                found.append(_Explanation(number, other is not node, slip))
        return found

    def _mark_update(self, leaf: Value, lr: float) -> None:
        record, blank = self.record, Blank("new", leaf)
        if blank not in self.answers:
            return
        name, before, given = record.names[leaf].text, record.value(leaf), self.answers[blank]
        hint = f"Subtract {lr:g} times the gradient from {name}."

        def fits(start: float, derivative: float) -> bool:
            """The step must show, so the answer may be off by just a quarter of it."""
            after = start - lr * derivative
            if given != before and is_among(given, three_digits(after)):
                return True
            return is_near(given, after) and abs(given - after) <= (abs(lr * derivative) / 4 or inf)

        starts, own = self.working.values[leaf], self.working.derivatives[leaf]
        mark = Mark(f"new {name}", given, "wrong", "", hint, blank.kind)
        if fits(before, record.derivatives[leaf]):
            mark = mark._replace(verdict="right", hint="")
        elif any(fits(start, own.nearest((start - given) / lr)) for start in starts):
            mark = mark._replace(verdict=self._verdict_if_it_follows(), hint="")
        elif fits(starts.unrounded, -own.unrounded):
            mark = mark._replace(mistake=WRONG_SIGN, hint=f"The sign is wrong. {hint}")
        self._add(mark, [starts])


def _with_its_slip(mark: Mark, explanations: list[_Explanation]) -> Mark:
    def doubt(match: _Explanation) -> tuple[bool, bool, int, bool]:
        number, is_hidden, slip = match
        fits_too_easily = is_hidden and slip.kind in (FORGOTTEN_UPSTREAM, WRONG_SIGN)
        is_inexact = not is_among(mark.given, [number])
        return fits_too_easily, is_inexact, KINDS.index(slip.kind), is_hidden

    matches = sorted((e for e in explanations if is_near(mark.given, e.number)), key=doubt)
    if not matches:
        return mark
    best, clear = matches[0].slip, [match.slip for match in matches if not doubt(match)[0]]
    hints = [best.hint.text, *(slip.hint.text for slip in clear if slip.kind != best.kind)]
    return mark._replace(mistake=best.kind, hint=" Or else: ".join(hints[:2]))
