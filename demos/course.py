"""The lessons in teaching order, and how to run them."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from .prose import LESSON_FOLDER, ProseError, lesson_prose

if TYPE_CHECKING:
    from .report import Report

LESSONS = {
    "derivative": "Slopes by nudging, a loss, and a step of descent",
    "chain-rule": "The chain rule, and backprop itself",
    "neuron": "One neuron forward and backward, and three activations",
    "xor": "One neuron fails, and a hidden layer succeeds",
    "untangle": "A net bends the plane until a line parts the classes",
    "transposes": "From one entry's chain rule to a whole matrix's",
    "layers": "Backprop through a net, a layer at a time",
    "classics": "Six published examples, beside our numbers",
    "own-engine": "Write backprop in four stages, and check each",
    "momentum": "Descent in a trough, with and without momentum",
    "approximate": "A wider layer fits a curve better",
    "losses": "Losses from probabilities, and a choice among many classes",
    "overfitting": "Learning the noise, and the guards against it",
    "vanishing": "Gradients that fade, neurons that die, and a start from zero",
    "through-time": "Shared weights, and backprop through time",
    "blocks": "A skip, a convolution and attention",
    "evolution": "Random trials race against backprop",
}


def listing() -> str:
    lines = [f"  {name:<12} {summary}" for name, summary in LESSONS.items()]
    return "\n".join(
        [
            *lines,
            "",
            "Run one with `gradwalk demo NAME`, or all with `gradwalk demo all`.",
            f"Their scripts and their prose are in {LESSON_FOLDER}",
        ]
    )


def teach(name: str, folder: Path, seed: int) -> bool:
    """Run one lesson, or "all". The result says whether each showed what it set out to."""
    name = name.strip().lower().replace("_", "-")
    if name != "all" and name not in LESSONS:
        raise ValueError(f"there is no lesson {name!r}: choose from {', '.join(LESSONS)}, all")
    from .pages import write_glossary, write_index, write_lesson
    from .report import Report

    # A lesson links to the others only where they will be there to open.
    in_course = name == "all" or all((folder / f"{other}.html").exists() for other in LESSONS)
    lessons = {other: lesson_prose(other) for other in LESSONS if in_course}
    titles = {other: prose.title for other, prose in lessons.items()}
    as_expected = True
    for lesson in LESSONS if name == "all" else [name]:
        print(f"\n== {lesson}: {LESSONS[lesson]} ==\nIts page is {folder / lesson}.html")
        report = Report(lesson, folder)
        script = report.prose.path.relative_to(LESSON_FOLDER).with_suffix("")
        import_module(".".join(["demos.lessons", *script.parts])).run(report, seed)
        write_lesson(report, titles)
        as_expected &= report.as_expected
    if name == "all":
        write_index(folder, titles, LESSONS)
        write_glossary(folder, lessons)
        print(f"\nOpen {folder / 'index.html'}")
    return as_expected


def teach_script(name: str, run: Callable[[Report], None], script: str) -> None:
    """Run a teacher's copy of a lesson, with the prose that lies beside it if there is any."""
    from .pages import write_lesson
    from .report import Report

    prose = Path(script).with_suffix(".md")
    try:
        report = Report(name, "out", prose if prose.exists() else None)
        print(f"Its page is {report.folder / name}.html")
        run(report)
        write_lesson(report, {})
    except ProseError as slip:  # a traceback would show only code that is not at fault
        raise SystemExit(str(slip)) from None
    raise SystemExit(0 if report.as_expected else 1)
