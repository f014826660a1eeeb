"""`mark_homework`: a score and feedback for each student, and what the class found hard."""

from __future__ import annotations

import csv
import json
from collections import Counter
from collections.abc import Iterable
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from autograd_core import naming
from autograd_core.files import FilePath

from ...formats.spreadsheet import as_csv
from ...marking.feedback import Feedback
from ...marking.marker import Mark
from ...text.notation import clean
from ..class_set import ClassSet
from ..folders import is_ours, write_over_our_own
from ..roster import Student, read_roster
from .history import Batch, History, by_sheet
from .saved_files import read_saved_files
from .submissions import Notice, Submission
from .typed_rows import read_typed_rows
from .upload import Upload

_STEPS = {"value": "value", "local": "local derivative", "gradient": "gradient", "new": "update"}


class Result(NamedTuple):
    student: Student
    status: str  # "marked", "missing", or "doubled" if different answers were handed in
    feedback: Feedback | None  # only if it is marked
    sources: list[str]


class Gradebook:
    """`results` are in the roster's order. `notices` has all that could not simply be marked."""

    def __init__(
        self,
        folder: Path,
        sources: Iterable[Path],
        roster: FilePath | None,
        column: str | None,
        out_of: float | None,
    ) -> None:
        self._homework = homework = ClassSet.load(folder)
        listed = homework.roster(folder) if roster is None else read_roster(roster)
        self.notices: list[Notice] = []
        run = self._read(sources)
        self._found_now = by_sheet([submission for batch in run for submission in batch])
        self._tables_now = {batch[0].table for batch in run}
        self._history = History(folder / "teacher/handed-in", run)
        self.results = [self._mark(number) for number in range(1, len(homework.students) + 1)]
        scores = [
            (r.student, None if r.feedback is None else r.feedback.score) for r in self.results
        ]
        self._column_file = folder / "teacher/column.json"  # where the marks last went
        if column is None and self._column_file.exists():
            column, points = json.loads(self._column_file.read_bytes())
            out_of = points if out_of is None else out_of
        self.upload = Upload(listed, scores, column, out_of, f"Backprop set {homework.name}")
        for student in self.upload.not_on_roster:
            detail = "the roster does not have them, so their mark is not in the file to upload"
            self.notices.append(Notice("unmatched", clean(student, 100), detail))

    def _read(self, sources: Iterable[Path]) -> list[Batch]:
        files, tables = Batch(), list[Batch]()
        for path in sources:
            if not path.exists():
                raise FileNotFoundError(f"there is no {path}: give a folder, a .zip or a CSV")
            is_a_table = not path.is_dir() and path.suffix.lower() not in (".zip", ".json")
            read = read_typed_rows if is_a_table else read_saved_files
            found = list(read(self._homework, path))
            self.notices += [item for item in found if isinstance(item, Notice)]
            batch = [item for item in found if isinstance(item, Submission)]
            if is_a_table:
                tables.append(batch)
            else:
                files += batch
        return [batch for batch in (files, *tables) if batch]

    def _mark(self, number: int) -> Result:
        student, sheet = self._homework.students[number - 1], self._homework.sheets[number - 1]
        history = self._history.students[number]

        def notice(kind: str, detail: str) -> None:
            self.notices.append(Notice(kind, f"{sheet.reader}, sheet {number}", detail))

        def score(version: Submission) -> str:
            feedback = sheet.check(version.answers)
            return f"{version.source} has {feedback.points:g}/{feedback.out_of:g}"

        if doubled := history.doubled_files + history.doubled_rows:
            notice("doubled", f"{'; '.join(map(score, doubled))}. Mark the right one by itself")
        if not (versions := history.versions()):
            if not doubled:
                notice("missing", "")
            return Result(student, "doubled" if doubled else "missing", None, _sources(doubled))
        latest, found = versions[-1], self._found_now.get(number, [])
        start = max((n for n, step in enumerate(history.steps) if not step.table), default=0)
        counted = history.steps[start:]
        if earlier := [version for version in versions if version.answers != latest.answers]:
            change = f", with {_own_cells(latest, earlier[-1])}" if latest.table else ""
            notice("replaced", f"{score(latest)}{change}. Before it, {score(earlier[-1])}")
        same = [file for file in found if not file.table and file.answers == counted[0].answers]
        if len(same) > 1:
            notice("doubled", f"{' and '.join(_sources(same))} are the same, and are marked once")
        for old in found:
            if old in same or any(old.answers == other.answers for other in doubled):
                continue
            if not old.table:
                notice("outdated", f"{score(old)}, and was marked before. Later answers count")
            elif lost := _own_cells(old, latest):
                notice("outdated", f"{old.source} has {lost}. Later answers count")
        for row in (step for step in counted if step.table and step.table in self._tables_now):
            still = {k: x for k, x in row.answers.items() if latest.answers[k] == x}
            if gone := _own_cells(row._replace(answers=still), *found):
                notice("kept", f"{Path(row.table).name} no longer has {gone}. That still counts")
        feedback = sheet.check(latest.answers)
        for message in feedback.unreadable:
            notice("unreadable", message)
        if feedback.spared > feedback.out_of / 2:
            notice("spared", "after a slip, over half of the points needed no arithmetic")
        if len(feedback.errors) == 1 and feedback.withheld > feedback.out_of / 4:
            notice("withheld", "one slip left much of the sheet with no work to show")
        return Result(student, "marked", feedback, _sources(counted))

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
        kept = [n for n, r in enumerate(self.results, 1) if r.sources and n not in self._found_now]
        if kept:
            lines.append(
                f"The answers of {len(kept)} are from earlier runs: {self._history.folder}"
            )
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
        """Write marks.csv, marks-report.txt, marks-feedback/ and marks-upload.csv, and return them.

        It replaces only files that it wrote for this set, and that nobody has edited since. The
        set's folder keeps the answers and the column, for the next run.
        """
        table = Path(path).expanduser()
        if table.suffix.lower() != ".csv":
            raise ValueError(f"cannot save the marks as {str(path)!r}: the name must end in .csv")
        ends = "-report.txt", "-feedback", "-upload.csv"
        report, folder, upload = (table.with_name(table.stem + end) for end in ends)
        files = {table: self._table(), report: f"{self._report()}\n".encode()}
        files[upload] = self.upload.content()
        for number in range(1, len(self.results) + 1):
            files[folder / f"{self._homework.file_stem(number)}.txt"] = self._letter(number)
        ledger = folder / ".written"
        if table.exists() and is_ours(table, ledger, self._homework.name):
            self._refuse_to_drop_marks(table)
        write_over_our_own(files, ledger, self._homework.name)
        self._history.save()
        column = json.dumps([self.upload.heading, self.upload.out_of])
        self._column_file.write_text(column, "utf-8")
        return [table, report, folder, upload]

    def _refuse_to_drop_marks(self, table: Path) -> None:
        """The table can be older than the answers that the set has kept."""
        lines = StringIO(table.read_text("utf-8-sig"))
        for row, result in zip(csv.DictReader(lines), self.results, strict=True):
            if row["status"] == "marked" and result.feedback is None:
                raise FileExistsError(
                    f"{table} has a mark for {clean(result.student, 100)}, whose answers are not "
                    "here, so nothing was written: give the earlier answers too, or a new name"
                )

    def _table(self) -> bytes:
        header = "name,id,email,sheet,status,points,out of,percent,mistakes,handed in"
        rows: list[list[object]] = [[*header.split(",")]]
        for number, (student, status, feedback, sources) in enumerate(self.results, 1):
            score: list[object] = ["", "", ""]  # not 0, which is the teacher's decision
            if feedback is not None:  # whole numbers, which every locale's Excel reads alike
                percent = min(round(100 * feedback.score), 100 if feedback.score == 1 else 99)
                score = [feedback.points, feedback.out_of, percent]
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
            empty = f", with {feedback.empty} left empty" if feedback.empty else ""
            body = f"Score: {feedback.points:g} of {feedback.out_of:g}{empty}\n\n{feedback.text()}"
        return f"{sheet.title}\n{sheet.reader}\n{body}\n".encode()


def mark_homework(
    folder: FilePath,
    answers: FilePath | None = None,
    *more_answers: FilePath,
    column: str | None = None,
    out_of: float | None = None,
    roster: FilePath | None = None,
) -> Gradebook:
    """Mark the set in `folder`, from saved files, folders or .zips of them, and spreadsheets.

    They add to the answers of earlier runs. With none, those are marked again.

    The file to upload has the marks under `column`, scaled to `out_of`. A newer export of the
    class, as `roster`, takes the place of the one that the set was made from.
    """
    given = (Path(source).expanduser() for source in (answers, *more_answers) if source is not None)
    return Gradebook(Path(folder).expanduser(), dict.fromkeys(given), roster, column, out_of)


def _sources(submissions: Batch) -> list[str]:
    return list(dict.fromkeys(submission.source for submission in submissions))


def _own_cells(submission: Submission, *others: Submission) -> str:
    """The answers that none of the others has."""
    known = {cell for other in others for cell in other.answers.items()}
    return clean(
        ", ".join(" = ".join(c) for c in submission.answers.items() if c not in known), 200
    )


def _kinds(feedback: Feedback | None) -> dict[str, Mark]:
    """The first error of each kind."""
    kinds: dict[str, Mark] = {}
    for error in [] if feedback is None else feedback.errors:
        kinds.setdefault(error.mistake or f"wrong {_STEPS[error.kind]}", error)
    return kinds
