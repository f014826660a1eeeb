"""`set_homework`: a problem for each student on a roster, and the record that marking reads."""

from __future__ import annotations

import json
from functools import cached_property
from pathlib import Path
from unicodedata import category

from autograd_core import NumericError
from nn.files import FilePath, write_whole
from nn.randomness import Seed, generator

from ..documents.handout import one_pdf
from ..documents.saving import files_for
from ..formats.spreadsheet import as_csv
from .answers import typeable
from .fill_in import Owner
from .own_formula import OwnFormula
from .problem import Problem
from .problems import choose, name_of_set
from .roster import Student, read_roster
from .worksheets import Worksheet

MAX_STUDENTS = 2000
_RECORD = "teacher/set.json"


class ClassSet:
    """The students and their problems. A sheet's number is its student's place, from 1."""

    def __init__(self, name: str, students: list[Student], problems: list[Problem]) -> None:
        self.name, self.students, self.problems = name, students, problems

    @cached_property
    def sheets(self) -> list[Worksheet]:
        pairs = enumerate(zip(self.students, self.problems, strict=True), 1)
        return [problem.sheet(Owner(self.name, n, str(student))) for n, (student, problem) in pairs]

    def file_stem(self, number: int) -> str:
        """Only a name's letters and digits, so that it cannot steer a path."""
        name = self.students[number - 1].name[:40]
        words = "".join(c if category(c)[0] in "LMN" else " " for c in name).split()
        return "-".join([f"{number:03}", *words])

    def record(self) -> bytes:
        """The problems themselves and not their seed, so that any later version can mark them."""
        pairs = zip(self.students, self.problems, strict=True)
        sheets = [{"student": s._asdict(), "problem": p._asdict()} for s, p in pairs]
        return json.dumps({"set": self.name, "sheets": sheets}, indent=1).encode()

    @classmethod
    def load(cls, folder: FilePath) -> ClassSet:
        path = Path(folder).expanduser() / _RECORD
        if not path.is_file():
            raise FileNotFoundError(
                f"{folder} has no {_RECORD}: give the folder that `exercise --roster` wrote"
            )
        try:
            stored = json.loads(path.read_bytes())
            students = [Student(**sheet["student"]) for sheet in stored["sheets"]]
            found = cls(
                stored["set"], students, [Problem(**s["problem"]) for s in stored["sheets"]]
            )
            if not found.sheets:
                raise ValueError("it has no sheets")
        except (ValueError, KeyError, TypeError, AttributeError, NumericError) as error:
            raise ValueError(f"{path} is damaged: {error}") from None
        return found

    def empty_answers(self) -> bytes:
        """A spreadsheet to type the answers from paper into."""
        labels = dict.fromkeys(typeable(label) for sheet in self.sheets for label in sheet.blanks)
        rows = [
            [student.name, student.id, student.email, f"set {self.name}", number]
            for number, student in enumerate(self.students, 1)
        ]  # without a word in front, Excel would read a set such as 12E345 as a number
        header = ["name", "id", "email", "set", "sheet", *labels]
        return as_csv([header, *([*row, *[""] * len(labels)] for row in rows)])


def set_homework(
    folder: FilePath,
    roster: FilePath,
    level: int = 1,
    seed: Seed = None,
    formula: str | OwnFormula | None = None,
    paper: str = "a4",
    format: str = "html",
) -> ClassSet:
    """Write students/, which is safe to hand out, and teacher/, which has the keys.

    Each student gets a page to fill in, and a file in `format`. Nothing is ever replaced.
    """
    folder, students = Path(folder).expanduser(), read_roster(roster)
    if len(students) > MAX_STUDENTS:
        raise ValueError(f"a set is for {MAX_STUDENTS} students at most, not {len(students)}")
    problems = choose(len(students), level, generator(seed, f"level {level}"), formula)
    homework = ClassSet(name_of_set(repr((students, problems))), students, problems)
    files = {folder / _RECORD: homework.record()}
    _refuse_to_replace(files, folder)  # before the slow part
    for number, sheet in enumerate(homework.sheets, 1):
        for name in (f"{homework.file_stem(number)}.{suffix}" for suffix in {"html", format}):
            files |= files_for(folder / "students" / name, sheet.writers(name, paper))
    files[folder / "students/print.pdf"] = one_pdf(homework.sheets, paper)
    files[folder / "teacher/keys.pdf"] = one_pdf((sheet.key for sheet in homework.sheets), paper)
    files[folder / "teacher/answers.csv"] = homework.empty_answers()
    _refuse_to_replace(files, folder)
    for path, content in files.items():
        write_whole(path, content)
    return homework


def _refuse_to_replace(files: dict[Path, bytes], folder: Path) -> None:
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise FileExistsError(
                f"{folder} already holds {path.relative_to(folder)}, which is from another set or "
                "has been edited, so nothing was written: choose a new folder"
            )
