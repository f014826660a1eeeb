"""Reads who is in a class, from the columns that course sites and teachers use."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

from nn.files import FilePath

from ..formats.spreadsheet import read_csv

# For each field, its headings without spaces or accents. An earlier one wins.
_HEADINGS = {
    "name": "fullname studentname name names student students displayname learner pupil nombre",
    "first": "firstname firstnames givenname givennames forename first given vorname prenom",
    "last": "lastname surname familyname last family nachname nom apellido apellidos",
    "id": "studentid studentnumber studentno idnumber sisuserid orgdefinedid sid matrikelnummer "
    "id userid netid username login",
    "email": "email emailaddress studentemail emailadresse mail",
}
WANTED = '"name", or "first name" and "last name"'


class Student(NamedTuple):
    name: str
    id: str = ""
    email: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.id or self.email})" if self.id or self.email else self.name


def heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", normalize("NFKD", heading)).casefold()


def is_about_a_student(heading: str) -> bool:
    return any(heading_key(heading) in known.split() for known in _HEADINGS.values())


def student_in(header: Sequence[str], row: Sequence[str]) -> Student:
    cells = {heading_key(h): " ".join(cell.split()) for h, cell in zip(header, row, strict=True)}
    name, first, last, id, email = (
        next(filter(None, map(cells.get, known.split())), "") for known in _HEADINGS.values()
    )
    if first and last:
        name = f"{first} {last}"
    elif not set((first + last).split()) <= set(name.replace(",", " ").split()):
        name = f"{first} {name} {last}".strip()  # beside "Vorname", "Name" is only the last name
    return Student(name, id, email)


def read_roster(path: FilePath) -> list[Student]:
    header, rows = read_csv(path, is_about_a_student, WANTED)
    students = []
    lines: dict[str, int] = {}
    for line, row in rows.items():
        student = student_in(header, row)
        if student.name in ("Points Possible", "Student, Test"):  # Canvas adds these rows
            continue
        if not student.name:
            raise ValueError(f"{path}, line {line} has no name. It goes under {WANTED}")
        if (own := student.id or student.email) and lines.setdefault(own, line) != line:
            raise ValueError(f"{path} has {own!r} on lines {lines[own]} and {line}: drop one")
        students.append(student)
    if not students:
        raise ValueError(f"{path} has headings, but no students")
    return students
