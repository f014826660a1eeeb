"""`Report`: what a check of an engine found."""

from __future__ import annotations

from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from textwrap import fill, shorten
from typing import TYPE_CHECKING

from autograd_core import BUILT_IN, Value, naming
from autograd_core.files import FilePath

from .causes import CAUSES
from .graphs import Graph, as_python, names_in
from .trials import Trial

if TYPE_CHECKING:
    from ...documents.picture import Picture

# A score has a point for each of these, which is as much as micrograd has.
OPS = ("a + b", "a * b", "a ** 3", "-a", "a - b", "a / b")
ACTIVATIONS = ("a.relu()", "a.tanh()", "a.sigmoid()", "relu(a)", "tanh(a)", "sigmoid(a)")  # any one
NUMBERS = ({"a + 2", "a * 2"}, {"2 + a", "2 * a"})  # both of a pair
GRAPHS = ("chains", "reuse", "forks")
FULL_SCORE = 12

# What a report lists as missing, if it is not written.
EXPECTED = (
    *OPS, "2 + a", "2 * a", "2 - a", "2 / a", "a.relu()", "a.tanh()", "a.exp()", "a.log()",
)  # fmt: skip


@dataclass(repr=False)
class Finding:
    kind: str
    cause: str
    error: str = ""
    graph: Graph = ()  # the smallest that shows it
    node: str = ""  # the first that is wrong, if the engine got that far
    what: str = "grad"  # or "data"
    expected: float | None = None
    actual: float | None = None
    grads: list[float] = field(default_factory=list)  # the engine's own

    @classmethod
    def of(cls, kind: str, op: str = "", error: str = "", trial: Trial | None = None) -> Finding:
        finding = cls(kind, CAUSES[kind].format(op=op), error)
        if trial is None:
            return finding
        finding.graph, finding.grads = trial.graph, trial.grads
        if (place := trial.first_wrong) is not None:
            true, own = trial.true_grads or trial.true_values, trial.grads or trial.values
            finding.node, finding.what = (
                names_in(trial.graph)[place],
                "grad" if trial.grads else "data",
            )
            finding.expected, finding.actual = true[place], own[place]
        return finding

    def extend_to(self, op: str) -> None:
        """Say that another op has the same fault."""
        also = " The same goes for "
        self.cause = (
            f"{self.cause[:-1]}, {op}." if also in self.cause else f"{self.cause}{also}{op}."
        )

    @property
    def expression(self) -> str:
        return as_python(self.graph)

    @property
    def point(self) -> dict[str, float]:
        named = zip(names_in(self.graph), self.graph, strict=False)
        return {name: node.number for name, node in named if not node.spelling}

    def __repr__(self) -> str:
        lines = []
        if self.expression:
            given = ", ".join(f"{name} = {number:g}" for name, number in self.point.items())
            lines.append(f"with {given}:  {shorten(self.expression, 300, placeholder=' …')}")
        if self.node:
            field = f"{self.node}.{self.what}"
            lines.append(f"{field} should be {self.expected:.6g}, but is {self.actual:.6g}")
        heading = fill(f"{self.kind[0].upper()}{self.kind[1:]}. {self.cause}", 96)
        return naming.printable("\n    ".join([heading, *lines, *self.error.splitlines()]))

    @property
    def picture(self) -> Picture | None:
        """The expression with the engine's own gradients, and the first wrong node marked."""
        from ...circuit.drawing import draw_fault

        ops = {node.spelling.op for node in self.graph if node.spelling}
        if not 1 < len(self.graph) < 30 or not ops <= BUILT_IN.keys():
            return None
        nodes: list[Value] = []
        for name, node in zip(names_in(self.graph), self.graph, strict=True):
            op = BUILT_IN[node.spelling.op] if node.spelling else None
            made = op(*node.operands(nodes, node.number)) if op else Value(node.number)
            made.grad = self.grads[len(nodes)] if self.grads else 0.0
            nodes.append(made.named(name))
        note = self.error.partition("\n")[0]
        if self.node:
            note = (
                f"should be {self.expected:.4g}" if self.grads else f"yours gives {self.actual:.4g}"
            )
        marked = next(node for node in nodes if node.label == (self.node or "y"))
        return draw_fault(nodes[-1], {marked: note}, self.cause, bool(self.grads))


@dataclass(repr=False)
class Report:
    """`ok` if all that is written is right. An op that is `missing` is not counted as wrong."""

    findings: list[Finding] = field(default_factory=list)
    right: list[str] = field(default_factory=list)
    right_alone: list[str] = field(default_factory=list)  # though perhaps not in a graph
    missing: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)  # Its method is there, but is a stub.
    remarks: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.findings

    def __bool__(self) -> bool:
        return self.ok

    @property
    def score(self) -> int:
        """An op earns its point if it is right by itself, but each fault costs at least one.

        Full marks also need every method that is there to do something.
        """
        right = {title.lower() for title in self.right + self.right_alone}
        earned = len(right.intersection(OPS + GRAPHS)) + sum(pair <= right for pair in NUMBERS)
        earned += not right.isdisjoint(ACTIVATIONS)
        return max(0, min(earned, FULL_SCORE - len(self.findings) - bool(self.unfinished)))

    @property
    def picture(self) -> Picture | None:
        return next(filter(None, (finding.picture for finding in self.findings)), None)

    def save(self, path: FilePath) -> Path:
        """Write the picture of the first finding."""
        if (picture := self.picture) is None:
            raise ValueError("there is no wrong node to draw")
        return picture.save(path)

    def __repr__(self) -> str:
        count = len(self.findings)
        faults = f"{count} fault{'s' if count > 1 else ''}" if count else "No fault"
        parts = [f"{faults} found. Score: {self.score} of {FULL_SCORE}.", *map(repr, self.findings)]
        listed = {*self.right, *self.right_alone, *self.missing, *self.unfinished}
        lists = {
            "Not right yet": [op for op in OPS if op not in listed and self.right_alone],
            "Right": self.right,
            "Right so far only by itself": [op for op in self.right_alone if op not in self.right],
            "Missing, as not written yet": self.missing,
            "Begun, but with no result yet (finish or delete for full marks)": self.unfinished,
        }
        lines = [_listed(title, items) for title, items in lists.items() if items]
        lines += [
            fill(f"Remark: {remark}", 96, subsequent_indent="    ") for remark in self.remarks
        ]
        parts.append("\n".join(lines))
        return naming.printable("\n\n".join(filter(None, parts)))

    def _repr_html_(self) -> str:
        picture = self.picture
        return f"<pre>{escape(repr(self))}</pre>{picture._repr_html_() if picture else ''}"


def _listed(title: str, items: list[str]) -> str:
    """Lines break between the items, and never inside a - b."""
    text = f"{title}: {', '.join(item.replace(' ', '~') for item in items)}."
    return fill(text, 96, subsequent_indent="    ", break_on_hyphens=False).replace("~", " ")
