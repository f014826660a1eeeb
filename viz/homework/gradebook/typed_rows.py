"""Reads answers from a spreadsheet, and finds whose each row is."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ...formats.spreadsheet import has_decimal_commas
from ...text.notation import clean
from ..class_set import NOT_ASKED, ClassSet
from ..roster import ROUNDED_ID, Student, heading_key, is_about_a_student, read_table, student_in
from .submissions import Notice, Submission, answers_on

_MOST_ROWS = 10_000
_UNCLEAR = {
    r"\([\d.,]+\)": "is read as positive: give it a minus if it is not",
    r"4[5-9]\d{3}": "may be a fraction that Excel took for a date",  # it counts days from 1900
}


def read_typed_rows(homework: ClassSet, path: Path) -> Iterator[Submission | Notice]:
    def is_about_the_sheet(heading: str) -> bool:
        return is_about_a_student(heading) or heading_key(heading) in ("set", "sheet")

    wanted = '"name", "id" or "sheet"'
    header, rows, is_unicode = read_table(path, _MOST_ROWS, is_about_the_sheet, wanted)
    others = {i: heading for i, heading in enumerate(header) if not is_about_the_sheet(heading)}
    # Excel saves ∂ as ?, unless it is asked for UTF-8.
    labels = {i: heading.replace("?", "d") for i, heading in others.items()}
    labels = {i: x for i, x in labels.items() if any(s.labels.find(x) for s in homework.sheets)}
    if not labels:
        raise ValueError(f"no column of {path} is headed with a blank, as in teacher/answers.csv")
    file, table = clean(path.as_posix(), 300), str(path.resolve())
    for i in sorted(others.keys() - labels.keys()):
        source = f"{file}, column {clean(header[i])!r}"
        yield Notice("unmatched", source, "it is a blank on no sheet")
    has_commas = has_decimal_commas(row[i] for row in rows.values() for i in labels)
    directory = _directory(homework)
    for line, row in rows.items():
        source, student = f"{file}, line {line}", student_in(header, row)
        cells = dict(zip(map(heading_key, header), row, strict=True))
        typed = [(label, row[i]) for i, label in labels.items() if row[i] not in ("", NOT_ASKED)]
        set_name = cells.get("set", "").upper().removeprefix("SET").strip()
        fits = _sheets_that_fit(directory, student, cells.get("sheet", ""), is_unicode)
        numbers = set.intersection(*fits.values()) if fits else set()
        whose = clean(student, 100) or "the row"
        if not typed:
            continue
        if set_name not in ("", homework.name):
            yield Notice("wrong set", source, f"it is by {whose}, for set {clean(set_name)}")
        elif len(numbers) > 1:
            detail = f"{whose} fits {len(numbers)} students: add an id or a sheet"
            yield Notice("unmatched", source, detail)
        elif not numbers:
            near = (f". Its {field} is on sheet {min(fit)}" for field, fit in fits.items() if fit)
            yield Notice("unmatched", source, f"{whose} fits no student{''.join(near)}")
        else:
            sheet = homework.sheets[(number := numbers.pop()) - 1]
            # Sheets differ, so some of a row's columns can be for other students alone.
            if stray := [label for label, _ in typed if not sheet.labels.find(label)]:
                yield Notice("unmatched", source, f"sheet {number} has no blank {', '.join(stray)}")
            yield from _unclear(source, typed)
            answers = answers_on(
                sheet, [pair for pair in typed if pair[0] not in stray], has_commas
            )
            if answers is None:
                yield Notice("damaged", source, "two of its columns answer the same blank")
            elif answers:
                yield Submission(source, number, answers, table)


def _unclear(source: str, typed: list[tuple[str, str]]) -> Iterator[Notice]:
    for label, text in typed:
        for pattern, doubt in _UNCLEAR.items():
            if re.fullmatch(pattern, text):
                yield Notice("unclear", source, f"{text} for {label} {doubt}")


Directory = dict[str, dict[str, set[int]]]  # The sheets that each spelling of each field fits.


def _spellings(student: Student, sheet: str) -> dict[str, list[str]]:
    """Each field in a form that typing leaves unchanged. A name is also given as Excel spoils it,
    with a ? for each letter outside ASCII."""
    words = student.name.replace(",", " ").split()
    spoilt = [re.sub(r"[^ -~]", "?", word).lower() for word in words]
    return {
        "name": [" ".join(sorted(map(heading_key, words))), " ".join(sorted(spoilt))],
        "id": [student.id.casefold().lstrip("0")],
        "email": [student.email.casefold()],
        "sheet": [sheet.removesuffix(".0").lstrip("0")],
    }


def _directory(homework: ClassSet) -> Directory:
    directory: Directory = defaultdict(dict)
    for number, student in enumerate(homework.students, 1):
        for field, spellings in _spellings(student, str(number)).items():
            for spelling in filter(None, spellings):
                directory[field].setdefault(spelling, set()).add(number)
    return directory


def _sheets_that_fit(
    directory: Directory, student: Student, sheet: str, is_unicode: bool
) -> dict[str, set[int]]:
    """For each field that the row and the roster both have, the sheets that it fits."""
    if ROUNDED_ID.fullmatch(student.id):
        student = student._replace(id="")
    fits = {}
    for field, spellings in _spellings(student, sheet).items():
        if is_unicode and "?" not in student.name:
            spellings = spellings[:1]
        if any(spellings) and field in directory:
            fits[field] = next(filter(None, map(directory[field].get, spellings)), set())
    return fits
