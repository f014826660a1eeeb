"""Reads what a class handed in, and finds whose each is from what is inside it."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..formats.spreadsheet import decoded, has_decimal_commas
from ..text.notation import clean
from .class_set import NOT_ASKED, ClassSet
from .roster import Student, heading_key, is_about_a_student, read_table, student_in

_LARGEST_FILE, _MOST_ROWS = 200_000, 10_000
_LITTER = re.compile(r"\.DS_Store|Thumbs\.db|desktop\.ini|\._.*")  # a file manager's own
_UNCLEAR = {
    r"\([\d.,]+\)": "is read as positive: give it a minus if it is not",
    r"4[5-9]\d{3}": "may be a fraction that Excel took for a date",  # it counts days from 1900
}
_NOT_ANSWERS = {
    ".html": "it is a page, and not the file that its Save answers button makes",
    ".zip": "it is an archive: unpack it",
    ".csv": "it is a spreadsheet: give it in place of the folder",
}


class Submission(NamedTuple):
    source: str  # a file, or a line of the spreadsheet
    sheet: int
    answers: dict[str, str]


class Notice(NamedTuple):
    """Something that the teacher should look at."""

    kind: str  # missing, doubled, damaged, wrong set, unmatched, unreadable or unclear
    source: str
    detail: str


def read_submissions(homework: ClassSet, path: Path) -> list[Submission | Notice]:
    if not path.exists():
        raise FileNotFoundError(f"there is no {path}: give a folder of answers, or a CSV file")
    if not path.is_dir():
        return list(_from_spreadsheet(homework, path))
    files = [f for f in sorted(path.rglob("*")) if not (f.is_dir() or _LITTER.fullmatch(f.name))]
    return [_from_file(homework, f, clean(f.relative_to(path).as_posix(), 200)) for f in files]


def _from_file(homework: ClassSet, file: Path, source: str) -> Submission | Notice:
    try:
        is_small = file.is_file() and file.stat().st_size <= _LARGEST_FILE
        saved = json.loads(decoded(file.read_bytes(), source) if is_small else "")
        set_name, number, student = saved["set"], saved["sheet"], saved["student"]
        answers = {label: str(typed) for label, typed in saved["answers"].items()}
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        detail = _NOT_ANSWERS.get(file.suffix.lower(), "it is not a whole file of saved answers")
        return Notice("damaged", source, detail)
    whose = clean(student, 100)
    if set_name != homework.name:
        return Notice("wrong set", source, f"it is by {whose}, for set {clean(set_name)}")
    is_a_sheet = type(number) is int and 0 < number <= len(homework.students)
    if not is_a_sheet or student != str(homework.students[number - 1]):
        return Notice("damaged", source, f"it names {whose}, whose sheet is not {clean(number)}")
    if not set(answers) <= set(homework.sheets[number - 1].blanks):
        return Notice("damaged", source, f"it names {whose}, but has another sheet's blanks")
    if not any(map(str.strip, answers.values())):
        return Notice("damaged", source, f"it is by {whose}, and was saved with no answers")
    return Submission(source, number, _with_points(answers, has_decimal_commas(answers.values())))


def _from_spreadsheet(homework: ClassSet, path: Path) -> Iterator[Submission | Notice]:
    def is_about_the_sheet(heading: str) -> bool:
        return is_about_a_student(heading) or heading_key(heading) in ("set", "sheet")

    header, rows = read_table(path, _MOST_ROWS, is_about_the_sheet, '"name", "id" or "sheet"')
    others = {i: heading for i, heading in enumerate(header) if not is_about_the_sheet(heading)}
    # Excel saves ∂ as ?, unless it is asked for UTF-8.
    labels = {i: heading.replace("?", "d") for i, heading in others.items()}
    labels = {i: x for i, x in labels.items() if any(s.labels.find(x) for s in homework.sheets)}
    if not labels:
        raise ValueError(f"no column of {path} is headed with a blank, as in teacher/answers.csv")
    for i in sorted(others.keys() - labels.keys()):
        yield Notice("unmatched", f"column {clean(header[i])!r}", "it is a blank on no sheet")
    has_commas = has_decimal_commas(row[i] for row in rows.values() for i in labels)
    directory = _directory(homework)
    known = {field for field, _ in directory}  # a form can add emails that the roster never had
    for line, row in rows.items():
        source, student = f"line {line}", student_in(header, row)
        cells = dict(zip(map(heading_key, header), row, strict=True))
        typed = [(label, row[i]) for i, label in labels.items() if row[i] not in ("", NOT_ASKED)]
        set_name = cells.get("set", "").upper().removeprefix("SET").strip()
        clues = [clue for clue in _clues(student, cells.get("sheet", "")) if clue[0] in known]
        numbers = set.intersection(*(directory[clue] for clue in clues)) if clues else set()
        whose = clean(student, 100) or "the row"
        if not typed:
            continue
        if set_name not in ("", homework.name):
            yield Notice("wrong set", source, f"it is by {whose}, for set {clean(set_name)}")
        elif len(numbers) > 1:
            detail = f"{whose} fits {len(numbers)} students: add an id or a sheet"
            yield Notice("unmatched", source, detail)
        elif not numbers:
            near = (f". Its {c[0]} is on sheet {min(directory[c])}" for c in clues if directory[c])
            yield Notice("unmatched", source, f"{whose} fits no student{''.join(near)}")
        else:
            yield from _on_sheet(homework, numbers.pop(), source, typed, has_commas)


def _on_sheet(
    homework: ClassSet, number: int, source: str, typed: list[tuple[str, str]], has_commas: bool
) -> Iterator[Submission | Notice]:
    """A row's answers. Sheets differ, so some columns can be for other students alone."""
    find = homework.sheets[number - 1].labels.find
    blanks = [blank for label, _ in typed if (blank := find(label))]
    if len(set(blanks)) < len(blanks):
        yield Notice("damaged", source, "two of its columns answer the same blank")
        return
    if stray := [label for label, _ in typed if not find(label)]:
        yield Notice("unmatched", source, f"sheet {number} has no blank {', '.join(stray)}")
    for label, text in typed:
        for pattern, doubt in _UNCLEAR.items():
            if re.fullmatch(pattern, text):
                yield Notice("unclear", source, f"{text} for {label} {doubt}")
    answers = {label: text for label, text in typed if label not in stray}
    yield Submission(source, number, _with_points(answers, has_commas))


def _clues(student: Student, sheet: str) -> list[tuple[str, str]]:
    """What a row says of its student, in a form that typing and Excel leave unchanged."""
    name = "" if "?" in student.name else student.name  # Excel has lost some of its letters
    clues = {
        "name": " ".join(sorted(map(heading_key, name.replace(",", " ").split()))),
        "id": student.id.casefold().removesuffix(".0").lstrip("0"),
        "email": student.email.casefold(),
        "sheet": sheet.removesuffix(".0").lstrip("0"),
    }
    return [(field, text) for field, text in clues.items() if text]


def _directory(homework: ClassSet) -> defaultdict[tuple[str, str], set[int]]:
    """The sheets that each clue fits."""
    directory = defaultdict[tuple[str, str], set[int]](set)
    for number, student in enumerate(homework.students, 1):
        for clue in _clues(student, str(number)):
            directory[clue].add(number)
    return directory


def _with_points(answers: dict[str, str], has_commas: bool) -> dict[str, str]:
    return {k: typed.replace(",", ".") if has_commas else typed for k, typed in answers.items()}
