"""`Report`: what a check of an engine found."""

from __future__ import annotations

from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING

from autograd_core import Value, backpropagate, naming
from autograd_core.files import FilePath

from .trials import Numbers, evaluated, is_close

if TYPE_CHECKING:
    from ...documents.picture import Picture

# What a score is out of: as much as micrograd has.
TOPICS = (
    "a + b", "a * b", "a ** 3", "-a", "a - b", "a / b", "an activation", "plain numbers",
    "numbers on the left", "chains", "reuse", "forks",
)  # fmt: skip


@dataclass(repr=False)
class Finding:
    kind: str
    cause: str
    expression: str = ""  # the smallest that shows it
    point: Numbers = field(default_factory=dict)
    node: str = ""  # the first that is wrong, if the engine got that far
    what: str = "grad"  # or "data"
    expected: float | None = None
    actual: float | None = None
    error: str = ""
    theirs: Numbers = field(default_factory=dict)  # each node's `what` in the student's engine

    def __repr__(self) -> str:
        lines = [fill(f"{self.kind[0].upper()}{self.kind[1:]}. {self.cause}", 96)]
        if self.expression:
            given = ", ".join(f"{name} = {number:g}" for name, number in self.point.items())
            lines.append(f"    with {given}:  {self.expression}")
        if self.node:
            field = f"{self.node}.{self.what}"
            lines.append(f"    {field} should be {self.expected:.6g}, but is {self.actual:.6g}")
        return naming.printable("\n".join(lines + [f"    {self.error}"] * bool(self.error)))

    @property
    def picture(self) -> Picture | None:
        """The expression with the engine's own gradients, and the first wrong node marked."""
        from ...graph.drawing import draw_fault

        if not self.expression:
            return None
        nodes = evaluated(self.expression, Value, self.point)
        for name, node in nodes.items():
            node.label, node.grad = name, self.theirs.get(name, 0.0)
        with_grads = bool(self.node) and self.what == "grad"
        note = f"yours gives {self.actual:.4g}" if self.node else self.error
        notes = {nodes[self.node or "y"]: f"should be {self.expected:.4g}" if with_grads else note}
        for node, true in backpropagate(nodes["y"]).items() if with_grads else ():
            if not node.op and not is_close(node.grad, true):
                notes.setdefault(node, f"should be {true:.4g}")
        return draw_fault(nodes["y"], notes, self.cause, with_grads)


@dataclass(repr=False)
class Report:
    """`ok` if all that is written is right. An op that is `missing` is not counted as wrong."""

    findings: list[Finding] = field(default_factory=list)
    right: list[str] = field(default_factory=list)
    right_alone: list[str] = field(default_factory=list)  # though perhaps not in a graph
    missing: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.findings

    def __bool__(self) -> bool:
        return self.ok

    @property
    def score(self) -> int:
        """How many of the twelve TOPICS are right. A fault outside them costs a mark too."""
        earned = {*self.right, *self.right_alone}.intersection(TOPICS)
        return min(len(earned), max(0, len(TOPICS) - len(self.findings)))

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
        parts = [f"{count} fault{'s' * (count > 1)} found." if count else "No fault found."]
        parts += map(repr, self.findings)
        right = [topic for topic in self.right if topic != "an activation"]
        lists = {"Right": right, "Missing, as not written yet": self.missing}
        lines = [f"{title}: {', '.join(items)}." for title, items in lists.items() if items]
        lines += [f"Remark: {remark}" for remark in self.remarks]
        parts.append("\n".join(fill(line, 96, subsequent_indent="    ") for line in lines))
        return naming.printable("\n\n".join(filter(None, parts)))

    def _repr_html_(self) -> str:
        picture = self.picture
        return f"<pre>{escape(repr(self))}</pre>{picture._repr_html_() if picture else ''}"
