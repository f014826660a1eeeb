"""The `gradwalk check` command."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any


def add_command(commands: Any) -> None:
    check = commands.add_parser("check", help="check a student's own engine, or a folder of them")
    check.set_defaults(run=_check)
    check.add_argument("path", metavar="FILE_OR_FOLDER", help="it is run, and this is no sandbox")
    check.add_argument("--class", dest="name", default="", help="if the file has several")
    check.add_argument(
        "--seconds", type=float, default=2, help="processor time for one statement (default 2)"
    )
    check.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="the picture of a fault (default fault.svg), or a .csv of marks (engine-marks.csv)",
    )


def _check(options: argparse.Namespace) -> int:
    import viz

    if Path(options.path).is_dir() or str(options.output).lower().endswith(".csv"):
        table = options.output or "engine-marks.csv"
        reports = viz.check_folder(options.path, table, options.name, options.seconds)
        for file, report in reports.items():
            faults = "; ".join(finding.kind for finding in report.findings)
            print(f"{file:<30} {report.score:>2}  {faults or 'no fault'}")
        print(f"Wrote {table}")
        return 0 if all(reports.values()) else 1
    report = viz.check_file(options.path, options.name, options.seconds)
    print(report)
    if report.picture:
        print(f"\nWrote {report.save(options.output or 'fault.svg')}")
    return 0 if report.ok else 1
