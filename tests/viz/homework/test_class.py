"""From a roster to a gradebook, through the two commands."""

import csv
import json
from pathlib import Path
from random import Random

import pytest
from pypdf import PdfReader

from demos.cli import main
from viz.homework.class_set import ClassSet, set_homework
from viz.homework.gradebook import mark_homework
from viz.homework.roster import Student, read_roster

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


def marks(answers="answers"):
    assert main(["mark", "hw", answers, "-o", "marks.csv"]) == 0
    return list(csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines()))


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_each_student_has_a_named_sheet_and_the_keys_are_apart(homework):
    assert sorted(path.as_posix() for path in contents("hw")) == [
        "hw/students/001-Zoë-Müller.html",
        "hw/students/002-Alex-Kim.html",
        "hw/students/003-Alex-Kim.html",
        "hw/students/004-SUM-A1-b-x-b.html",
        "hw/students/print.pdf",
        "hw/teacher/answers.csv",
        "hw/teacher/keys.pdf",
        "hw/teacher/set.json",
    ]
    pages = [page.extract_text() for page in PdfReader("hw/students/print.pdf").pages]
    names = ["Zoë Müller (007)", "Alex Kim (2)", "Alex Kim (3)", HOSTILE]
    assert all(name in page for name, page in zip(names, pages, strict=True))
    assert len({problem.given["x"] for problem in homework.problems}) == 4
    assert {problem.given["w"] for problem in homework.problems} == {0.5}


def test_a_set_is_never_written_over(homework, capsys):
    before = contents("hw")
    assert main(SET + OWN) == 0
    assert main(SET) == 1 and "another set" in capsys.readouterr().err
    assert contents("hw") == before


def test_files_are_marked_by_what_is_in_them(homework):
    hand_in(homework, 1, "kim_alex_LATE_1234.txt")
    hand_in(homework, 2, "Participant 7/submission", worked(homework, 2, slope=-1))
    hand_in(homework, 4, "=cmd.json", worked(homework, 4) | {"value y": "", "∂y/∂y": "one"})
    rows = marks()
    assert [(row["status"], row["points"], row["percent"]) for row in rows] == [
        ("marked", "8", "100"),
        ("marked", "7", "88"),
        ("missing", "", ""),
        ("marked", "6", "75"),
    ]
    assert (rows[3]["name"], rows[3]["handed in"]) == (f"'{HOSTILE}", "'=cmd.json")
    assert rows[1]["mistakes"] == "wrong sign"
    letter = Path("marks-feedback/002-Alex-Kim.txt").read_text("utf-8")
    assert "7 of 8" in letter and letter.count("follows from the mistake") == 2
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
    book = mark_homework("hw", "answers")
    assert [r.status for r in book.results] == ["marked", "doubled", "missing", "missing"]
    assert {n.source: n.kind for n in book.notices if "sheet" not in n.source} == {
        "last-week.json": "wrong set",
        **dict.fromkeys(["edited.json", "other-blanks.json", "cut.json"], "damaged"),
        **dict.fromkeys(["list", "photo.jpg"], "damaged"),
    }
    assert "b.json has 8/8; b2.json has 7/8" in str(book) and "a (1).json" in str(book)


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
    assert [row["points"] for row in marks("typed.csv")] == ["8", "", "7", "7"]
    assert "'01/02/2027' for da/dx is not a number" in Path("marks-report.txt").read_text("utf-8")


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
            assert book.results[0].feedback.points == 8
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
    ("text", "encoding"),
    [
        ("name,id\nZoë Müller,1\nAl Kim,2", "utf-8-sig"),
        (
            "sep=;\r\nClass 3b;;\r\n\r\nVorname;Name;ID\r\nZoë;Müller;1\r\n;;\r\nAl;Kim;2;\r\n",
            "cp1252",
        ),
        ("Student ID\tLast Name\tFirst Name\n1\tMüller\tZoë\n2\t Kim \tAl\n", "utf-16"),
        ('Student,ID,Section\n    Points Possible,,\n"Zoe\u0308 Müller",1,A\nAl Kim,2,B', "utf-8"),
        ('Students\nname,id,height\n"Zoë Müller" ,1,5\'10"\nAl Kim,2\n\nTotal: 2', "utf-8"),
        ("first name;last name;id\nZoë;Müller;1\nAl;Kim;2\nTotal;;2", "utf-8"),
    ],
)
def test_a_roster_as_it_is_really_saved(text, encoding, tmp_path):
    (path := tmp_path / "class.csv").write_bytes(text.encode(encoding))
    assert read_roster(path) == [Student("Zoë Müller", "1"), Student("Al Kim", "2")]


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        ("Ada\nBob", [], "needs a first row of headings"),
        ("name\n", [], "no students"),
        ("name,id\nAda,1\n,2", [], "line 3 has no name"),
        ("name,id\nAda,1\nBob,1", [], "lines 2 and 3"),
        ("name,id\nLovelace, Ada,1", [], "line 2: '1' is under no heading"),
        ('name,id\n"Ada,1\nBob,2', [], "never closed"),
        ('name,id\n"Ada,1\nBob,2\n"Cy,3', [], "line 2 has a quotation mark"),
        ("name\nAda\nBob\n2 students", [], "line 4: '2 students' does not look like"),
        ("name,id\nAda,1\nPrinted:,2027-01-02", [], "line 3: 'Printed:' does not look like"),
        ("name,id\nAda,1\n\nEnd of list", [], "line 4: 'End of list' does not look like"),
        pytest.param("name" + "\nAda" * 2001, [], "more than 2,000 rows", id="long"),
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
