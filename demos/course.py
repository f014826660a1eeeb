"""The lessons in teaching order, and the index page of `gradwalk demo all`."""

from __future__ import annotations

from html import escape
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .report import Report

LESSONS = {
    "chain-rule": "One chain, a fork as a sum over paths, and why the order matters",
    "classics": "Five published examples, beside our numbers",
    "neuron": "One neuron forward and backward, and three activations",
    "xor": "One neuron fails, and a hidden layer succeeds",
    "untangle": "A net bends the plane until a line parts the classes",
    "layers": "Neurons, layers, and the δ recursion",
    "momentum": "Descent in a trough, with and without momentum",
    "approximate": "A wider layer fits a curve better",
    "losses": "Losses as likelihoods, a saturated neuron, and softmax",
    "overfitting": "L1, L2, dropout, early stopping and clipping",
    "vanishing": "Vanishing gradients, dead units and a start from zero",
    "evolution": "Evolution strategies against backprop",
}


def listing() -> str:
    lines = [f"  {name:<12} {summary}" for name, summary in LESSONS.items()]
    source = Path(__file__).parent / "lessons"
    return "\n".join(
        [
            *lines,
            "",
            "Run one with `gradwalk demo NAME`, or all with `gradwalk demo all`.",
            f"Their scripts are in {source}",
        ]
    )


def teach(name: str, folder: Path, seed: int) -> bool:
    """Run one lesson, or "all". The result says whether each showed what it set out to."""
    name = name.strip().lower().replace("_", "-")
    if name != "all" and name not in LESSONS:
        raise ValueError(f"there is no lesson {name!r}: choose from {', '.join(LESSONS)}, all")
    from .report import Report

    reports = []
    for lesson in LESSONS if name == "all" else [name]:
        print(f"\n== {lesson}: {LESSONS[lesson]} ==")
        reports.append(Report(lesson, folder))
        import_module(f"demos.lessons.{lesson.replace('-', '_')}").run(reports[-1], seed)
    if name == "all":
        _write_index(reports, folder / "index.html")
    return all(report.as_expected for report in reports)


def _write_index(reports: list[Report], path: Path) -> None:
    from nn.files import write_whole
    from viz import page

    contents = "".join(
        f'<li><a href="#{n}">{n}</a>: {escape(summary)}</li>' for n, summary in LESSONS.items()
    )
    parts = ["<h1>A short course on backprop</h1>", f"<ol>{contents}</ol>"]
    for number, report in enumerate(reports, 1):
        parts += [
            f'<h2 id="{report.name}">{number}. {escape(LESSONS[report.name])}</h2>',
            *report.html,
        ]
    body = "\n".join(parts)
    write_whole(path, page("A short course on backprop", f"<article>\n{body}\n</article>").encode())
    print(f"\nOpen {path}")
