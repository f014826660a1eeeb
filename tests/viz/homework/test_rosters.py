"""A course site's export goes in, and a file that the site can import comes out."""

import csv
import json
from pathlib import Path

import pytest

from demos.cli import main
from viz.homework.class_set import ClassSet
from viz.homework.roster import Student, read_roster

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Notes,Quiz (71),Backprop (72),Current Score
,,,,,,Manual Posting,,
    Points Possible,,,,,,5.00,20.00,(read only)
"Müller, Zoë",11,007,zm,A,,4.00,,80.00
"Kim, Al",12,008,ak,B,Away,,EX,
"Student, Test",19,,4f1c,A,,,,
"""
MOODLE = """\
"First name","Last name","ID number",Institution,Department,"Email address",\
"Assignment: Backprop (Real)","Course total (Real)","Last downloaded from this course"
Zoë,Müller,007,,,zm@example.edu,-,-,1799000000
Al,Kim,008,,,ak@example.edu,-,-,1799000000
"""
MOODLE_WORKSHEET = """\
\ufeffIdentifier,"Full name","Email address",Grade,"Maximum Grade","Last modified (grade)"
"Participant 31","Zoë Müller",zm@example.edu,,12.50,-
"Participant 32","Al Kim",ak@example.edu,,12.50,-
"""
BLACKBOARD = """\
\ufeff"Last Name","First Name","Username","Student ID","Availability",\
"Quiz [Total Pts: 5 Score] |71","Backprop 2 [Total Pts: 20 Score] |72"
"Müller","Zoë","zm","007","Yes","4.00","Needs Grading"
"Kim","Al","ak","","Yes","",""
"Roy_PreviewUser","Jo","jr_previewuser","","Yes","",""
"""
GOOGLE = """\
Last Name,First Name,Email Address,Backprop
Date,,,4 Jan
Points,,,20
Müller,Zoë,zm@example.edu,
Date,Al,ad@example.edu,
"""
GITHUB = """\
"identifier","github_username","github_id","name"
"zm007","zoe-m","5120","Zoë Müller"
"s20270008","","",""
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def set_and_hand_in(export, encoding="utf-8"):
    """The first student works y = x² rightly, and nobody else hands anything in."""
    Path("class.csv").write_text(export, encoding)
    assert main(["exercise", "--roster", "class.csv", "--formula", "y = x^2", "-o", "hw"]) == 0
    homework = ClassSet.load("hw")
    x = homework.problems[0].given["x"]
    answers = {"value y": x * x, "∂y/∂y": 1, "∂y/∂x": 2 * x}
    saved = {"set": homework.name, "sheet": 1, "student": str(homework.students[0])}
    Path("a.json").write_text(json.dumps(saved | {"answers": answers}))
    Path("class.csv").unlink()
    return homework


def upload(*words):
    assert main(["mark", "hw", "a.json", *words]) == 0
    lines = Path("marks-upload.csv").read_text("utf-8").splitlines()
    return ["|".join(row) for row in csv.reader(lines)]


@pytest.mark.parametrize(
    ("export", "students", "skipped"),
    [
        (CANVAS, ["Müller, Zoë (007)", "Kim, Al (008)"], ["Manual Posting", "Student, Test"]),
        (
            "LastName;FirstName;ID;SIS Login ID;Section\n    Points Possible;;;;\n"
            "Müller;Zoë;11;zm;A\nStudent;Test;19;4f1c;A",
            ["Zoë Müller (11)"],
            ["Points Possible", "Test Student"],
        ),
        (MOODLE, ["Zoë Müller (007)", "Al Kim (008)"], []),
        (MOODLE_WORKSHEET, ["Zoë Müller (zm@example.edu)", "Al Kim (ak@example.edu)"], []),
        (BLACKBOARD, ["Zoë Müller (007)", "Al Kim (ak)"], ["Jo Roy_PreviewUser"]),
        (GOOGLE, ["Zoë Müller (zm@example.edu)", "Al Date (ad@example.edu)"], ["Date", "Points"]),
        (GITHUB, ["Zoë Müller (zm007)", "s20270008"], []),
    ],
)
def test_an_export_gives_its_students_and_names_the_rest(export, students, skipped, capsys):
    assert list(map(str, set_and_hand_in(export).students)) == students
    said = capsys.readouterr().out
    assert all(repr(words) in said for words in skipped) and ("skipped" in said) == bool(skipped)


@pytest.mark.parametrize(
    ("export", "words", "expected"),
    [
        (
            CANVAS,
            [],
            [
                "Student|ID|SIS User ID|SIS Login ID|Section|Backprop set {}",
                "Points Possible|||||100",
                "Müller, Zoë|11|007|zm|A|100",
            ],
        ),
        (
            CANVAS,
            ["--column", "backprop"],
            [
                "Student|ID|SIS User ID|SIS Login ID|Section|Backprop (72)",
                "Points Possible|||||20",
                "Müller, Zoë|11|007|zm|A|20",
            ],
        ),
        (
            MOODLE,
            ["--column", "Backprop", "--out-of", "10"],
            [
                "First name|Last name|ID number|Institution|Department|Email address|"
                "Assignment: Backprop (Real)",
                "Zoë|Müller|007|||zm@example.edu|10",
            ],
        ),
        (
            MOODLE_WORKSHEET,
            [],
            [
                "Identifier|Full name|Email address|Maximum Grade|Last modified (grade)|Grade",
                "Participant 31|Zoë Müller|zm@example.edu|12.50|-|12.5",
            ],
        ),
        (
            BLACKBOARD,
            ["--column", "Backprop 2"],
            [
                "Last Name|First Name|Username|Student ID|Availability|"
                "Backprop 2 [Total Pts: 20 Score] |72",
                "Müller|Zoë|zm|007|Yes|20",
            ],
        ),
        (
            GOOGLE,
            ["--column", "Backprop"],
            [
                "Last Name|First Name|Email Address|Backprop",
                "Points|||20",
                "Müller|Zoë|zm@example.edu|20",
            ],
        ),
        (
            GITHUB,
            ["--column", "HW 1"],
            ["identifier|github_username|github_id|name|HW 1", "zm007|zoe-m|5120|Zoë Müller|100"],
        ),
        ("name,group\n=1+1 Ada,B", [], ["name|group|Backprop set {}", "'=1+1 Ada|B|100"]),
    ],
)
def test_the_upload_has_the_new_marks_and_no_cell_that_could_erase_another(export, words, expected):
    name = set_and_hand_in(export).name
    assert upload(*words) == [line.format(name) for line in expected]


def test_blackboards_export_with_tabs():
    set_and_hand_in(BLACKBOARD.lstrip("\ufeff").replace('","', '"\t"'), "utf-16")
    assert upload()[1] == "Müller|Zoë|zm|007|Yes|100"


def test_a_newer_export_gets_each_mark_by_id_and_in_proportion(capsys):
    homework = set_and_hand_in(CANVAS)
    Path("b.csv").write_text(f"sheet,value y\n2,{homework.problems[1].given['x'] ** 2}")
    Path("newer.csv").write_text(
        "Student;ID;SIS User ID;SIS Login ID;Section;HW (80)\n    Points Possible;;;;;7,50\n"
        "Abe, Jo;13;009;ja;A;\nKim-Roy, Al;12;008;ak;B;\n"
    )
    _, _, row = upload("b.csv", "--roster", "newer.csv", "--column", "HW")
    marked = list(csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines()))[1]
    share = int(marked["points"]) / int(marked["out of"])
    assert 0 < share < 1 and row == f"Kim-Roy, Al|12|008|ak|B|{round(7.5 * share, 2)}"
    assert "Müller, Zoë (007): the roster does not have them" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("export", "words", "message"),
    [
        (MOODLE, ["--column", "Backprop"], "as in --out-of 10"),
        (CANVAS, ["--column", "Current Score"], "how many points"),
        (CANVAS, ["--column", "ID"], "name an assignment"),
        (CANVAS.replace("Quiz", "Backprop"), ["--column", "Backprop"], "one of them in full"),
        (CANVAS, ["--out-of", "0"], "above 0"),
    ],
)
def test_a_column_or_a_total_is_never_guessed(export, words, message, capsys):
    set_and_hand_in(export)
    assert main(["mark", "hw", "a.json", *words]) == 1
    assert message in capsys.readouterr().err and not list(Path().glob("marks*"))


@pytest.mark.parametrize(
    ("name", "encoding", "read_as"),
    [("José Müller", "mac-roman", "JosŽ MŸller"), ("Łukasz", "cp1250", "£ukasz")],
)
def test_a_name_that_may_be_misread_is_shown(name, encoding, read_as, capsys):
    set_and_hand_in(f"name\nAda\n{name}", encoding)
    said = capsys.readouterr().out
    assert read_as in said and "CSV UTF-8" in said


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("name,id\nZoë Müller,1\nAl Kim,2", "utf-8-sig"),
        (",name,id\n0,Zoë Müller,1.0\n1,Al Kim,2.0", "utf-8"),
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
    assert read_roster(path).students == [Student("Zoë Müller", "1"), Student("Al Kim", "2")]


def test_a_name_that_no_font_can_print_is_named(capsys):
    unknown = "\U0003134a"  # a Chinese character that is too rare for any usual font
    set_and_hand_in(f"name\nZoë\n{unknown}")
    said = capsys.readouterr()
    assert f"2 ({unknown})" in said.out and "Zoë" not in said.out and not said.err
