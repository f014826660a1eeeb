"""`mark_homework`: a score and feedback for each student, and what the class found hard."""

from __future__ import annotations

from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from autograd_core import naming
from autograd_core.files import FilePath

from ..formats.spreadsheet import as_csv
from .class_set import ClassSet
from .folders import write_over_our_own
from .marking import Feedback, Mark
from .roster import Student
from .submissions import Notice, Submission, read_submissions

_STEPS = {"value": "value", "local": "local derivative", "gradient": "gradient", "new": "update"}


class Result(NamedTuple):
    student: Student
    status: str  # "marked", "missing", or "doubled" if different answers were handed in
    feedback: Feedback | None  # only if it is marked
    sources: list[str]


class Gradebook:
    """`results` are in the roster's order. `notices` has all that could not simply be marked."""

    def __init__(self, homework: ClassSet, handed_in: list[Submission | Notice]) -> None:
        self._homework = homework
        self.notices = [item for item in handed_in if isinstance(item, Notice)]
        by_sheet = defaultdict[int, list[Submission]](list)
        for item in handed_in:
            if isinstance(item, Submission):
                by_sheet[item.sheet].append(item)
        self.results = [self._mark(n, by_sheet[n]) for n in range(1, len(homework.students) + 1)]

    def _mark(self, number: int, copies: list[Submission]) -> Result:
        student, sheet = self._homework.students[number - 1], self._homework.sheets[number - 1]
        sources, whose = [copy.source for copy in copies], f"{sheet.reader}, sheet {number}"
        if not copies:
            self.notices.append(Notice("missing", whose, ""))
            return Result(student, "missing", None, [])
        marked = [sheet.check(copy.answers) for copy in copies]
        if any(copy.answers != copies[0].answers for copy in copies):
            scores = map("{0} has {1.points}/{1.out_of}".format, sources, marked)
            self.notices.append(Notice("doubled", whose, f"{'; '.join(scores)}. Keep just one"))
            return Result(student, "doubled", None, sources)
        if len(copies) > 1:
            detail = f"{' and '.join(sources)} are the same, and are marked once"
            self.notices.append(Notice("doubled", whose, detail))
        self.notices += [Notice("unreadable", whose, message) for message in marked[0].unreadable]
        return Result(student, "marked", marked[0], sources)

    def commonest_mistakes(self) -> list[tuple[str, int]]:
        """Each kind of mistake, with the number of students who made it."""
        return Counter(kind for r in self.results for kind in _kinds(r.feedback)).most_common()

    def __repr__(self) -> str:
        return naming.printable(self._report())

    def _report(self) -> str:
        marked = [result.feedback for result in self.results if result.feedback is not None]
        lines = [f"Set {self._homework.name}: {len(marked)} of {len(self.results)} marked."]
        if marked:
            lines[0] += f" The mean is {sum(f.score for f in marked) / len(marked):.0%}."
        if mistakes := self.commonest_mistakes():
            lines += ["", "Commonest mistakes, by number of students:"]
        kinds = [_kinds(result.feedback) for result in self.results]
        for kind, count in mistakes:
            number, error = next((n, own[kind]) for n, own in enumerate(kinds, 1) if kind in own)
            lines.append(f"{count:>6}  {kind}. On sheet {number}, at {error.label}: {error.hint}")
        for kind in sorted({notice.kind for notice in self.notices}):
            found = [": ".join(filter(None, n[1:])) for n in self.notices if n.kind == kind]
            lines += ["", f"{kind.capitalize()} ({len(found)}):", *(f"  {line}" for line in found)]
        return "\n".join(lines)

    def save(self, path: FilePath) -> list[Path]:
        """Write marks.csv, marks-report.txt and marks-feedback/, and return those three paths.

        It replaces only files that it wrote for this set, and that nobody has edited since.
        """
        table = Path(path).expanduser()
        if table.suffix.lower() != ".csv":
            raise ValueError(f"cannot save the marks as {str(path)!r}: the name must end in .csv")
        report, folder = (table.with_name(table.stem + end) for end in ("-report.txt", "-feedback"))
        files = {table: self._table(), report: f"{self._report()}\n".encode()}
        for number in range(1, len(self.results) + 1):
            files[folder / f"{self._homework.file_stem(number)}.txt"] = self._letter(number)
        write_over_our_own(files, folder / ".written", self._homework.name)
        return [table, report, folder]

    def _table(self) -> bytes:
        header = "name,id,email,sheet,status,points,out of,percent,mistakes,handed in"
        rows: list[list[object]] = [[*header.split(",")]]
        for number, (student, status, feedback, sources) in enumerate(self.results, 1):
            score: list[object] = ["", "", ""]  # not 0, which is the teacher's decision
            if feedback is not None:  # whole numbers, which every locale's Excel reads alike
                score = [feedback.points, feedback.out_of, round(100 * feedback.score)]
            notes = "; ".join(_kinds(feedback)), "; ".join(sources)
            rows.append([*student, number, status, *score, *notes])
        return as_csv(rows)

    def _letter(self, number: int) -> bytes:
        """It has hints, and no answer that the student did not give."""
        sheet = self._homework.sheets[number - 1]
        _, status, feedback, _ = self.results[number - 1]
        if feedback is None:
            why = "no answers were found" if status == "missing" else "two versions were handed in"
            body = f"Not marked: {why}."
        else:
            empty = f", with {feedback.empty} left empty" * bool(feedback.empty)
            body = f"Score: {feedback.points} of {feedback.out_of}{empty}\n\n{feedback.text()}"
        return f"{sheet.title}\n{sheet.reader}\n{body}\n".encode()


def mark_homework(folder: FilePath, answers: FilePath) -> Gradebook:
    """Mark the set in `folder`. `answers` is a folder of saved files, or one spreadsheet."""
    homework = ClassSet.load(folder)
    return Gradebook(homework, read_submissions(homework, Path(answers).expanduser()))


def _kinds(feedback: Feedback | None) -> dict[str, Mark]:
    """The first error of each kind."""
    kinds: dict[str, Mark] = {}
    for error in [] if feedback is None else feedback.errors:
        kinds.setdefault(error.mistake or f"wrong {_STEPS[error.kind]}", error)
    return kinds
