"""Reads who is in a class, from the columns that course sites and teachers use."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from autograd_core.files import FilePath

from ..formats.spreadsheet import Rows, decoded, read_csv

MAX_STUDENTS = 2000

# For each field, its headings without spaces or accents. An earlier one wins.
_HEADINGS = {
    "name": "fullname studentname name names student students displayname learner pupil nombre "
    "lastfirst",
    "first": "firstname firstnames givenname givennames forename first given vorname prenom",
    "last": "lastname surname familyname last family nachname nom apellido apellidos",
    "id": "studentid studentnumber studentno idnumber sisuserid orgdefinedid sid matrikelnummer "
    "id userid netid username login",
    "email": "email emailaddress studentemail emailadresse mail",
}
_WANTED = '"name", or "first name" and "last name"'
# Canvas adds the first two of these rows.
_NOT_A_STUDENT = re.compile(
    r"(?i)Points Possible|Student, Test|(total|count|average|summe|gesamt)( students)?[\W\d]*"
)
_UNLIKE_A_NAME = re.compile(r"^\d|\d\D+\d|\d{4}|^\W+$")  # as "24 students" and "Page 1 of 2" are


class Student(NamedTuple):
    name: str
    id: str = ""
    email: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.id or self.email})" if self.id or self.email else self.name


@lru_cache(maxsize=4096)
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


def read_table(
    path: FilePath, most: int, is_heading: Callable[[str], bool], wanted: str
) -> tuple[list[str], Rows]:
    """The headings, and the rows under them. `wanted` says which headings will do."""
    rows = read_csv(decoded(Path(path).expanduser().read_bytes(), path), path, most, is_heading)
    header = next(iter(rows.values()), [])
    if not any(map(is_heading, header)):
        raise ValueError(f"{path} needs a first row of headings, with {wanted}")
    return header, {line: row for line, row in rows.items() if row != header}


def read_roster(path: FilePath) -> list[Student]:
    header, rows = read_table(path, MAX_STUDENTS, is_about_a_student, _WANTED)
    students = {line: student_in(header, row) for line, row in rows.items()}
    students = {line: s for line, s in students.items() if not _NOT_A_STUDENT.fullmatch(s.name)}
    if not students:
        raise ValueError(f"{path} has headings, but no students")
    has_real_names = not all(_UNLIKE_A_NAME.search(s.name) for s in students.values())
    without_id = [line for line, s in students.items() if not (s.id or s.email)]
    lines: dict[str, int] = {}
    for line, (name, id, email) in students.items():
        if not name:
            raise ValueError(f"{path}, line {line} has no name. It goes under {_WANTED}")
        is_set_apart = lines and without_id == [line] and line - 1 not in rows
        is_odd = heading_key(name) == "name" or (has_real_names and _UNLIKE_A_NAME.search(name))
        own = id or email
        if ":" in name or (not own and (is_odd or is_set_apart)):
            raise ValueError(
                f"{path}, line {line}: {name[:40]!r} does not look like a student. Delete the "
                "line, or give it a plain name and an id"
            )
        if own and lines.setdefault(own, line) != line:
            raise ValueError(f"{path} has {own!r} on lines {lines[own]} and {line}: drop one")
    return list(students.values())
