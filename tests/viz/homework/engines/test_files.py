import csv
import json
import sys
from pathlib import Path
from textwrap import dedent, indent

import pytest

from demos.cli import main
from tests.viz.homework.engines import mutants
from viz import check_engine
from viz.homework.engines.loading import load

SOURCE = mutants.source_of("closures")
WRONG = SOURCE.replace("(n - 1)", "n")
TANH = dedent(SOURCE[SOURCE.index("    def tanh") : SOURCE.index("    def exp")])
NO_ACTIVATION = mutants.without(SOURCE, ["tanh", "relu"]) + "\n"
# A child process takes less time over an engine with one op.
SMALL = SOURCE[: SOURCE.index("    def __add__")] + "".join(
    SOURCE[SOURCE.index(f"    def {start}") : SOURCE.index(f"    def {end}") if end else None]
    for start, end in [("exp", "relu"), ("backward", "")]
)


@pytest.fixture
def hand_in(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text, encoding="utf-8"):
        (path := tmp_path / "class" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding)
        return str(path)

    return write


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        (SMALL.replace("out.data *", "self.data *") + "print(input())", 1, "Wrote fault.svg"),
        (SMALL.replace("seen.add(node)", "while True: pass"), 1, "Endless loop"),
        (f"import time; time.sleep(0.3)\n{SMALL}while True: Value(1.0)", 0, "Right: a.exp()"),
        (SMALL.replace("math.exp(self.data)", "__import__('os')._exit(3)"), 1, "y = a.exp()"),
    ],
    ids=range(4),
)
def test_the_command(text, code, words, hand_in, capsys):
    seconds = "0.1" if "while True" in text else "20"
    assert main(["check", hand_in("nn.py", text), "--seconds", seconds]) == code
    assert words in capsys.readouterr().out


def test_a_folder_gives_a_table_with_every_file(hand_in):
    hand_in("=zoë.py", SMALL)
    hand_in("bo/engine.py", SMALL.replace("= exp_rule", "= exp_rule()"))
    hand_in("cy.txt", "")
    assert main(["check", "class", "-o", "marks.csv", "--seconds", "20"]) == 1
    with open("marks.csv", encoding="utf-8-sig", newline="") as file:
        rows = [(row["file"], row["ok"], row["faults"]) for row in csv.DictReader(file)]
    assert rows == [
        ("'=zoë.py", "yes", ""),
        ("bo/engine.py", "no", "rule called, not stored"),
        ("cy.txt", "no", "nothing to check"),
    ]


def test_a_table_is_replaced_only_if_nobody_has_edited_it(hand_in, capsys):
    hand_in("al.py", "")
    command, table = ["check", "class", "-o", "marks.csv"], Path("marks.csv")
    main(command)
    hand_in("bo.txt", "")
    main(command)
    assert b"bo.txt" in table.read_bytes()
    table.write_bytes(edited := table.read_bytes().replace(b",0,", b",5,"))
    assert main(command) == 1 and "edited" in capsys.readouterr().err
    assert table.read_bytes() == edited


def test_one_file_gets_a_table_too_but_never_in_place_of_a_gradebook(hand_in, capsys):
    file, export = hand_in("al.py", ""), "Student,ID\nAl,1"
    Path("canvas.csv").write_text(export)
    for source in (file, "class"):
        assert main(["check", source, "-o", "canvas.csv"]) == 1
        assert "cannot add to a gradebook" in capsys.readouterr().err
    main(["check", file, "-o", "marks.csv"])
    assert b"al.py,no,0" in Path("marks.csv").read_bytes()
    assert Path("canvas.csv").read_text() == export


@pytest.fixture
def check_here(hand_in, monkeypatch, few_graphs):
    """As `check_file`, but without the time that a child process takes to start."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "argv", sys.argv)
    monkeypatch.setitem(sys.modules, "student_engine", None)

    def check(text, name="engine.py", encoding="utf-8"):
        kind, about_the_file = load(Path(hand_in(name, text, encoding)), "", lambda step: None)
        report = check_engine(kind) if kind else about_the_file
        report.remarks = about_the_file.remarks
        return report

    return check


@pytest.mark.parametrize(
    ("text", "score", "words"),
    [
        ("def f(:", 0, "SyntaxError"),
        (SOURCE.replace("Value", "Node") + "N = Node", 12, "No fault"),
        ("", 0, "no class Value"),
        (WRONG + "from micrograd.engine import Value", 10, "a ** 3"),
        ("from micrograd.engine import Value", 0, "comes from micrograd"),
        ("from autograd_core import Value", 0, "comes from autograd_core"),
        ("from micrograd.engine import Value\nclass Value(Value): pass", 0, "from micrograd"),
        ("import autograd_core\nclass Mine(autograd_core.Value): pass", 0, "from autograd_core"),
        ('if __name__ == "__main__":\n' + indent(SOURCE + "1 / 0", "  "), 12, "ZeroDivision"),
        (SOURCE + 'if __name__ == "__main__":\n' + indent(WRONG, "  "), 12, "No fault"),
        (NO_ACTIVATION + TANH, 12, "Missing, as not written yet: a.relu(), a.log()."),
        (SOURCE + TANH.replace("**2", ""), 11, "y = tanh(a)"),
        (SOURCE + "def sub(a, b): return b - a", 11, "y = sub(a, b)"),
        (SOURCE + "Value.__gt__ = lambda a, x: a.data > x\ndef relu(x): return max(0, x)\n"
         "def sigmoid(x): return 1 / (1 + math.exp(-x))\ndef log(text): print(text)", 12, ""),
    ],
    ids=range(14),
)  # fmt: skip
def test_all_that_the_student_wrote_is_checked_and_nothing_else(text, score, words, check_here):
    report = check_here(text)
    assert report.score == score and words in str(report), report


def test_a_notebook_is_checked_by_its_last_class_whatever_other_cells_do(check_here):
    sources = [WRONG, "%pip install x\nwhat is this?", SOURCE]
    cells = [{"cell_type": "code", "source": text.splitlines(True)} for text in sources]
    cells.append({"cell_type": "markdown", "source": "Value = None"})
    report = check_here(json.dumps({"cells": cells}), "hw.ipynb")
    assert report.score == 12 and "cell 2" in report.remarks[-1]
    assert "cannot be read" in str(check_here("{}", "hw.ipynb"))


def test_another_students_file_hides_no_library(hand_in, check_here, monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    hand_in("colorsys.py", "")
    assert (
        check_here(SMALL.replace("import math", "import colorsys as c, math; c.ONE_THIRD")).remarks
        == []
    )


def test_a_notebooks_export_in_a_package_is_checked(hand_in, check_here):
    hand_in("students_package/helper.py", "ONE = 1.0")
    head = "%%time\nif 1:\n    !pip list\nraise SystemExit\nimport no_such_library\n"
    text = head + "from .helper import ONE\n" + SOURCE.replace("grad = 1.0", "grad = ONE")
    assert check_here(text, "students_package/engine.py", "utf-16").score == 12
