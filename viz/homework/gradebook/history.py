"""What has been handed in for a set, and which of it counts.

A run brings batches: first all its saved files, and then each spreadsheet. What an earlier batch
has brought, a saved file or a cell, is never applied again.
"""

from __future__ import annotations

import json
from collections import defaultdict
from pathlib import Path

from ..folders import write_new
from .submissions import Submission

Batch = list[Submission]
Cell = tuple[str, str]  # a label, and what is typed for it


class StudentHistory:
    """One student's answers, as the runs have built them up."""

    def __init__(self) -> None:
        self.steps: list[Submission] = []  # saved files, and the new cells of rows, oldest first
        self.doubled_files: list[Submission] = []
        self.doubled_rows: list[Submission] = []
        self._doubled_at = 0  # where among the steps the chosen file will go
        self._seen_files: set[frozenset[Cell]] = set()
        self._last_saved = ""
        self._seen_cells: set[Cell] = set()
        self._last_read: dict[tuple[str, str], set[Cell]] = {}  # by spreadsheet and label

    def add_files(self, files: Batch) -> None:
        """A student may go back to earlier answers, so a file is new too if it was saved since."""
        in_order = sorted(files, key=lambda file: file.saved)
        versions = {frozenset(file.answers.items()): file for file in in_order}
        new = [
            file
            for cells, file in versions.items()
            if cells not in self._seen_files or file.saved > self._last_saved
        ]
        chosen = [f for f in self.doubled_files if frozenset(f.answers.items()) in versions]
        self._last_saved = max(self._last_saved, in_order[-1].saved)
        self._seen_files.update(versions)
        if len(new) > 1:
            if not self.versions():  # Any corrections were for the files that these replace.
                self.steps = []
            self.doubled_files, self._doubled_at = new, len(self.steps)
        elif new:
            self.steps += new
            self.doubled_files, self.doubled_rows = [], []
        elif len(chosen) == 1:  # Corrections that came in the meantime stay on top.
            self.steps.insert(self._doubled_at, chosen[0])
            self.doubled_files = []

    def add_rows(self, rows: Batch) -> None:
        """A spreadsheet is compared with its own last state, so a cell can be edited back."""
        table, cells = rows[0].table, {cell for row in rows for cell in row.answers.items()}
        new = {c for c in cells if c not in self._last_read.get((table, c[0]), self._seen_cells)}
        if len(dict(new)) < len(new):  # Some blank has two new answers.
            self.doubled_rows = rows
            return
        for row in rows:
            if changes := {label: x for label, x in row.answers.items() if (label, x) in new}:
                self.steps.append(row._replace(answers=changes))
        if new or any(row.table == table for row in self.doubled_rows):
            self.doubled_rows = []
        self._seen_cells |= cells
        for label, _ in cells:
            self._last_read[table, label] = {cell for cell in cells if cell[0] == label}

    def versions(self) -> list[Submission]:
        """The whole sheet after each step. A correction alone cannot stand for doubled files."""
        if self.doubled_files and self._doubled_at == 0:
            return []
        versions, answers = [], dict[str, str]()
        for step in self.steps:
            answers = (answers if step.table else {}) | step.answers
            versions.append(step._replace(answers=answers))
        return versions


class History:
    """A `StudentHistory` for each sheet's number, after the stored runs and then this one."""

    def __init__(self, folder: Path, run: list[Batch]) -> None:
        self.folder, self.students = folder, defaultdict[int, StudentHistory](StudentHistory)
        stored, last = sorted(folder.glob("[0-9][0-9][0-9][0-9].json")), None
        self._next_file = folder / f"{int(stored[-1].stem) + 1 if stored else 1:04}.json"
        for path in stored:
            try:
                last = [[Submission(**s) for s in batch] for batch in json.loads(path.read_bytes())]
                self._add(last)
            except (ValueError, TypeError, AttributeError, RecursionError):
                raise ValueError(
                    f"{path} is damaged. Delete it, and mark the answers that it held again"
                ) from None
        self._unsaved = [] if run == last else run
        self._add(self._unsaved)

    def _add(self, run: list[Batch]) -> None:
        for batch in run:
            for number, own in by_sheet(batch).items():
                student = self.students[number]
                (student.add_rows if own[0].table else student.add_files)(own)

    def save(self) -> None:
        if self._unsaved:
            stored = [[submission._asdict() for submission in batch] for batch in self._unsaved]
            write_new({self._next_file: json.dumps(stored, indent=1).encode()})


def by_sheet(batch: Batch) -> dict[int, Batch]:
    found = defaultdict[int, Batch](list)
    for submission in batch:
        found[submission.sheet].append(submission)
    return found
