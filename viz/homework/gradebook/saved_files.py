"""Reads the files that students saved, and finds whose each is from what is inside it."""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any
from zipfile import BadZipFile, ZipFile, is_zipfile

from ...formats.spreadsheet import decoded, has_decimal_commas
from ...text.notation import clean
from ..class_set import ClassSet
from .submissions import Notice, Submission, answers_on

Opener = Callable[[], IO[Any]]

_LARGEST_FILE = 200_000
_DEEPEST_ARCHIVE = 2  # a student's own, inside the course site's
_LITTER = re.compile(
    r"(^|/)\.\w"  # hidden files, and the .git of a repository
    r"|(^|/)(Thumbs\.db|desktop\.ini|README\.md)$"
    r"|_attempt_\d{4}(-\d\d){5}\.txt$"  # Blackboard's receipt for each attempt
)
# The first three are zipfile's: for damage, and for a password or a method that it lacks.
_CANNOT_READ = (BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError)
_NOT_ANSWERS = {
    ".html": "it is a page, and not the file that its Save answers button makes",
    ".zip": "this archive cannot be opened: unpack it, or download it again",
    ".csv": "it is a spreadsheet: name it in the command, beside the folder",
}


def read_saved_files(homework: ClassSet, path: Path) -> Iterator[Submission | Notice]:
    """`path` is one file, a .zip or a folder."""
    folder, files = path.parent, {path.name: path}
    if path.is_dir():
        folder = path
        files = {f.relative_to(path).as_posix(): f for f in sorted(path.rglob("*")) if f.is_file()}
    elif path.suffix.lower() == ".zip" and not is_zipfile(path):
        raise ValueError(f"{path} is not a whole archive: download it again")
    for name, file in files.items():
        yield from _read(homework, folder, name, partial(file.open, "rb"), depth=0)


def _read(
    homework: ClassSet, folder: Path, name: str, open_file: Opener, depth: int
) -> Iterator[Submission | Notice]:
    """An archive is read where it lies, so no name in it can steer a path."""
    source, suffix = clean((folder / name).as_posix(), 300), PurePath(name).suffix.lower()
    try:
        with open_file() as file:
            if suffix != ".zip" or depth == _DEEPEST_ARCHIVE:
                yield _submission(homework, source, file.read(_LARGEST_FILE))
                return
            archive = ZipFile(file)
            for member in archive.infolist():
                if not member.is_dir():
                    inner, opener = f"{name}/{member.filename}", partial(archive.open, member)
                    yield from _read(homework, folder, inner, opener, depth + 1)
    except (*_CANNOT_READ, KeyError, TypeError, AttributeError):
        if not _LITTER.search(name):
            detail = _NOT_ANSWERS.get(suffix, "it is not a whole file of saved answers")
            yield Notice("damaged", source, detail)


def _submission(homework: ClassSet, source: str, content: bytes) -> Submission | Notice:
    saved = json.loads(decoded(content, source))
    set_name, number, student = saved["set"], saved["sheet"], saved["student"]
    typed = {label: str(text) for label, text in saved["answers"].items()}
    whose = clean(student, 100)
    if set_name != homework.name:
        return Notice("wrong set", source, f"it is by {whose}, for set {clean(set_name)}")
    is_a_sheet = type(number) is int and 0 < number <= len(homework.students)
    if not is_a_sheet or student != str(homework.students[number - 1]):
        return Notice("damaged", source, f"it names {whose}, whose sheet is not {clean(number)}")
    has_commas = has_decimal_commas(typed.values())
    answers = answers_on(homework.sheets[number - 1], [*typed.items()], has_commas)
    if answers is None:
        return Notice("damaged", source, f"it names {whose}, but has another sheet's blanks")
    if not answers:
        return Notice("damaged", source, f"it is by {whose}, and was saved with no answers")
    return Submission(source, number, answers, saved=str(saved.get("saved", "")))
