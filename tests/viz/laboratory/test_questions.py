"""What the lab's Python makes of a CSV and of the page's state, with no browser."""

import csv
import json
from io import StringIO
from pathlib import Path
from random import Random

import pytest

from viz.laboratory.answers import answer
from viz.laboratory.data import data_for
from viz.laboratory.formula import FormulaView
from viz.laboratory.table import packed


def read(content, **choices):
    return data_for({"data": "csv", "csv": packed(content), **choices})


def test_a_table_is_the_same_however_it_is_saved():
    random = Random(0)
    for _ in range(200):
        delimiter, point = random.choice(",;\t|"), random.choice(".,")
        rows = [["Size, in cm"], []] * random.randint(0, 1) * (delimiter == ",")
        rows += [["Höhe", "b", "kind"]] * random.randint(0, 1)
        for a, b, kind in [(0.5, -1.5, "süß"), (0.5, 2.5, "sour"), (4.5, -1.5, "Süß.")]:
            rows.append([*(str(n).replace(".", point) for n in (a, b)), kind])
        rows += [[""] * 3] * random.randint(0, 1) + [[f"4{point}5", f" 2{point}5 ", "sour", ""]]
        quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        csv.writer(text := StringIO(), delimiter=delimiter, quoting=quoting).writerows(rows)
        data = read(text.getvalue().encode(random.choice(["utf-8-sig", "utf-16", "cp1252"])))
        assert (data.X, data.y) == ([[-1, -1], [-1, 1], [1, -1], [1, 1]], [1, 0, 1, 0])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"x,y\n1,$5\n2,$7\n3,$9", "line 2 of the CSV has '$5' for y"),
        (b"x,y\n1,0\n2,1\n3,none\n4,1", "line 4 of the CSV has 'none' for y"),
        (b"x;y\n0,5;1\n1.250;2\n3;3", "line 3 of the CSV has '1.250'"),
        (b"x\ty\n980\t1\n1,250\t2\n3\t3", "'1,250' for x"),
        (b"x,y\n1,a\n2,5,b\n3,a", "line 3: 'b' is under no heading"),
        (b"price;y\n120.000;1\n950;2\n3;3", "'120.000', which is ambiguous"),
        (b"price y\n120.000 1\n950 2\n3 3", "'120.000', which is ambiguous"),
        (b"x;y\n120,000;1\n950;2\n120,000;1\n950;2", "'120,000' for x, which is ambiguous"),
        (b"price\ty\n1.200.000\t1\n950\t2\n3\t3", "'1.200.000' for price"),
        (b"x,y\n1 kg,a\n2,b\n3,b", "'1 kg' for x"),
        (b"x,y\n1,a\n?,b\n3,", "too few rows"),
        (b"x,y\n1,a\n2,a\n?,b", "y is always 'a'"),
        pytest.param(b"7," * 31 + b"0\n" + (b"5," * 31 + b"1\n") * 2, "not 31", id="wide"),
        (b"x,y\n1,\x81", "save it as UTF-8"),
        pytest.param(b"1,2\n" * 50_000, "more than 5,000 rows", id="long"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(content, words):
    with pytest.raises(ValueError) as caught:
        read(content)
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,1,2 5.1,3.5,0 4.9,3,1 4.7,3.2,2", ["0", "1"]),
        ("0,1,2 1,0,0 0,1,1 1,1,2", ["0", "1"]),
        ("2021,2022,trend 2000,2500,up 2100,1900,down 1500,2800,up", ["2021", "2022"]),
        ("1990,2000,2010 3,4,5 4,6,9 1,1,2", ["1990", "2000"]),
        ("size,2020,y 3,4,5 4,6,9 1,1,2", ["size", "2020"]),
        ("sky,play sun,yes rain,no sun,yes", ["sky: sun"]),
        ("1,2,3 2,4,6 3,6,9", None), ("0,0,0 0,1,1 1,0,1", None), ("1,2 2,4.1 3,6.2", None),
        ("1,2,a 3,4,b 5,6,a", None), ("sun,yes rain,no sun,yes", None), ("1,a 2,b 3,b", None),
    ],
)  # fmt: skip
def test_headings_are_told_from_a_row_of_data(text, names):
    data = read(content := text.replace(" ", "\n").encode())
    assert len(data.X) == 3 and (data.names == names or not names)
    if not names:
        assert len(read(content + b"\n" + content, headings="1").X) == 5


@pytest.mark.parametrize("gap", [" ", "   ", "\t\t", " \t"])
@pytest.mark.parametrize("point", ".,")
def test_spaces_may_part_the_cells(gap, point):
    rows = [["x", '"top speed"', "y"], ["0.5", "1", "a"], ["0.5", "3", '"b c"']]
    rows += [["2.5", "1", "a"], ["2.5", "3", "a"]]
    data = read("\n".join(f" {gap.join(row)}" for row in rows).replace(".", point).encode())
    assert (data.names, data.classes) == (["x", "top speed"], ["a", "b c"])
    assert data.X == [[-1, -1], [-1, 1], [1, -1], [1, 1]]


def test_a_table_with_text_gaps_and_its_target_in_the_middle():
    rows = ["PassengerId,Survived,Name,Port,Age,Doors,Cabin"]
    for i, name in enumerate("abcdefghijkl"):
        age, doors = "NA" if i > 8 else 20 + i, "5more" if i % 2 else 2
        rows.append(f'{i},{i % 2},"{name}, Mr.",{"SCQ"[i % 3]},{age},{doors},{"" if i else "C8"}')
    data = read("\n".join(rows).encode(), target="1")
    assert data.names == ["Port: C", "Port: Q", "Port: S", "Age", "Doors: 5more"]
    assert data.y == [0, 1, 0, 1, 0, 1, 0, 1, 0]
    assert data.X[0][:4] == pytest.approx([-(0.5**0.5)] * 2 + [2**0.5, -(2.4**0.5)], abs=1e-4)
    assert "3 of 12 rows" in data.note and "PassengerId, Name, Cabin" in data.note


@pytest.mark.parametrize("date", ["2021-03-{:02}", "{:02}.03.2021", "3/{}/21"])
def test_dates_a_total_and_a_spreadsheet_s_errors_are_left_out_and_named(date):
    rows = [f"{date.format(day)},{day % 2},{day % 2 + 3}" for day in range(1, 11)]
    rows = ["day,x,y", *rows, f"{date.format(11)},#DIV/0!,3", "Total,5,38"]
    data = read("\n".join(rows).encode())
    assert (data.X, data.y) == ([[1], [-1]] * 5, [1, 0] * 5)
    assert data.note.endswith("Left out: 1 of 11 rows, for gaps; the row “Total”; day.")


def test_a_link_with_a_table_is_short_and_cannot_be_cut_unnoticed():
    stored = packed((Path(__file__).parents[3] / "docs/iris.csv").read_bytes())
    assert len(stored) < 1500 and len(data_for({"data": "csv", "csv": stored}).X) == 150
    for length in range(0, len(stored), 37):
        with pytest.raises(ValueError, match="cut short"):
            data_for({"data": "csv", "csv": stored[:length]})


def ask(topic, state, **details):
    return json.loads(answer(json.dumps({"topic": topic, "state": state, "details": details})))


def test_a_name_with_a_subscript_keeps_its_value():
    assert ask("script", {"formula": "w₁x₁", "at": "w₁=2 x1=3"})["inputs"] == {
        "w1": 2,
        "x1": 3,
    }


def test_names_that_differ_only_in_case_each_keep_their_value():
    asked = {"formula": "z = sum(A@a); f = z*k", "at": "z=9 k=2 a=[1, 2] A=[1 0; 0 1]"}
    inputs = ask("picture", asked)["inputs"]
    assert [*inputs.items()] == [("A", [[1, 0], [0, 1]]), ("a", [1, 2]), ("k", 2)]


def test_a_graph_that_is_too_large_is_not_plotted():
    asked = {"formula": "H = X@X.T; f = sum(H@H)", "at": f"X={[[1]] * 24}"}
    assert "300 nodes" in ask("landscape", asked, along=["X[0]"], reach=[3], trail=[])["error"]


def test_a_constant_has_nothing_to_nudge():
    assert "no such input" in ask("nudge", {"formula": "2"}, name="", size=0.1)["error"]


def test_a_new_name_starts_where_the_formula_has_a_value():
    view = FormulaView({"formula": "-(y*ln(p) + (1 - y)*ln(1 - p))", "at": "y=1"}, None)
    assert "0.6931" in view.picture() and view.values == {"y": 1, "p": 0.5}
