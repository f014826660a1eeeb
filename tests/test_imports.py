"""Imports run one way, and a package uses only the public names of another."""

import ast
import os
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Each may import from those before it. A package's loose files go by the package's own name.
ORDER = """
    autograd_core.support autograd_core autograd_core.extending autograd_core.analysis
    autograd_core.formulas
    nn.data nn.support nn nn.storage nn.backends nn.training
    viz viz.text viz.algebra viz.canvas viz.formats viz.documents viz.graph viz.marking
    viz.narration viz.circuit viz.network viz.derivation viz.training viz.homework viz.laboratory
    demos demos.lessons
""".split()  # noqa: SIM905
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_bytes())
    for package in ("autograd_core", "nn", "viz", "demos")
    for path in sorted((ROOT / package).rglob("*.py"))
}


def statements(tree, for_types):
    for node in ast.iter_child_nodes(tree):
        if for_types or not (isinstance(node, ast.If) and "TYPE_CHECKING" in ast.dump(node.test)):
            yield node
            yield from statements(node, for_types)


def imports(file, for_types=True):
    """(module, name) for each import, those inside functions too."""
    for node in statements(FILES[file], for_types):
        if isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), file.rpartition(".")[0])
            for alias in node.names:
                whole = f"{module}.{alias.name}"
                yield (whole, "") if whole in FILES else (module, alias.name)


def package_of(module):
    return module.partition(".")[0]


def rank(module):
    return ORDER.index(max((f for f in ORDER if f"{module}.".startswith(f"{f}.")), key=len))


@pytest.mark.parametrize("file", [f for f in FILES if f.partition(".")[2] != "__init__"])
def test_a_file_imports_only_public_names_from_below(file):
    for module, name in imports(file):
        if (package := package_of(module)) not in ORDER:
            continue
        assert rank(module) <= rank(file), module
        if package != package_of(file):
            public = module.split(".")[1] if "." in module else name
            assert not public or public in import_module(package).__all__, (module, name)
        assert not name.startswith("_")


@pytest.mark.parametrize("package", ["nn", "viz", "demos"])
def test_no_package_reads_a_private_field_of_another(package):
    def names(file):
        for node in ast.walk(FILES[file]):
            yield getattr(node, "name", None)
            if isinstance(getattr(node, "ctx", None), ast.Store):
                yield getattr(node, "attr", None) or getattr(node, "id", None)

    files = [file for file in FILES if package_of(file) == package]
    own = {name for file in files for name in names(file)}
    used = {n.attr for f in files for n in ast.walk(FILES[f]) if isinstance(n, ast.Attribute)}
    ours = {name for f in FILES if package_of(f) != package for name in names(f)}
    assert not {name for name in used & ours - own if name[0] == "_" and name[1] != "_"}


def test_no_files_import_each_other_in_a_circle():
    needs = {file: {m for m, _ in imports(file, for_types=False) if m in FILES} for file in FILES}
    assert len(list(TopologicalSorter(needs).static_order())) == len(FILES)


def test_the_engine_needs_only_the_standard_library():
    files = [file for file in FILES if package_of(file) == "autograd_core"]
    used = {package_of(module) for file in files for module, _ in imports(file)}
    assert used - {"autograd_core"} <= sys.stdlib_module_names


@pytest.mark.parametrize(
    "use", ["m.predict([[0, 1]])", "m.classify([[0, 1]])", "[getattr(nn, n) for n in nn.__all__]"]
)
def test_what_loads_on_first_use_needs_no_other_import(use):
    code = (
        f"import sys, nn; m = nn.MLP(2, [2]); print('nn.training' in sys.modules, len({use}) > 0)"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT)
    assert (run.stdout, run.stderr) == ("False True\n", "")


@pytest.mark.parametrize(
    ("own", "script", "kind"),
    [
        ("nn", "from viz import plot_loss", "ImportError"),
        ("autograd_core", "import nn", "ImportError"),
        ("viz", "import autograd_core; from viz import draw", "UserWarning"),
    ],
)
def test_a_students_own_file_that_hides_ours_is_named(own, script, kind, tmp_path):
    (tmp_path / f"{own}.py").write_text("class MLP: ...")
    (tmp_path / "script.py").write_text(script)
    run = subprocess.run(
        [sys.executable, tmp_path / "script.py"],
        capture_output=True, text=True, env=os.environ | {"PYTHONPATH": str(ROOT)},
    )  # fmt: skip
    assert f"{kind}: your own {tmp_path / own}.py hides gradwalk's" in run.stderr
