"""Marks answers by redoing the work with the student's own numbers, so an error counts once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import inf, nan
from typing import Any, NamedTuple

from autograd_core import NumericError, Value
from autograd_core.derivatives import edges_over

from .answers import Blank, read_answers
from .mistakes import KINDS, Slip, general_hint, slips, tolerance
from .record import Record


class Mark(NamedTuple):
    label: str
    given: float
    verdict: str  # "right", "wrong", or "carried" if it follows from an earlier error
    mistake: str = ""  # the kind of slip, where the number shows it
    hint: str = ""


class Feedback:
    """`ok` if all the answers given are right, and `complete` if no leaf's gradient is left out."""

    def __init__(self, marks: list[Mark], missing: list[str], unreadable: list[str]) -> None:
        self.marks, self.missing, self.unreadable = marks, missing, unreadable
        self.errors = [mark for mark in marks if mark.verdict == "wrong"]
        self.first_error = self.errors[0] if self.errors else None
        self.ok = bool(marks) and not unreadable and all(mark.verdict == "right" for mark in marks)
        self.complete = not missing

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        count = len(self.errors)
        lines = [
            "All the answers given are right." if self.ok else "Some answers are still needed."
        ]
        if self.first_error:
            lines = [
                f"{count} mistake{'s' * (count > 1)}. The first wrong step is "
                f"{self.first_error.label}."
            ]
        for mark in self.marks:
            verdict = (
                "follows from the mistake above" if mark.verdict == "carried" else mark.verdict
            )
            lines.append(f"  {mark.label} = {mark.given:g}: {verdict}. {mark.hint}".rstrip())
        lines += self.unreadable
        if self.missing:
            lines.append(f"Not answered yet: {', '.join(self.missing)}.")
        return "\n".join(lines)


def mark(
    record: Record, answers: Mapping[str, Any], trained: Sequence[Value], lr: float
) -> Feedback:
    read, unreadable = read_answers(record, answers, trained)
    marker = _Marker(record, read)
    marker.forward()
    marker.backward()
    for leaf in trained:
        marker.update(leaf, lr)
    unanswered = [
        n for n in record.nodes if not n.op and Blank("gradient", n) not in marker.answers
    ]
    return Feedback(
        marker.marks, [record.derivative_name(node).text for node in unanswered], unreadable
    )


class _Marker:
    """`values`, `locals` and `grads` hold the student's numbers, given or implied."""

    def __init__(self, record: Record, answers: dict[Blank, float]) -> None:
        self.record, self.answers = record, answers
        self.marks: list[Mark] = []
        self.values: dict[Value, float] = {}
        self.locals: dict[tuple[Value, int], float] = {}
        self.grads: dict[Value, float] = {}
        self.hidden_slips: set[Slip] = set()

    def judge(
        self, blank: Blank, label: str, exact: float, follows: float, hint: str, slack: float = inf
    ) -> float:
        """Mark the blank if it was filled in, and return the number to carry on with."""
        if blank not in self.answers:
            return follows
        given, verdict = self.answers[blank], "wrong"
        rounding = 0.005 * abs(follows) * (follows != exact)
        if abs(given - exact) <= min(slack, tolerance(exact)):
            verdict = "right"
        elif abs(given - follows) <= min(slack, tolerance(follows) + rounding):
            # With no mistake so far, all that has been carried is rounding.
            verdict = "carried" if any(mark.verdict == "wrong" for mark in self.marks) else "right"
        self.marks.append(Mark(label, given, verdict, "", hint * (verdict == "wrong")))
        return given

    def forward(self) -> None:
        record = self.record
        for node in record.nodes:
            exact = follows = record.value(node)
            name, formula = record.names[node].text, record.formula(node)
            if node._op:
                try:
                    follows = node._op(*self._operands(node))
                except NumericError:
                    follows = nan
            hint = f"Work out {formula.text} again." if formula else "It is given on the sheet."
            self.values[node] = self.judge(Blank("value", node), name, exact, follows, hint)

    def _operands(self, node: Value) -> list[float]:
        return [self.values[o] if isinstance(o, Value) else o for o in node.operands]

    def backward(self) -> None:
        record = self.record
        for node in reversed(record.nodes):
            terms = record.terms(node)
            follows = (
                sum(self.grads[f.giver] * self.locals[f.edge] for f in terms) if terms else 1.0
            )
            blank, label = Blank("gradient", node), record.derivative_name(node).text
            hint = general_hint(record, terms) if terms else "It changes exactly as fast as itself."
            self.grads[node] = self.judge(blank, label, record.derivatives[node], follows, hint)
            if blank in self.answers and self.marks[-1].verdict == "wrong":
                self._name_the_slip(node, follows)
            if node.op:
                self._mark_locals(node)

    def _mark_locals(self, node: Value) -> None:
        record = self.record
        believed = edges_over(node, self.values[node], self._operands(node))
        for operand in dict.fromkeys(node.inputs):
            flows = [flow for flow in record.arriving[operand] if flow.giver is node]
            blank, label = Blank("local", node, operand), record.local_name(flows[0]).text
            exact, follows = flows[0].step.local, believed[flows[0].position][1]
            name = record.names[operand].text
            hint = f"Differentiate {record.names[node].text} with respect to {name} alone."
            if len(flows) == 1:
                self.locals[flows[0].edge] = self.judge(blank, label, exact, follows, hint)
                continue
            # For x · x, one edge's slope is right, and so is the sum over both.
            slopes = [flow.step.local for flow in flows]
            nearest = min([*slopes, sum(slopes)], key=lambda s: abs(s - self.answers.get(blank, 0)))
            self.judge(
                blank,
                label,
                nearest,
                follows,
                f"{name} is {len(flows)} operands here, each with an edge.",
            )
            self.locals |= {flow.edge: believed[flow.position][1] for flow in flows}

    def _name_the_slip(self, node: Value, follows: float) -> None:
        """Look for one slip that explains the last mark: at this node, or at an unanswered one
        between it and the output."""
        record, mark = self.record, self.marks[-1]
        influence: dict[Value, float] = defaultdict(float, {node: 1.0})
        matches = []
        for other in record.nodes[record.index[node] :]:
            if other not in influence or (
                other is not node and Blank("gradient", other) in self.answers
            ):
                continue
            terms = [(f, self.grads[f.giver], self.locals[f.edge]) for f in record.terms(other)]
            for flow, _, local in terms:
                influence[flow.giver] += influence[other] * local
            for slip in slips(record, terms):
                leads_to = follows + slip.change * influence[other]
                if abs(mark.given - leads_to) <= tolerance(leads_to):
                    vague = other is not node and slip.kind in KINDS[3:]
                    matches.append((vague, KINDS.index(slip.kind), other is not node, slip))
        if any(match[-1] in self.hidden_slips for match in matches):
            self.marks[-1] = mark._replace(verdict="carried", hint="")
        elif matches:
            matches.sort(key=lambda match: match[:3])
            self.hidden_slips.update(slip for *_, hidden, slip in matches if hidden)
            best = matches[0][-1]
            rivals = [
                slip.hint for vague, *_, slip in matches if not vague and slip.kind != best.kind
            ]
            self.marks[-1] = mark._replace(
                mistake=best.kind, hint=" Or else: ".join([best.hint, *rivals[:1]])
            )

    def update(self, leaf: Value, lr: float) -> None:
        record, name = self.record, self.record.names[leaf].text
        exact = record.value(leaf) - lr * record.derivatives[leaf]
        blank, hint = Blank("new", leaf), f"Subtract {lr:g} times the gradient from {name}."
        step = lr * self.grads[leaf]
        slack = max(abs(step), abs(exact - record.value(leaf))) / 4 or inf  # the step must show
        self.judge(blank, f"new {name}", exact, self.values[leaf] - step, hint, slack)
        uphill = self.values[leaf] + step
        if (
            blank in self.answers
            and self.marks[-1].hint
            and abs(self.answers[blank] - uphill) <= min(slack, tolerance(uphill))
        ):
            self.marks[-1] = self.marks[-1]._replace(
                mistake=KINDS[4], hint=f"The sign is wrong. {hint}"
            )
