"""Checks every engine in a folder, for a table of marks."""

from __future__ import annotations

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from autograd_core.files import FilePath

from ...formats.spreadsheet import as_csv
from ..folders import is_ours, write_over_our_own
from .process import SECONDS, check_file
from .report import FULL_SCORE, Finding, Report

_SUFFIXES = (".py", ".ipynb")
_HIDDEN = re.compile(r"(^|/)(\.|__)")  # such as .git and __pycache__


def check_folder(
    folder: FilePath, table: FilePath, name: str = "", seconds: float = SECONDS
) -> dict[str, Report]:
    """A report for each file in `folder` and below it, and a row for each in the CSV `table`."""
    root, table = Path(folder).expanduser(), Path(table).expanduser()
    if table.suffix.lower() != ".csv":
        raise ValueError(f"the table of marks is a .csv file, not {table}")
    ledger = table.with_name(f".{table.name}.written")
    if table.exists() and not is_ours(table, ledger, "engines"):
        raise FileExistsError(
            f"{table} has been edited, or was not written by `check`, so it is left as it is. "
            "`check` cannot add to a gradebook: give -o a new name, and copy the scores from there"
        )
    inside = {path.relative_to(root).as_posix(): path for path in sorted(root.rglob("*"))}
    files = {
        file: path
        for file, path in (inside or {root.name: root}).items()  # It may be one file.
        if path.is_file() and path.resolve() != table.resolve() and not _HIDDEN.search(file)
    }
    if not any(path.suffix.lower() in _SUFFIXES for path in files.values()):
        raise ValueError(f"{folder} holds no .py or .ipynb file")

    def check(path: Path) -> Report:
        if path.suffix.lower() in _SUFFIXES:
            return check_file(path, name, seconds)
        return Report([Finding("nothing to check", "This is not a .py or .ipynb file.")])

    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        reports = dict(zip(files, pool.map(check, files.values()), strict=True))
    header = ["file", "ok", "score", "out of", "faults", "missing", "remarks", "feedback"]
    content = as_csv([header, *map(_row, reports, reports.values())])
    write_over_our_own({table: content}, ledger, "engines")
    return reports


def _row(file: str, report: Report) -> list[object]:
    faults = [finding.kind for finding in report.findings]
    notes = (
        "; ".join(faults),
        "; ".join(dict.fromkeys(report.missing + report.unfinished)),
        " ".join(report.remarks),
    )
    return [file, "yes" if report.ok else "no", report.score, FULL_SCORE, *notes, str(report)]
