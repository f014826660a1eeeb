"""Runs a student's script or notebook, and finds the engine in it."""

from __future__ import annotations
import __future__

import ast
import inspect
import json
import linecache
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from ...formats.spreadsheet import decoded
from ...graph.foreign import has_part
from .report import Finding, Report
from .trials import LIBRARIES, described

# A notebook's %matplotlib and !pip, and the fences of pasted Markdown.
_NOT_PYTHON = re.compile(r"(?m)^(?:([ \t]*)(?:%%?[a-z_]+(?=\s|$)|!\w)|```)[^\r\n]*")

Code = tuple[str, ast.stmt]  # a statement, after the name of its cell


class Statement(NamedTuple):
    """A top-level statement of the file."""

    cell: str
    line: int
    is_import: bool


def load(
    file: Path, name: str, announce: Callable[[Statement], None]
) -> tuple[type | None, Report]:
    """The engine, if there is one, and what there is to say about the file."""
    module = ModuleType("student_engine")
    module.__file__, sys.modules[module.__name__] = str(file), module
    module.__package__ = file.parent.name  # it may be part of a package
    # Its folder comes last, so that a classmate's numpy.py beside it cannot hide the library.
    sys.path, sys.argv = [*sys.path, *map(str, file.parents[:2])], [str(file)]
    try:
        statements, errors = _parsed(_cells(file))
    except (ValueError, LookupError, TypeError) as error:
        return None, Report([Finding("nothing to check", f"The file cannot be read: {error}")])
    classes = _run(statements, module, announce, errors)
    if not any(has_part(kind, "backward") for kind in classes.values()):
        classes |= _run(_under_main_guard(statements), module, announce, errors)
    vars(module).update(classes)  # an import may have taken a name that their methods use
    unique = {kind: key for key, kind in reversed(classes.items())}  # V = Value is no second engine
    engines = [key for kind, key in unique.items() if has_part(kind, "backward")]
    engines = [key for key in engines if hasattr(classes[key], "__add__")] or engines
    name = name or (engines[0] if len(engines) == 1 else "Value")
    if name in classes and not _library_behind(classes[name]):
        first = [error.replace("\n", "; ") for error in errors[:1]]
        remarks = [f"The class was checked, though the file has an error: {e}" for e in first]
        return classes[name], Report(remarks=remarks)
    if engines and name not in classes:
        others = ", ".join(sorted(engines))
        cause = f"The file writes no class {name}, but it has {others}: choose one with --class."
    elif inspect.isclass(kind := vars(module).get(name)):
        home = _library_behind(kind) or kind.__module__
        cause = f"{name} comes from {home}. Only an engine that is written in this file is checked."
    elif errors:
        return None, Report(
            [Finding("crash", "The file's top-level code cannot be run.", errors[0])]
        )
    else:
        cause = f"The file has no class {name}, nor any with backward(), outside its functions."
    return None, Report([Finding("nothing to check", cause)])


def _library_behind(kind: type) -> str:
    """The module of an installed engine that it inherits from, if there is one."""
    for base in kind.__mro__:
        file = getattr(sys.modules.get(base.__module__), "__file__", None) or ""
        is_installed = file.startswith(LIBRARIES) or base.__module__.startswith("autograd_core")
        if is_installed and has_part(base, "backward"):
            return base.__module__
    return ""


def _cells(file: Path) -> dict[str, str]:
    text = decoded(file.read_bytes(), file.name)
    if file.suffix.lower() != ".ipynb":
        return {file.name: text}
    cells = enumerate(json.loads(text)["cells"], 1)
    return {
        f"{file.name}, cell {number}": "".join(cell["source"])
        for number, cell in cells
        if cell["cell_type"] == "code"
    }


def _parsed(cells: dict[str, str]) -> tuple[list[Code], list[str]]:
    """The top-level statements, and the errors of the cells that are not Python."""
    statements, errors = list[Code](), []
    for cell, source in cells.items():
        linecache.cache[cell] = (len(source), None, source.splitlines(keepends=True), cell)
        try:
            tree = ast.parse(_NOT_PYTHON.sub(r"\1None", source), cell)
            statements += [(cell, statement) for statement in tree.body]
        except SyntaxError as error:  # which names its own line
            errors.append(described(error.with_traceback(None)))
    return statements, errors


def _under_main_guard(statements: list[Code]) -> list[Code]:
    return [
        (cell, inner)
        for cell, statement in statements
        if isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test)
        for inner in statement.body
    ]


def _run(
    statements: list[Code],
    module: ModuleType,
    announce: Callable[[Statement], None],
    errors: list[str],
) -> dict[str, type]:
    """Run each statement by itself, so that an error skips only that one, and joins `errors`.

    Return the last class that the file itself has written under each name.
    """
    classes = {}
    flags = __future__.annotations.compiler_flag  # as in Python 3.14, so Value may name itself
    for cell, statement in statements:
        imports = [n for n in ast.walk(statement) if isinstance(n, ast.Import | ast.ImportFrom)]
        try:
            announce(Statement(cell, statement.lineno, bool(imports)))
            exec(compile(ast.Module([statement], []), cell, "exec", flags), vars(module))
        except (Exception, SystemExit) as error:
            errors.append(described(error))
        for name, thing in vars(module).items():
            if inspect.isclass(thing) and thing.__module__ == module.__name__:
                classes[name] = thing
    return classes
