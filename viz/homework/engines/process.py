"""Checks a file in a child process with a time limit, so that a loop or a crash is a finding.

This is no sandbox: the file can do whatever its user can.
"""

from __future__ import annotations
import __future__

import ast
import inspect
import json
import os
import re
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

from ...formats.spreadsheet import decoded
from .causes import CAUSES
from .examination import check_engine
from .report import Finding, Report
from .trials import Numbers, described

SECONDS = 5.0
_START = f"import sys; sys.path[:0] = sys.argv[1:2]; import {__name__} as p; p.serve(*sys.argv[2:])"
# A notebook's %matplotlib and !pip, and the fences of pasted Markdown.
_NOT_PYTHON = re.compile(r"(?m)^(?:([ \t]*)(?:%%?[a-z_]+(?=\s|$)|!\w)|```)[^\r\n]*")


def check_file(path: str | os.PathLike[str], name: str = "", seconds: float = SECONDS) -> Report:
    """Check the engine in a Python file. `name` is that of its class, if there are several."""
    file = Path(path).expanduser().resolve(strict=True)
    if not seconds > 0:
        raise ValueError(f"the time limit must be above 0, not {seconds}")
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        log = Path(scratch, "log")
        log.touch()
        quiet = subprocess.DEVNULL
        arguments = [str(Path(__file__).parents[3]), str(file), name, str(log)]
        try:
            code = subprocess.run(
                [sys.executable, "-B", "-c", _START, *arguments],
                stdin=quiet, stdout=quiet, stderr=quiet, cwd=scratch, timeout=seconds, check=False,
                env=os.environ | {"MPLBACKEND": "agg"},
            ).returncode  # fmt: skip
            kind, error = "crash", f"Python itself stopped, with exit code {code}"
        except subprocess.TimeoutExpired:
            kind, error = "endless loop", f"Stopped after {seconds:g} s"
        last = json.loads(["{}", *log.read_text("utf-8").split("\n")[:-1]][-1])
    if "findings" in last:
        return Report(**last | {"findings": [Finding(**found) for found in last["findings"]]})
    where = "This expression" if last else "The file's own top-level code"
    cause = CAUSES[kind].format(op=where.lower() if kind == "crash" else where)
    if len(last.get("expression", "")) > 200:
        last, error = {}, f"{error}, on a long chain of sums"
    return Report([Finding(kind, cause, error=error, **last)])


def serve(file: str, name: str, log: str) -> None:
    """The child's side. Each line of the log is the expression under way, or at last the report."""
    with open(log, "a", encoding="utf-8", buffering=1) as lines:

        def announce(expression: str, point: Numbers) -> None:
            print(json.dumps({"expression": expression, "point": point}), file=lines)

        kind, about_the_file = _engine_in(Path(file), name)
        report = check_engine(kind, announce) if kind else Report(about_the_file.findings)
        report.remarks += about_the_file.remarks
        print(json.dumps(asdict(report)), file=lines)
    os._exit(0)  # whatever threads the file has started


def _run_as_cells(file: Path, names: dict[str, Any]) -> str:
    """As in the notebook that it came from, an error skips one statement. Returns the first."""
    errors, flags = [], 0
    try:
        source = _NOT_PYTHON.sub(r"\1None", decoded(file.read_bytes(), file.name))
        for statement in ast.parse(source, file.name).body:
            code = compile(ast.Module([statement], []), file.name, "exec", flags, dont_inherit=True)
            flags |= code.co_flags & __future__.annotations.compiler_flag
            try:
                exec(code, names)
            except (Exception, SystemExit) as error:
                errors.append(described(error))
    except Exception as error:  # a SyntaxError names its own line
        errors.append(described(error.with_traceback(None)))
    return errors[0] if errors else ""


def _engine_in(file: Path, name: str) -> tuple[type | None, Report]:
    module = ModuleType("student_engine")
    module.__file__, sys.modules[module.__name__] = str(file), module
    module.__package__ = file.parent.name  # it may be part of a package
    sys.path[:0], sys.argv = [str(file.parent)], [str(file)]
    sys.path.append(str(file.parents[1]) if file.parents[1:] else "")
    failure = _run_as_cells(file, vars(module))
    classes = {key: thing for key, thing in vars(module).items() if inspect.isclass(thing)}
    unique = {kind: key for key, kind in reversed(classes.items())}  # V = Value is no second engine
    engines = [key for kind, key in unique.items() if hasattr(kind, "backward")]
    engines = [key for key in engines if hasattr(classes[key], "__add__")] or engines
    engines = [key for key in engines if classes[key].__module__ == module.__name__] or engines
    name = name or (engines[0] if len(engines) == 1 else "Value")
    if name in classes:
        remark = f"The class was checked, though the file has an error: {failure}."
        remarks = [remark] if failure else []
        if (home := classes[name].__module__) != module.__name__:
            remarks.append(f"{name} is not written in this file, but imported from {home}.")
        return classes[name], Report(remarks=remarks)
    if failure:
        return None, Report([Finding("crash", "The file cannot be run.", error=failure)])
    others = f"but it has {', '.join(sorted(engines))}: choose one with --class"
    cause = f"The file has no class {name}, {others if engines else 'nor any with backward()'}."
    return None, Report([Finding("nothing to check", cause)])
