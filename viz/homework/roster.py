"""Reads who is in a class, from the columns that course sites and teachers use."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from autograd_core.files import FilePath

from ..formats.spreadsheet import GUESSED_ENCODING, Rows, encoding_of, read_csv

MAX_STUDENTS = 5000
ROUNDED_ID = re.compile(r"(?i)\d([.,]\d+)?E\+\d+")  # Excel saves 202301000123 as 2.02301E+11

# For each field, its headings without spaces or accents. An earlier one wins.
_HEADINGS = {
    "name": "fullname studentname name names student students displayname learner pupil nombre "
    "lastfirst vollstandigername nomcomplet nombrecompleto",
    "first": "firstname firstnames givenname givennames forename first given vorname prenom",
    "last": "lastname surname familyname last family nachname nom nomdefamille apellido apellidos",
    "id": "studentid studentnumber studentno idnumber sisuserid orgdefinedid sid matrikelnummer "
    "id userid netid username login idnummer",
    "email": "email emailaddress studentemail emailadresse mail adressedecourriel "
    "direcciondecorreo",
    "identifier": "identifier rosteridentifier githubusername",  # a name or an id, on GitHub
}
_FIELDS = {heading: field for field, known in _HEADINGS.items() for heading in known.split()}
_WANTED = '"name", or "first name" and "last name"'
_NOT_A_STUDENT = re.compile(
    r"(?i)Student, Test|Test Student|.*_PreviewUser"  # the teacher, on Canvas or Blackboard
    r"|(class )?(total|count|average|summe|gesamt)( students)?[\W\d]*"
)
_UNLIKE_A_NAME = re.compile(r"^\d|\d\D+\d|\d{4}|^\W+$")  # as "24 students" and "Page 1 of 2" are


class Student(NamedTuple):
    name: str
    id: str = ""
    email: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.id or self.email})" if self.id or self.email else self.name


class Table(NamedTuple):
    header: list[str]
    rows: Rows
    is_unicode: bool  # If it is not, any letter outside ASCII may have been misread.


class Roster(NamedTuple):
    students: list[Student]
    header: list[str]
    rows: list[list[str]]  # one for each student
    points: list[str]  # the row that says what each column's marks are out of, if there is one
    notes: list[str]  # what the teacher should know of how the file was read


@lru_cache(maxsize=4096)
def heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", normalize("NFKD", heading)).casefold()


def is_about_a_student(heading: str) -> bool:
    return heading_key(heading) in _FIELDS


def student_in(header: Sequence[str], row: Sequence[str]) -> Student:
    cells = {heading_key(h): " ".join(cell.split()) for h, cell in zip(header, row, strict=True)}
    name, first, last, id, email, identifier = (
        next(filter(None, map(cells.get, known.split())), "") for known in _HEADINGS.values()
    )
    if first and last:
        name = f"{first} {last}"
    elif not set((first + last).split()) <= set(name.replace(",", " ").split()):
        name = f"{first} {name} {last}".strip()  # beside "Vorname", "Name" is only the last name
    if identifier and not (id or email):
        return Student(name or identifier, identifier)
    return Student(name, id.removesuffix(".0"), email)  # pandas writes 1815 as 1815.0


def read_table(path: FilePath, most: int, is_heading: Callable[[str], bool], wanted: str) -> Table:
    """The headings, and the rows under them. `wanted` says which headings will do."""
    content = Path(path).expanduser().read_bytes()
    encoding = encoding_of(content, path)
    rows = read_csv(content.decode(encoding), path, most, is_heading)
    header = next(iter(rows.values()), [])
    if not any(map(is_heading, header)):
        raise ValueError(f"{path} needs a first row of headings, with {wanted}")
    rows = {line: row for line, row in rows.items() if row != header}
    columns: dict[str, list[str]] = {}
    for i, heading in enumerate(header):
        key, column = heading_key(heading), [row[i] for row in rows.values()]
        if _FIELDS.get(unnumbered := key.rstrip("0123456789")) in ("name", "first", "last"):
            key = unnumbered
        if key in _FIELDS and any(column) and columns.setdefault(key, column) != column:
            raise ValueError(
                f"{path} has two columns for {heading!r}. Give each student a row of their own"
            )
    return Table(header, rows, encoding != GUESSED_ENCODING)


def read_roster(path: FilePath) -> Roster:
    header, rows, is_unicode = read_table(path, MAX_STUDENTS, is_about_a_student, _WANTED)
    students: dict[int, Student] = {}
    points, notes = list[str](), []
    for line, row in rows.items():
        student = student_in(header, row)
        label = heading_key("".join(student))
        # Above the students, course sites put rows that describe the columns.
        is_about_columns = not students and label in ("", "date", "points", "pointspossible")
        if is_about_columns or _NOT_A_STUDENT.fullmatch(student.name):
            words = student.name or next(filter(None, row))
            notes.append(f"Line {line} is skipped, as {words[:40]!r} is not a student.")
            points = row if label.startswith("points") else points
        else:
            students[line] = student
    _check(students, rows, path)
    for student, count in Counter(students.values()).items():
        if count > 1:
            notes.append(f"{student.name!r} is listed {count} times: only their sheets differ.")
    if not is_unicode and (names := [s.name for s in students.values() if not s.name.isascii()]):
        notes.append(
            f"{path} is not UTF-8, so its accents are a guess: {', '.join(map(repr, names[:5]))}. "
            'If a name is wrong, save the file as "CSV UTF-8" and make the set again.'
        )
    listed = [s._replace(id="") if s.id == s.name else s for s in students.values()]
    return Roster(listed, header, [rows[line] for line in students], points, notes)


def _check(students: dict[int, Student], rows: Rows, path: FilePath) -> None:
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
        if ":" in name or not heading_key(name) or (not own and (is_odd or is_set_apart)):
            raise ValueError(
                f"{path}, line {line}: {name[:40]!r} does not look like a student. Delete the "
                "line, or give it a plain name and an id"
            )
        if ROUNDED_ID.fullmatch(id):
            raise ValueError(
                f"{path}, line {line}: Excel has rounded an id to {id}. Use the file as it was "
                "exported, or format the column as text and enter the ids again"
            )
        if own and lines.setdefault(own, line) != line:
            raise ValueError(f"{path} has {own!r} on lines {lines[own]} and {line}: drop one")
