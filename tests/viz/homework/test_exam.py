"""An exam question: z = 2·3 − 1 = 5 and L = (z − 12)² = 49, so ∂L/∂b = −14 and ∂L/∂w = −42."""

import csv
import re
from pathlib import Path

import pytest
from pypdf import PdfReader

from autograd_core import Value, parse
from demos.cli import main
from viz import worksheet
from viz.homework.class_set import ClassSet

MODEL = "z = w*x + b; L = (z - y)^2"
w, b = Value(2), Value(-1)
L = parse(MODEL, {"w": w, "x": 3, "b": b, "y": 12})


def test_the_sheet_states_the_model_and_its_key_is_the_same_page_filled_in(tmp_path):
    sheet = worksheet(L, ask={w: 3, b: 2}, prompt="Show <b>all</b> your working.\nUse no notes.")
    lines = [" ".join(line.split()) for line in str(sheet).splitlines()]
    assert {"z = w · x + b", "L = (z - y)²", "w = 2, x = 3, b = -1, y = 12"} < {*lines}
    assert [line for line in lines if "∂" in line] == ["∂L/∂w 3 ________", "∂L/∂b 2 ________"]
    key = [" ".join(line.split()) for line in str(sheet.key).splitlines()]
    assert key[2 : len(lines)] == [*lines[2:-2], "∂L/∂w 3 -42", "∂L/∂b 2 -14"]
    page = sheet.save(tmp_path / "q.html").read_text("utf-8")
    assert re.findall('<input name="(.*?)"', page) == ["∂L/∂w", "∂L/∂b"] and "&lt;b&gt;all" in page
    [printed] = PdfReader(sheet.save(tmp_path / "q.pdf")).pages
    assert "Use no notes." in printed.extract_text() and "42" not in printed.extract_text()


def test_a_part_with_no_name_gets_one_if_it_is_asked_for_or_used_twice():
    assert "v₁ = w · x\n" in str(worksheet(L, ask=["dz/dv1"]))
    doubled = x = Value(1, "x")
    for _ in range(40):
        doubled = doubled + doubled
    assert len(str(worksheet(doubled, ask=x))) < 2000


@pytest.mark.parametrize(
    ("answers", "points"),
    [
        ({"value z": 5, "w": -42, "b": -14, "new w": 6.2}, 6.5),
        ({"value z": 7, "w": -30, "b": -10, "new w": 5}, 5.5),  # The sign of b is lost in z.
        ({"value z": 5, "w": 42, "b": 14, "new w": -2.2}, 4.5),  # One wrong sign reaches both.
        ({"value z": 5, "w": -21, "b": -7, "new w": 4.1}, 4.5),  # So does the square's lost 2.
        ({"value z": 5, "w": -20, "b": -7}, 1),
        ({"value z": 5, "w": -42}, 4),
        ({"value z": 5, "z": 4, "w": 12}, 1),  # A blank that is not asked carries nothing.
        ({"w": 3, "b": 1, "new w": 2}, 0),  # These are copied from the sheet.
        ({"value z": 0, "w": 0, "b": 0, "new w": 2}, 0),
    ],
)
def test_an_error_is_carried_through_the_blanks_that_were_asked(answers, points):
    feedback = worksheet(L, lr=0.1, ask={"value z": 1, w: 3, b: 2, "new w": 0.5}).check(answers)
    assert (feedback.points, feedback.out_of) == (points, 6.5)


def test_a_hint_names_only_what_is_on_the_sheet():
    feedback = worksheet(L, ask=["value z", w, b]).check({"value z": 9, w: 77, b: 2})
    assert len(feedback.errors) == 3 and not re.search("v[₁₂]", feedback.text())


def test_a_list_gives_each_blank_a_point():
    sheet = worksheet(L, ask=[b, "dL/dw"])
    assert sheet.points == {"∂L/∂b": 1, "∂L/∂w": 1} and sheet.blanks == ["∂L/∂b", "∂L/∂w"]
    assert sheet.check({w: -42}).missing == ["∂L/∂b"] and sheet.check({w: -42, b: -14}).complete


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        ([], "needs a blank"),
        ([Value(1)], "does not depend on it"),
        (["value x"], "the blanks are ∂L/∂w, "),
        (["new w"], "needs a learning rate"),
        ([w, "w"], "∂L/∂w is asked twice"),
        ({w: 0}, "points for ∂L/∂w"),
        ({w: "three"}, "points for ∂L/∂w"),
    ],
)
def test_a_blank_that_cannot_be_asked_is_named(ask, message):
    with pytest.raises((ValueError, TypeError), match=message):
        worksheet(L, ask=ask)


@pytest.mark.parametrize("words", [["[1, 2]*x"], ["sum(x^2)", "x=[1, 2]"]])
def test_an_array_is_refused(words, capsys):
    assert main(["exercise", "--formula", *words]) == 1 and "an array" in capsys.readouterr().err


def test_a_class_sits_it_from_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("class.csv").write_text("name\nAda\nBob")
    command = ["exercise", "--roster", "class.csv", "-o", "exam", "--formula", MODEL]
    command += ["w=2", "x=3..4", "b=-1", "y=12", "--prompt", "Use no notes.", "--ask"]
    for ask, message in ((["w=3", "q"], "cannot ask for 'q'"), (["w", "x=1..9"], "before --ask")):
        assert main(command + ask) == 1 and message in capsys.readouterr().err
    assert not Path("exam").exists() and main([*command, "w=3, b=2", "value", "z"]) == 0
    assert "Use no notes." in Path("exam/students/001-Ada.html").read_text("utf-8")
    x = ClassSet.load("exam").problems[0].given["x"]
    z = 2 * x - 1
    Path("paper.csv").write_text(f"name,value z,dL/dw,dL/db\nAda,{z},{2 * (z - 12) * x},99")
    assert main(["mark", "exam", "paper.csv"]) == 0
    ada = next(csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines()))
    assert (ada["points"], ada["out of"]) == ("4", "6")
