"""Which answers count, after several runs of `mark`."""

import json
from pathlib import Path
from random import Random

import pytest

from demos.cli import main
from tests.viz.marking.students import fill_in, honest
from viz import OwnFormula, mark_homework, set_homework

# y = (wx)², with w = 0.5 and x = 4.
RIGHT = {"value a": "2", "value y": "4", "dy/dw": "16", "dy/dx": "2"}


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Sets homework for Ada, and gives a function that saves her answers."""
    monkeypatch.chdir(tmp_path)
    Path("class.csv").write_text("name\nAda")
    formula = OwnFormula("a = w*x; y = a^2", {"w": (0.5, 0.5), "x": (4, 4)})
    homework = set_homework("hw", "class.csv", seed=0, formula=formula)

    def save(folder, answers, **more):
        Path(folder).mkdir()
        saved = {"set": homework.name, "sheet": 1, "student": "Ada", "answers": answers} | more
        Path(folder, "ada.json").write_text(json.dumps(saved))
        return folder

    save.letter = lambda answers: homework.sheets[0].check(answers).text()
    return save


def typed(name, *rows):
    lines = [["name", *RIGHT], *(["Ada", *(row.get(k, "") for k in RIGHT)] for row in rows)]
    Path(name).write_text("\n".join(map(",".join, lines)))
    return name


def mark(*sources):
    book = mark_homework("hw", *sources)
    book.save("marks.csv")
    result = book.results[0]
    return result.status if result.feedback is None else result.feedback.text()


def report():
    return Path("marks-report.txt").read_text("utf-8")


@pytest.mark.parametrize("seed", range(8))
def test_old_files_and_cells_change_nothing_whatever_they_come_with(save, seed):
    random, expected, old, tables = Random(seed), {}, [], {"p.csv": {}, "q.csv": {}}
    for run in range(12):
        sources = random.sample(old, random.randint(0, len(old)))
        if run == 0 or random.random() < 0.4:
            expected = RIGHT | {random.choice([*RIGHT]): str(100 + run)}
            sources.append(save(f"batch{run}", expected))
        if random.random() < 0.6:
            name, cell = random.choice([*tables]), {random.choice([*RIGHT]): str(200 + run)}
            tables[name] |= cell
            expected = expected | cell
            sources += [typed(name, tables[name]), typed(f"copy{run}.csv", tables[name])]
        random.shuffle(sources)
        assert mark(*sources) == save.letter(expected)
        kept = sorted(Path("hw/teacher/handed-in").iterdir())
        assert mark(*sources) == mark() == save.letter(expected)
        assert sorted(Path("hw/teacher/handed-in").iterdir()) == kept
        old = sorted({*old, *sources})


def test_an_old_cell_is_named_and_leaves_a_resubmission_alone(save):
    mark(save("first", RIGHT | {"value y": "7"}), typed("p.csv", {"dy/dx": "9.50"}))
    assert "with ∂y/∂x = 9.5." in report()
    mark(save("second", RIGHT))
    assert mark(typed("p.csv", {"dy/dx": "9.5", "dy/dw": "16"})) == save.letter(RIGHT)
    assert "p.csv, line 2 has ∂y/∂x = 9.5" in report()


def test_a_correction_waits_for_the_choice_between_two_files(save):
    both = save("a", RIGHT | {"dy/dx": "9"}), save("b", RIGHT | {"value y": "7"})
    assert mark(*both, typed("fix.csv", {"dy/dx": "2"})) == mark() == "doubled"
    assert "a/ada.json has" in report() and "b/ada.json has" in report()
    assert mark("a") == mark(*both) == save.letter(RIGHT)


def test_a_correction_is_never_marked_in_place_of_doubled_files(save):
    a, b, c, d = (save(f"try{n}", RIGHT | {"dy/dx": str(n)}) for n in range(4))
    assert mark(a, b, typed("fix.csv", {"dy/dx": "2"})) == mark(c, d) == "doubled"


def test_two_rows_are_doubled_only_if_both_are_new(save):
    wrong = RIGHT | {"dy/dx": "9"}
    assert mark(typed("form.csv", wrong, RIGHT)) == mark() == "doubled"
    assert mark(typed("form.csv", wrong)) == save.letter(wrong)
    assert mark(typed("form.csv", wrong, RIGHT)) == mark("form.csv") == save.letter(RIGHT)


def test_a_spreadsheet_that_is_used_again_keeps_its_earlier_correction(save):
    mark(save("a", RIGHT | {"dy/dx": "9", "dy/dw": "9"}), typed("fix.csv", {"dy/dx": "2"}))
    assert mark(typed("fix.csv", {"dy/dw": "16"})) == save.letter(RIGHT)
    assert "fix.csv no longer has ∂y/∂x = 2" in report()


def test_two_spreadsheets_of_one_name_leave_a_resubmission_alone(save):
    for folder in "ab":
        Path(folder).mkdir()
    both = typed("a/fix.csv", RIGHT | {"dy/dx": "9"}), typed("b/fix.csv", {"dy/dx": "5"})
    assert mark(*both) == mark(both[0]) == save.letter(RIGHT | {"dy/dx": "5"})
    assert mark(save("late", RIGHT)) == mark(*both) == save.letter(RIGHT)
    assert "a/fix.csv, line 2 has" in report() and "no longer" not in report()


def test_earlier_answers_count_again_only_if_they_are_saved_afresh(save):
    wrong = RIGHT | {"dy/dx": "9"}
    mark(save("monday", RIGHT, saved="2027-01-04T10:00"))
    mark(save("tuesday", wrong, saved="2027-01-05T10:00"))
    assert mark(save("monday again", RIGHT, saved="2027-01-04T10:01")) == save.letter(wrong)
    assert mark(save("friday", RIGHT, saved="2027-01-08T10:00"), "tuesday") == save.letter(RIGHT)
    assert mark("monday", "tuesday") == save.letter(RIGHT)


def test_a_fresh_save_of_earlier_answers_is_a_new_file_like_any_other(save):
    mark(save("monday", RIGHT, saved="2027-01-04"), typed("fix.csv", {"dy/dx": "5"}))
    assert mark(save("tuesday", RIGHT, saved="2027-01-05")) == save.letter(RIGHT)
    wrong = save("wednesday", RIGHT | {"dy/dx": "9"}, saved="2027-01-06")
    mark(wrong, save("thursday", RIGHT, saved="2027-01-07"))
    assert "Doubled (1)" in report() and mark("thursday") == save.letter(RIGHT)


def test_a_run_is_taken_back_without_the_downloads(save):
    assert main(["mark", "hw", "--column", "Homework 1", save("a", RIGHT)]) == 0
    before = Path("marks.csv").read_bytes()
    mark(typed("fix.csv", {"dy/dx": "9"}))
    for name in ("a/ada.json", "hw/teacher/handed-in/0002.json", "marks.csv"):
        Path(name).unlink()
    assert main(["mark", "hw"]) == 0 and Path("marks.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("blank", "slip", "kinds"),
    [("value p", 3, ["spared"]), ("value r", 0, ["withheld"]), ("value L", 0, [])],
)
def test_a_slip_that_leaves_little_work_is_named(tmp_path, blank, slip, kinds):
    """The target is 3, so either of the first two slips makes the error r zero."""
    (roster := tmp_path / "class.csv").write_text("name\nAda")
    homework = set_homework(tmp_path / "hw", roster, level=3, seed=0)
    answers = fill_in(homework.sheets[0], lambda s: slip if s.label == blank else honest(s))
    saved = {"set": homework.name, "sheet": 1, "student": "Ada", "answers": answers}
    (file := tmp_path / "ada.json").write_text(json.dumps(saved))
    book = mark_homework(tmp_path / "hw", file)
    assert [notice.kind for notice in book.notices] == kinds
    assert (book.results[0].feedback.score > 0.8) == (kinds != ["withheld"])
