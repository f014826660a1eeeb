"""`set_homework`: a problem for each student on a roster, and the record that marking reads."""

from __future__ import annotations

import json
from functools import cached_property
from pathlib import Path
from unicodedata import category
from warnings import catch_warnings, filterwarnings

from autograd_core import naming
from autograd_core.files import FilePath
from nn.randomness import Seed, generator

from ..documents.handout import one_pdf
from ..documents.saving import files_for
from ..formats.spreadsheet import as_csv
from ..marking.answers import typeable
from .fill_in import Owner
from .folders import refuse_to_replace, write_new
from .own_formula import OwnFormula
from .problem import Problem
from .problems import choose, name_of_set
from .roster import Roster, Student, read_roster
from .sheet import Worksheet

NOT_ASKED = "n/a"  # in answers.csv, under a blank that is only on other sheets
_RECORD, _ROSTER = "teacher/set.json", "teacher/roster.csv"


class ClassSet:
    """The students and their problems. A sheet's number is its student's place, from 1."""

    def __init__(self, students: list[Student], problems: list[Problem]) -> None:
        self.students, self.problems = students, problems
        self.name = name_of_set(json.dumps([students, [[*p.stored().values()] for p in problems]]))
        self.notes: list[str] = []  # on how the roster was read, and its names printed

    def __repr__(self) -> str:
        summary = f"Set {self.name}, for a class of {len(self.students)}."
        return naming.printable("\n".join([summary, *self.notes]))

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
        sheets = [{"student": s._asdict(), "problem": p.stored()} for s, p in pairs]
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
            found = cls(
                [Student(**sheet["student"]) for sheet in stored["sheets"]],
                [Problem(**sheet["problem"]) for sheet in stored["sheets"]],
            )
            if found.name == stored["set"]:  # the name is a checksum of the rest
                return found
        except (ValueError, KeyError, TypeError, RecursionError):
            pass
        raise ValueError(
            f"{path} is damaged or has been edited. The same roster and seed make it again"
        )

    def roster(self, folder: Path) -> Roster:
        """The roster as it was given, or its students alone if `folder` has no copy of it."""
        if (folder / _ROSTER).exists():
            return read_roster(folder / _ROSTER)
        return Roster(self.students, [*Student._fields], [[*s] for s in self.students], [], [])

    def empty_answers(self) -> bytes:
        """A spreadsheet to type the answers from paper into."""
        asked = [dict.fromkeys(map(typeable, sheet.blanks), "") for sheet in self.sheets]
        labels = {label: NOT_ASKED for blanks in asked for label in blanks}
        set_name = f"set {self.name}"  # Excel would read a bare 12E345 as a number
        rows = [
            [*student, set_name, number, *(labels | blanks).values()]
            for number, (student, blanks) in enumerate(zip(self.students, asked, strict=True), 1)
        ]
        return as_csv([[*Student._fields, "set", "sheet", *labels], *rows])


def set_homework(
    folder: FilePath,
    roster: FilePath,
    level: int = 1,
    seed: Seed = None,
    formula: str | OwnFormula | None = None,
    paper: str = "a4",
    format: str = "html",
) -> ClassSet:
    """Write students/, which has a sheet for each to be given, and teacher/, which has the keys.

    Each student gets a page to fill in, and a file in `format`. Nothing is ever replaced.
    """
    folder, listed = Path(folder).expanduser(), read_roster(roster)
    problems = choose(len(listed.students), level, generator(seed, f"level {level}"), formula)
    homework = ClassSet(listed.students, problems)
    homework.notes = listed.notes + _unprintable(listed.students)
    files = {folder / _RECORD: homework.record()}
    files[folder / _ROSTER] = Path(roster).expanduser().read_bytes()
    refuse_to_replace(files)  # before the slow part
    with catch_warnings():
        filterwarnings("ignore", "No installed font")  # The notes say so once, for all the names.
        for number, sheet in enumerate(homework.sheets, 1):
            for name in (f"{homework.file_stem(number)}.{suffix}" for suffix in {"html", format}):
                files |= files_for(folder / "students" / name, sheet.writers(name, paper))
        files[folder / "teacher/print.pdf"] = one_pdf(homework.sheets, paper)
        files[folder / "teacher/keys.pdf"] = one_pdf([s.key for s in homework.sheets], paper)
    files[folder / "teacher/answers.csv"] = homework.empty_answers()
    write_new(files)
    return homework


def _unprintable(students: list[Student]) -> list[str]:
    if all(student.name.isascii() for student in students):
        return []  # Matplotlib, which finds the fonts, is slow to import.
    from ..formats.lettering import can_print

    sheets = [f"{n} ({s.name})" for n, s in enumerate(students, 1) if not can_print(s.name)]
    note = (
        f"The PDFs show boxes for the name on {len(sheets)} of the sheets, as no font was found "
        f"for it: {', '.join(sheets[:5])}. Each still has its number and id, and the pages "
        "in students/ print rightly from a browser."
    )
    return [note] if sheets else []
