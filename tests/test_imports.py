import ast
import sys
from pathlib import Path

import pytest

PACKAGES = ["autograd_core", "nn", "viz", "demos"]


def imports(package):
    for path in (Path(__file__).parents[1] / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.split(".")[0]


@pytest.mark.parametrize("level", range(3))
def test_imports_run_one_way(level):
    assert set(imports(PACKAGES[level])).isdisjoint(PACKAGES[level + 1 :])


def test_the_engine_needs_only_the_standard_library():
    assert set(imports("autograd_core")) <= sys.stdlib_module_names
