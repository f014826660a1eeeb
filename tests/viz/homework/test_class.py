"""From a roster to a gradebook, through the two commands."""

import csv
import json
import signal
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from random import Random
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from pypdf import PdfReader

from demos.cli import main
from viz.homework.class_set import ClassSet, set_homework
from viz.homework.gradebook import mark_homework

HOSTILE = "=SUM(A1)/../../<b>x</b>"
ROSTER = f"name,id\nZoë Müller,007\nAlex Kim,2\nAlex Kim,3\n{HOSTILE},4\n"
SET = ["exercise", "--roster", "class.csv", "-o", "hw"]
OWN = ["--formula", "a = w*x; y = a^2", "w=0.5", "x=2..9", "--seed", "1"]


@pytest.fixture
def homework(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("class.csv").write_text(ROSTER, "utf-8")
    Path("answers").mkdir()
    assert main(SET + OWN) == 0
    return ClassSet.load("hw")


def worked(homework, number, slope=1):
    """y = (wx)², by hand. With `slope` = −1, the sign of ∂y/∂a is wrong, and is carried on."""
    x = homework.problems[number - 1].given["x"]
    a, at_a = x / 2, slope * x
    numbers = {"value a": a, "value y": a * a, "∂y/∂y": 1, "∂y/∂a": at_a, "∂a/∂w": x, "∂a/∂x": 0.5}
    return {k: str(n) for k, n in (numbers | {"∂y/∂w": at_a * x, "∂y/∂x": at_a / 2}).items()}


def hand_in(homework, number, name, answers=None, **changes):
    student = str(homework.students[number - 1])
    saved = {"set": homework.name, "sheet": number, "student": student}
    saved["answers"] = answers or worked(homework, number)
    (path := Path("answers", name)).parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(saved | changes))


def saved(homework, number, slope=1):
    student, answers = str(homework.students[number - 1]), worked(homework, number, slope)
    return json.dumps(
        {"set": homework.name, "sheet": number, "student": student, "answers": answers}
    )


def zipped(files):
    with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    return content.getvalue()


def type_in(homework, name, slopes):
    rows = [{"sheet": n} | worked(homework, n, slope) for n, slope in slopes.items()]
    lines = [rows[0], *(map(str, row.values()) for row in rows)]
    Path(name).write_text("\n".join(map(",".join, lines)), "utf-8")


def outcomes(rows):
    """Each student's status, or how they did. The points for a slip are the marker's business."""
    return [
        row["status"] if not row["percent"] else "right" if row["percent"] == "100" else "slip"
        for row in rows
    ]


def marks(*answers):
    assert main(["mark", "hw", *(answers or ["answers"]), "-o", "marks.csv"]) == 0
    return list(csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines()))


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_each_student_has_a_named_sheet_and_the_keys_are_apart(homework):
    assert sorted(path.as_posix() for path in contents("hw")) == [
        "hw/students/001-Zoë-Müller.html",
        "hw/students/002-Alex-Kim.html",
        "hw/students/003-Alex-Kim.html",
        "hw/students/004-SUM-A1-b-x-b.html",
        "hw/teacher/answers.csv",
        "hw/teacher/keys.pdf",
        "hw/teacher/print.pdf",
        "hw/teacher/roster.csv",
        "hw/teacher/set.json",
    ]
    pages = [page.extract_text() for page in PdfReader("hw/teacher/print.pdf").pages]
    names = ["Zoë Müller (007)", "Alex Kim (2)", "Alex Kim (3)", HOSTILE]
    assert all(name in page for name, page in zip(names, pages, strict=True))
    assert len({problem.given["x"] for problem in homework.problems}) == 4
    assert {problem.given["w"] for problem in homework.problems} == {0.5}


def test_a_set_is_never_written_over(homework, capsys):
    before = contents("hw")
    assert main(SET + OWN) == 0
    assert main(SET) == 1 and "nothing was written" in capsys.readouterr().err
    assert contents("hw") == before


def test_files_are_marked_by_what_is_in_them(homework):
    hand_in(homework, 1, "kim_alex_LATE_1234.txt")
    hand_in(homework, 2, "Participant 7/submission", worked(homework, 2, slope=-1))
    hand_in(homework, 4, "=cmd.json", worked(homework, 4) | {"value y": "", "∂y/∂y": "one"})
    rows = marks()
    assert outcomes(rows) == ["right", "slip", "missing", "slip"]
    points, out_of = rows[1]["points"], rows[1]["out of"]
    assert int(rows[1]["percent"]) == round(100 * int(points) / int(out_of))
    assert (rows[3]["name"], rows[3]["handed in"]) == (f"'{HOSTILE}", "answers/=cmd.json")
    assert rows[1]["mistakes"] == "wrong sign"
    letter = Path("marks-feedback/002-Alex-Kim.txt").read_text("utf-8")
    assert f"{points} of {out_of}" in letter and letter.count("follows from the mistake") == 2
    report = Path("marks-report.txt").read_text("utf-8")
    assert "1  wrong sign" in report and "Alex Kim (3)" in report and "'one'" in report


def test_nothing_is_dropped_or_guessed(homework):
    hand_in(homework, 1, "a.json")
    hand_in(homework, 1, "a (1).json")
    hand_in(homework, 2, "b.json")
    hand_in(homework, 2, "b2.json", worked(homework, 2, slope=-1))
    hand_in(homework, 3, "last-week.json", set="ABCDEF")
    hand_in(homework, 3, "edited.json", sheet=4)
    hand_in(homework, 3, "other-blanks.json", {"value q": "1"})
    for name, content in {"cut.json": b'{"set": "', "list": b"[1]", "photo.jpg": b"\x81"}.items():
        Path("answers", name).write_bytes(content)
    Path("answers/.DS_Store").touch()
    Path("answers/cut.zip").write_bytes(zipped({"a.json": saved(homework, 3)})[:-30])
    book = mark_homework("hw", "answers")
    assert [r.status for r in book.results] == ["marked", "doubled", "missing", "missing"]
    assert {Path(n.source).name: n.kind for n in book.notices if "sheet" not in n.source} == {
        "last-week.json": "wrong set",
        **dict.fromkeys(["edited.json", "other-blanks.json", "cut.json"], "damaged"),
        **dict.fromkeys(["list", "photo.jpg", "cut.zip"], "damaged"),
    }
    assert all(words in str(book) for words in ("b.json has", "b2.json has", "a (1).json"))


def test_a_later_run_drops_no_mark(homework, capsys):
    type_in(homework, "paper.csv", {1: 1, 2: -1})
    type_in(homework, "late.csv", {4: 1})
    assert outcomes(marks("paper.csv")) == ["right", "slip", "missing", "missing"]
    Path("paper.csv").unlink()
    both = marks("late.csv")
    assert outcomes(both) == ["right", "slip", "missing", "right"]
    assert marks("answers") == marks("late.csv") == both
    assert "answers of 3 are from earlier runs" in capsys.readouterr().out
    assert len(contents("hw/teacher/handed-in")) == 2


def test_later_answers_replace_earlier_ones_unless_they_disagree(homework):
    type_in(homework, "paper.csv", {1: 1, 2: -1})
    marks("paper.csv")
    for name, number, slope in ("a", 1, 1), ("a2", 1, -1), ("b", 2, 1), ("c", 3, 1), ("c2", 3, -1):
        hand_in(homework, number, f"{name}.json", worked(homework, number, slope))
    assert outcomes(marks()) == ["right", "right", "doubled", "missing"]
    report = Path("marks-report.txt").read_text("utf-8")
    assert "a2.json has" in report and "Before it, paper.csv, line 3 has" in report
    assert outcomes(marks("answers/a2.json")) == ["slip", "right", "doubled", "missing"]


def test_a_row_that_has_gone_from_a_spreadsheet_is_kept_and_named(homework):
    type_in(homework, "paper.csv", {1: 1, 2: 1})
    marks("paper.csv")
    type_in(homework, "paper.csv", {1: 1})
    assert outcomes(marks("paper.csv"))[:2] == ["right", "right"]
    assert "sheet 2: paper.csv no longer has" in Path("marks-report.txt").read_text("utf-8")


def test_several_sources_are_marked_together(homework):
    hand_in(homework, 1, "a.json", worked(homework, 1) | {"∂y/∂y": ""})
    Path("paper.csv").write_text("sheet,dy/dy\n2,1")
    type_in(homework, "more.csv", {3: 1})
    Path("late.zip").write_bytes(zipped({"c.json": saved(homework, 3), "d": saved(homework, 4)}))
    rows = marks("answers", "paper.csv", "more.csv", "late.zip")
    assert [row["status"] for row in rows] == ["marked"] * 4
    assert rows[2]["handed in"] == "late.zip/c.json; more.csv, line 2"


@pytest.mark.parametrize(
    ("name", "extra"),
    [
        ("kimalex_LATE_41{0}_9077_answers-1.json", ""),
        ("Alex Kim_7{0}_assignsubmission_file/answers.json", "__MACOSX/._answers.json"),
        ("HW_u{0}_attempt_2027-01-04-09-30-00_a.json", "HW_u1_attempt_2027-01-04-09-30-00.txt"),
        ("HW 1/answers({0}).json", "HW 1/"),
        ("hw-submissions/hw-user{0}/answers.json", "hw-submissions/hw-user1/.git/HEAD"),
    ],
    ids=["Canvas", "Moodle", "Blackboard", "Google Classroom", "GitHub Classroom"],
)
def test_a_course_sites_download(homework, name, extra):
    files = {name.format(number): saved(homework, number) for number in (1, 2, 3)}
    files[f"{name.format(4)}.zip"] = zipped({"mine/a.json": saved(homework, 4), "README.md": "Hi"})
    Path("all.zip").write_bytes(zipped(files | ({extra: "Name: Zoë"} if extra else {})))
    ZipFile("all.zip").extractall("answers")
    for source in ("all.zip", "answers"):
        book = mark_homework("hw", source)
        assert [r.feedback.score for r in book.results] == [1] * 4 and not book.notices


def test_a_damaged_archive_is_named_and_gives_no_false_mark(homework):
    whole, random = zipped({f"{n}.json": saved(homework, n) for n in (1, 2, 3, 4)}), Random(0)
    for _ in range(60):
        at = random.randrange(len(whole))
        Path("all.zip").write_bytes(whole[:at] + random.randbytes(1) + whole[at + 1 :])
        try:
            book = mark_homework("hw", "all.zip")
        except ValueError as error:
            assert "all.zip is not a whole archive" in str(error)
        else:
            assert all(r.feedback.score == 1 for r in book.results if r.feedback is not None)


@pytest.mark.parametrize("words", [["--roster", "class.csv"], ["--count", "4", "--format", "txt"]])
def test_a_run_that_is_killed_leaves_no_set(words, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[3]))
    monkeypatch.chdir(tmp_path)
    Path("class.csv").write_text("name\nAda\nBob")
    kill_at_the_fourth_file = """
import os, signal, sys
from demos.cli import main
files = []
def watch(event, details):
    if event == "open" and str(details[0]).startswith(os.getcwd()) and details[1] == "x":
        files.append(details[0])
        if len(files) == 4:
            os.kill(os.getpid(), signal.SIGTERM)
sys.addaudithook(watch)
main(sys.argv[1:])
"""
    command = ["exercise", *words, "-o", "hw"]
    killed = subprocess.run([sys.executable, "-c", kill_at_the_fourth_file, *command])
    assert abs(killed.returncode) == signal.SIGTERM and not Path("hw").exists()
    assert main(command) == 0


def test_an_interrupted_run_leaves_a_folder_as_it_was(tmp_path, monkeypatch):
    def rename(path, target, real=Path.rename):
        if target.name == "students":
            raise KeyboardInterrupt
        return real(path, target)

    monkeypatch.chdir(tmp_path)
    Path("class.csv").write_text("name\nAda")
    monkeypatch.setattr(Path, "rename", rename)
    assert main(["exercise", "--roster", "class.csv", "-o", "."]) == 130
    assert [path.name for path in tmp_path.iterdir()] == ["class.csv"]


@pytest.mark.parametrize(
    ("who", "encoding", "fits"),
    [
        ("José Müller;2.02301E+11;1", "utf-8", True),
        ("José Müller;2,02301E+11;", "utf-8", True),
        ("José Müller;202301000123;1", "mac-roman", True),
        ("Jos? M?ller;;", "ascii", True),
        ("Bob Roy;2.02301E+11;1", "utf-8", False),
        ("José Müller;202301000999;1", "utf-8", False),
        (";2.02301E+11;", "utf-8", False),
    ],
)
def test_a_row_is_matched_by_what_excel_has_left_of_it(who, encoding, fits, tmp_path):
    (roster := tmp_path / "class.csv").write_text(
        "name,id\nJosé Müller,202301000123\nBob Roy,202301000124", "utf-8"
    )
    set_homework(tmp_path / "hw", roster, formula="y = 3x^2", seed=0)
    (typed := tmp_path / "typed.csv").write_text(f"name;id;sheet;value y\n{who};1", encoding)
    book = mark_homework(tmp_path / "hw", typed)
    assert [r.status for r in book.results] == ["marked" if fits else "missing", "missing"]
    assert ("fits no student" in str(book)) != fits


def test_marking_again_replaces_only_its_own_unedited_files(homework, capsys):
    assert marks()[0]["status"] == "missing"
    hand_in(homework, 1, "late.json")
    assert marks()[0]["status"] == "marked"
    Path("marks.csv").write_text("my own changes")
    before = contents(".")
    for name in ("marks.csv", "class.csv"):
        assert main(["mark", "hw", "answers", "-o", name]) == 1
        assert "has been edited" in capsys.readouterr().err and contents(".") == before


@pytest.mark.parametrize(
    ("delimiter", "encoding", "point"),
    [(",", "utf-8-sig", "."), (";", "cp1252", ","), ("\t", "utf-16", ",")],
)
def test_the_teachers_spreadsheet_as_excel_saves_it(homework, delimiter, encoding, point):
    rows = list(csv.DictReader(Path("hw/teacher/answers.csv").read_text("utf-8-sig").splitlines()))
    for number, slope in ((1, 1), (3, -1), (4, 1)):
        typed = worked(homework, number, slope).items()
        rows[number - 1] |= {k.replace("∂", "d"): n.replace(".", point) for k, n in typed}
    rows[0] |= {"name": "Zo? M?ller", "id": "7"}
    rows[3]["da/dx"] = "01/02/2027"  # it was 1/2
    with open("typed.csv", "w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            [rows[0], *(r.values() for r in rows[::-1])]
        )
    assert outcomes(marks("typed.csv")) == ["right", "missing", "slip", "slip"]
    assert "'01/02/2027' for ∂a/∂x is not a number" in Path("marks-report.txt").read_text("utf-8")


def test_the_empty_spreadsheet_shows_which_blanks_each_sheet_has(tmp_path):
    (roster := tmp_path / "class.csv").write_text("name\n1001\n1002\n1003")
    homework = set_homework(tmp_path, roster, level=2, seed=0)
    text = (table := tmp_path / "teacher/answers.csv").read_text("utf-8-sig")
    for row, sheet in zip(csv.DictReader(text.splitlines()), homework.sheets, strict=True):
        to_fill = {heading for heading, cell in row.items() if not cell} - {"id", "email"}
        plain = str.maketrans("∂₁₂", "d12")
        assert to_fill == {blank.translate(plain) for blank in sheet.blanks} and "n/a" in text
    assert {notice.kind for notice in mark_homework(tmp_path, table).notices} == {"missing"}


def test_a_damaged_file_is_named_and_changes_no_other_mark(homework):
    hand_in(homework, 1, "a.json")
    hand_in(homework, 2, "b.json")
    random = Random(0)
    for path in [Path("hw/teacher/set.json"), Path("answers/b.json")] * 60:
        whole = path.read_bytes()
        at, junk = random.randrange(len(whole)), random.choice(b'07"{,.-x\x81')
        path.write_bytes(whole[:at] + bytes([junk]) + whole[at + random.randint(0, 3) :])
        try:
            book = mark_homework("hw", "answers")
        except ValueError as error:
            assert path.name == "set.json" and "is damaged" in str(error)
        else:
            assert book.results[0].feedback.score == 1
            assert book.results[1].status == "marked" or "b.json" in str(book)
        path.write_bytes(whole)


def test_a_row_that_is_unclear_is_listed(homework):
    Path("form.csv").write_text(
        "Timestamp;Name;set;∂y/∂y;value a\n1;Alex Kim;;1\n2;müller, zoe;;(1);1,250\n3;Nobody;;1\n"
        "4;Zoë Müller;ABCDEF;1\n",
        "utf-8",
    )
    book = mark_homework("hw", "form.csv")
    assert [r.status for r in book.results] == ["marked", "missing", "missing", "missing"]
    for words in ("'Timestamp'", "fits 2 students", "Nobody fits no", "set ABCDEF", "'1,250'"):
        assert words in str(book)
    assert "(1) for ∂y/∂y is read as positive" in str(book)


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        ("Ada\nBob", [], "needs a first row of headings"),
        ("name\n", [], "no students"),
        ("name,id\nAda,1\n,2", [], "line 3 has no name"),
        ("Name,ID,Name,ID\nAda,1,Bob,2", [], "two columns for 'Name'"),
        ("Name,ID,Name.1,ID.1\nAda,1,Bob,2", [], "two columns for 'Name.1'"),
        ("name,id\nAda,2.02301E+11\nBob,2.02301E+11", [], "line 2: Excel has rounded an id"),
        ("identifier,name\nada,\n---,", [], "line 3: '---' does not look like"),
        ("name,id\nAda,1\nBob,1", [], "lines 2 and 3"),
        ("name,id\nLovelace, Ada,1", [], "line 2: '1' is under no heading"),
        ('name,id\n"Ada,1\nBob,2', [], "never closed"),
        ('name,id\n"Ada,1\nBob,2\n"Cy,3', [], "line 2 has a quotation mark"),
        ("name\nAda\nBob\n2 students", [], "line 4: '2 students' does not look like"),
        ("name,id\nAda,1\nPrinted:,2027-01-02", [], "line 3: 'Printed:' does not look like"),
        ("name,id\nAda,1\n\nEnd of list", [], "line 4: 'End of list' does not look like"),
        pytest.param("name" + "\nAda" * 5001, [], "more than 5,000 rows", id="long"),
        ("name\nAda", ["--formula", "x^2", "x=1-9"], "as x=1..9"),
        ("name\nAda", ["--formula", "x^2", "x=1..1e308"], "at most 1e+12"),
        ("name\nAda", ["--formula", "x+" * 70 + "x"], "holds 60 nodes"),
        ("name\nAda", ["--formula", "sqrt(x) + y", "x=0", "y=1..9"], "undefined"),
        ("PK\3\4", [], "save it as CSV"),
        ("name\nAda\nBob", ["--formula", "x^2", "x=3"], "wider ranges"),
        ("name\nAda", ["--formula", "x^2", "q=3"], "no input q"),
        ("name\nAda", ["--rate", "0.1"], "go with --formula"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(
    text, words, message, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    Path("class.csv").write_text(text)
    assert main(SET + words) == 1
    assert message in capsys.readouterr().err and not Path("hw").exists()


def test_a_sheet_is_filled_in_on_a_phone_and_handed_in(homework, visit):
    first, *_, last = sorted(Path("hw/students").resolve().glob("*.html"))
    page = visit(last, size=(390, 664))
    assert page.inner_text("h2") == f"{HOSTILE} (4)"
    for label, typed in worked(homework, 4).items():
        page.get_by_label(label).last.fill(typed.replace(".", ","))
    page.reload()
    assert page.inner_text("#progress") == "8 of 8 filled in"
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as("answers/renamed")
    assert marks()[3]["percent"] == "100"
    assert visit(first).inner_text("#progress") == "0 of 8 filled in"


def first_score(*sources, **options):
    gradebook = mark_homework("hw", *sources, **options)
    gradebook.save("marks.csv")
    return gradebook.results[0].feedback.score


def test_an_old_download_does_not_undo_a_resubmission(homework):
    Path("first.zip").write_bytes(zipped({"a.json": saved(homework, 1, slope=-1)}))
    Path("again.json").write_text(saved(homework, 1))
    assert first_score("first.zip") < first_score("again.json") == first_score("first.zip") == 1


def test_a_row_corrects_just_its_own_blanks_and_can_be_edited_back(homework):
    right = worked(homework, 1)
    hand_in(homework, 1, "a.json", right | {"value y": "999"})
    scores = [first_score("answers")]
    for typed in (right["value y"], "999", right["value y"]):
        Path("fix.csv").write_text(f"sheet,value a,value y\n1,,{typed}")
        scores.append(first_score("fix.csv"))
    assert 0.5 < scores[0] == scores[2] < scores[1] == scores[3] == 1


def test_two_spreadsheets_of_one_name_apply_in_the_order_given(homework):
    right = worked(homework, 1)
    hand_in(homework, 1, "a.json", right)
    for folder, typed in {"old": "999", "new": right["value y"]}.items():
        Path(folder).mkdir()
        Path(folder, "fix.csv").write_text(f"sheet,value y\n1,{typed}")
    assert first_score("answers", "old/fix.csv") < 1
    assert first_score("new/fix.csv") == first_score("old/fix.csv", "new/fix.csv") == 1
    assert first_score("new/fix.csv") == 1


def test_the_upload_keeps_its_column_and_leaves_out_other_assignments(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "Last Name,First Name,Email Address,Homework 1,Quiz", "Date,,,4 Jan,5 Jan"
    Path("class.csv").write_text("\n".join([*rows, "Points,,,20,10", "Kim,Al,al@x.edu,,9"]))
    assert main(SET + OWN) == 0
    Path("a.json").write_text(saved(ClassSet.load("hw"), 1))
    for options in ({"column": "homework1"}, {}):
        first_score("a.json", **options)
        header, *_, row = csv.reader(Path("marks-upload.csv").read_text("utf-8").splitlines())
        assert header[3:] == ["Homework 1"] and row == ["Kim", "Al", "al@x.edu", "20"]
