"""Questions on Arrays. With q = W x = (0.22, 0.26) and f = ‖q‖², ∂f/∂W is 2q xᵀ."""

import json
import re

import numpy as np
import pytest
from pypdf import PdfReader

import nn
from autograd_core import Array, gradients
from tests.viz.matrix_graphs import MATRIX_GRAPHS, norm, numbers, two_layers
from viz import exercises, worksheet
from viz.graph.arrays import is_view

f, NAMES = norm()
W, x = NAMES["W"], NAMES["x"]
BY_W = [[0.088, 0.176], [0.104, 0.208]]


def lines(handout):
    return [" ".join(line.split()) for line in str(handout).splitlines() if line]


def test_the_blank_has_the_shape_and_the_key_fills_it_in_every_format(tmp_path):
    sheet = worksheet(f, NAMES, ask={W: 3})
    assert {"q = W x", "f = ‖q‖²"} < {*lines(sheet)}
    assert lines(sheet)[-2:] == [
        "∂f/∂W = [ ________ ________ ] (3 points)",
        "[ ________ ________ ]",
    ]
    assert lines(sheet.key)[len(lines(sheet)) - 2] == "∂f/∂W = [ 0.088 0.176 ] (3 points)"
    for suffix in ("pdf", "md", "tex", "html", "txt"):
        paths = [each.save(tmp_path / f"{id(each)}.{suffix}") for each in (sheet, sheet.key)]
        empty, filled = (
            PdfReader(p).pages[0].extract_text() if suffix == "pdf" else p.read_text("utf-8")
            for p in paths
        )
        assert "0.176" in filled and "0.176" not in empty and "0.8" in empty


def test_a_student_fills_it_in_on_a_page(visit, tmp_path):
    sheet = worksheet(f, NAMES, ask={"value f": 1, W: 3})
    page = visit(sheet.save(tmp_path / "q.html"))
    a, b, c, d = (field.bounding_box() for field in page.locator(".matrix input").all())
    assert a["y"] == b["y"] < c["y"] == d["y"] and a["x"] == c["x"] < b["x"] == d["x"]
    typed = ["0.116", "0.088", "0.176", "0.104", "9"]
    for field, answer in zip(page.locator(".equation input").all(), typed, strict=True):
        field.fill(answer)
    with page.expect_download() as download:
        page.click("#save")
    feedback = sheet.check(json.loads(download.value.path().read_text("utf-8"))["answers"])
    assert feedback.points == 3.25 and feedback.first_error.label == "∂f/∂W₂₂"


@pytest.mark.parametrize("answer", [BY_W, np.array(BY_W), Array(BY_W), str(BY_W)])
@pytest.mark.parametrize("key", [W, "W", "df/dW"])
def test_an_answer_is_a_nested_list(key, answer):
    assert worksheet(f, NAMES, ask={W: 3}).check({key: answer}).points == 3


@pytest.mark.parametrize(
    "answer", [0.088, [], [[]], BY_W[0], [[1, 2], [3]], [1, [2]], "[1,", [1] * 4]
)
def test_another_shape_is_named(answer):
    feedback = worksheet(f, NAMES, ask=[W, x]).check({"W": answer, x: [[-0.112], [0.636]]})
    assert feedback.points == 1 and "shape 2 × 2" in feedback.unreadable[0]


def test_an_error_is_carried_from_array_to_array():
    sheet = worksheet(f, NAMES, lr=0.5, ask={"value q": 2, "q": 1, W: 3, "new W": 1})
    q = np.array([0.22, 0.35])
    by_w = np.outer(2 * q, x.data)
    answers = {"value q": q, "q": 2 * q, "W": by_w, "new W": W.data - 0.5 * by_w}
    feedback = sheet.check(answers)
    assert (feedback.points, feedback.out_of) == (6, 7) and len(feedback.errors) == 1
    assert sheet.check({W: np.transpose(BY_W)}).points == 1.5
    assert sheet.check({W: [[0.088, None], ["", "2x"]]}).points == 0.75
    assert sheet.score({label: np.zeros_like(given) for label, given in answers.items()}) == 0


@pytest.mark.parametrize("slip", [0, 0.3])
def test_a_two_layer_net_worked_in_numpy_to_three_digits(slip):
    L, names = two_layers()
    X, W1, b1, W2, b2 = (np.array(names[name].data) for name in ("X", "W1", "b1", "W2", "b2"))
    three = np.vectorize(lambda number: float(f"{number:.3g}"))
    H = three(np.maximum(X @ W1 + b1, 0))
    H[0, 1] += slip
    e = three(np.exp(three(H @ W2 + b2)))
    delta = three((three(e / e.sum(1, keepdims=True)) - np.eye(2)[[0, 1, 1]]) / 3)
    by_w1 = X.T @ (three(delta @ W2.T) * (X @ W1 + b1 > 0)) + 0.02 * W1
    answers = {"value H": H, "W2": three(H.T @ delta + 0.02 * W2), "W1": three(by_w1)}
    sheet = worksheet(L, names, ask={"value H": 9, "W2": 1, "W1": 1})
    assert sheet.check(answers).points == (10 if slip else 11)
    hints = sheet.check({"W1": np.full((2, 3), 7)}).text()
    assert not re.search("[vUVST][₁-₉]", hints)


@pytest.mark.parametrize("name", sorted(MATRIX_GRAPHS.keys() - {"digits"}))
def test_with_no_ask_each_named_array_is_asked_for(name):
    y, names = MATRIX_GRAPHS[name]()
    sheet = worksheet(y, names)
    arrays = [held for held in names.values() if isinstance(held, Array) and not is_view(held)]
    feedback = sheet.check({a: np.reshape(gradients(y, a.entries), a.shape) for a in arrays})
    assert len(feedback.marks) >= sum(a.size for a in arrays) - 3 and not feedback.errors
    assert sheet.score(dict.fromkeys(sheet.blanks, 0)) <= 0.1
    assert sheet.score(dict.fromkeys(sheet.blanks, 1)) <= 0.1 and sheet.key.blocks()


def test_an_entry_that_the_loss_does_not_use_is_not_asked_for():
    z = Array([1.0, 2.0], "z")
    p = nn.softmax(z).named("p")
    sheet = worksheet(-p[0].log(), ask=["value p"])
    assert lines(sheet)[-1] == "[ – ]" and sheet.score({"value p": [0.269, 0.731]}) == 1


def test_a_layer_s_weights_can_be_asked_for_as_a_matrix():
    sheet = worksheet(nn.MLP(2, [2, 1], seed=0)(Array([1, 2], "x")).sum(), ask={"W⁽¹⁾": 2})
    assert len(sheet.blanks) == 4 and "z⁽¹⁾ = W⁽¹⁾ x + b⁽¹⁾" in lines(sheet)


def test_the_model_says_what_each_name_in_a_blank_stands_for():
    y = nn.MLP(2, [2, 1], seed=0)([0.5, 3]).named("y")
    assert {"y = a⁽²⁾₁", "v₂ = w⁽¹⁾₁₂ · 3"} < {*lines(worksheet(y, ask=["v2"]))}


def test_a_formula_may_hold_matrices_of_constants():
    [sheet] = exercises(seed=1, formula="q = [[1, 2], [3, 4]] @ [a, b]; L = sum(q^2)")
    assert sheet.blanks[:2] == ["value q₁", "value q₂"] and "∂L/∂a = ________" in lines(sheet)


def test_the_limits_count_what_is_shown():
    chain = Array([0.5, 1.0], "x")
    for _ in range(60):
        chain = chain.tanh()
    large = (Array(numbers(0, *shape)).sum() for shape in [(11,), (60, 60)])
    for y in (chain.sum(), *large):
        with pytest.raises(ValueError, match="a worksheet holds 60 nodes"):
            worksheet(y)
    with pytest.raises(ValueError, match=r"the blanks are value q, value f, ∂f/∂q, ∂f/∂W, ∂f/∂x$"):
        worksheet(f, NAMES, ask=["value W"])
