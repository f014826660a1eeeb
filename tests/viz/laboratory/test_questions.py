"""What the lab's Python makes of a CSV and of the page's state, with no browser."""

import csv
import json
from io import StringIO
from random import Random

import pytest

from viz.laboratory.answers import Lab
from viz.laboratory.data import checked_table, data_for
from viz.laboratory.formula import Bench


def read(content):
    return data_for({"data": "csv", "csv": checked_table(content)})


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
        (b"x;y\n0,5;1\n1.250;2\n3;3", "'1.250' for x"),
        (b"x\ty\n980\t1\n1,250\t2\n3\t3", "'1,250' for x"),
        (b"x,y\n1,a\n2,5,b\n3,a", "line 3: 'b' is under no heading"),
        (b"x,y\n1,a\n2\n3,b", "line 3 of the CSV has no y"),
        (b"x,y\n1,\x81", "save it as UTF-8"),
        pytest.param(b"1,2\n" * 50_000, "more than 5,000 rows", id="long"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(content, words):
    with pytest.raises(ValueError) as caught:
        read(content)
    assert words in str(caught.value)


def ask(topic, state, **details):
    return json.loads(
        Lab().answer(json.dumps({"topic": topic, "state": state, "details": details}))
    )


def test_a_name_with_a_subscript_keeps_its_value():
    assert ask("formula_script", {"formula": "w₁x₁", "at": "w₁=2 x1=3"})["inputs"] == {
        "w1": 2,
        "x1": 3,
    }


def test_a_constant_has_nothing_to_nudge():
    assert "no such input" in ask("nudge", {"formula": "2"}, name="", size=0.1)["error"]


def test_a_new_name_starts_where_the_formula_has_a_value():
    bench = Bench({"formula": "-(y*ln(p) + (1 - y)*ln(1 - p))", "at": "y=1"}, None)
    assert "0.6931" in bench.picture() and bench.values == {"y": 1, "p": 0.5}
