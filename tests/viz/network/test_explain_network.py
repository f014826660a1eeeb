import re

import numpy as np
import pytest

from autograd_core.naming import subscript
from nn import MLP, SGD, fit
from viz import draw_network, explain_network
from viz.canvas.scene import Curve
from viz.formats.slides import Slides
from viz.network.record import NetworkPass
from viz.text.blocks import Equation, Matrix

from ..reading import placed


@pytest.mark.parametrize(
    ("output", "loss", "target"),
    [
        ("linear", "mse", [1, 0]),
        ("sigmoid", "bce", [1, 0]),
        ("softmax", "cross_entropy", 0),
        ("softmax", "mse", [1, 0]),
    ],
)
def test_the_layers_numbers_are_the_matrix_formulas(output, loss, target):
    model, x = MLP(3, [4, 2], output=output, dropout=0.2, seed=1), np.array([0.5, -1, 2])
    W1, W2 = (np.array(layer.get_weights()) for layer in model.layers)
    a1 = np.tanh(W1 @ x)
    z = 0.8 * W2 @ a1
    p = {"linear": z, "sigmoid": 1 / (1 + np.exp(-z)), "softmax": np.exp(z) / np.exp(z).sum()}[
        output
    ]
    delta2 = (p - [1, 0]) / (2 if loss == "bce" else 1)
    if (output, loss) == ("softmax", "mse"):
        delta2 = (np.diag(p) - np.outer(p, p)) @ delta2
    delta1 = 0.8 * W2.T @ delta2 * (1 - a1**2)
    first, second = NetworkPass(model, x, target, loss).layers
    assert [*second.a, *second.delta, *first.delta] == pytest.approx([*p, *delta2, *delta1])
    assert first.by_weight == pytest.approx(np.outer(delta1, x))
    assert second.by_weight == pytest.approx(np.outer(delta2, 0.8 * a1))
    assert f"{delta1[2]:.4g}".replace("e-0", "e-") in str(explain_network(model, x, target, loss))


def test_a_training_step_is_told_without_being_taken():
    model = MLP(2, [2, 1], seed=0)
    before = [(p.data, p.grad) for p in model.parameters()]
    text = str(explain_network(model, [1, 2], 1, lr=0.05, digits=8))
    assert [(p.data, p.grad) for p in model.parameters()] == before
    losses = fit(model, [[1, 2]], [1], optimizer=SGD(model.parameters(), 0.05), epochs=2).loss
    assert text.endswith("L: {:.8g} → {:.8g}".format(*losses)) and "(W⁽²⁾)ᵀ δ⁽²⁾ ⊙ g′(z⁽¹⁾)" in text


def worked_out(side):
    """One side of an equation, computed from the matrices and signs that it shows."""
    code, matrices = "", []
    for part in side[1:]:
        if isinstance(part, Matrix):
            rows = [[float(cell.text.replace("−", "-")) for cell in row] for row in part.rows]
            code += " @ " * code.endswith("]") + f"m[{len(matrices)}]"
            matrices.append(np.array(rows))
        else:
            sign = part.text.translate(str.maketrans("−⊙·", "-**"))
            code += sign + "*" * bool(re.fullmatch(r"- [\d.]+", sign))
    return eval(code, {"m": matrices})


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    ("output", "loss"),
    [("tanh", "mse"), ("softmax", "mse"), ("sigmoid", "bce"), ("softmax", "cross_entropy")],
)
def test_the_arithmetic_on_the_slides_is_true(output, loss, seed):
    model = MLP(2, [2, 2], output=output, dropout=0.2, seed=seed)
    walk = explain_network(model, [0.7 * seed, -1.3], [1, 0], loss)
    equations = [b.sides() for f in walk.steps() for b in f.blocks if isinstance(b, Equation)]
    shown = [s[-2:] for s in equations if len(s) > 2 and any(isinstance(p, Matrix) for p in s[-2])]
    assert len(shown) == 10  # for each layer: z, δ, the gradient and two updates
    for working, result in shown:
        assert worked_out(working) == pytest.approx(worked_out(result), rel=1.5e-3, abs=1e-15)


def test_a_weights_label_gives_way_to_its_gradient():
    for slide in Slides(explain_network(MLP(2, [2, 1], "relu", seed=0), [1, 2], 1)):
        places = [(round(x), round(y)) for _, x, y, _ in placed(slide)]
        assert len(places) == len(set(places))


def test_mazurs_update_shows_in_the_picture_with_its_biases():
    model = MLP(2, [2, 2], "sigmoid", "sigmoid")
    model.layers[0].set_weights([[0.15, 0.20], [0.25, 0.30]], biases=0.35)
    model.layers[1].set_weights([[0.40, 0.45], [0.50, 0.55]], biases=0.60)
    for digits, new in ((4, "0.1498"), (9, "0.149780716")):
        first, *_, last = Slides(explain_network(model, [0.05, 0.1], [0.01, 0.99], digits=digits))
        before, after = ({text for text, *_ in placed(slide)} for slide in (first, last))
        assert {"0.15", "b = 0.35"} <= before - after and new in after


def test_a_line_takes_its_weight_s_new_sign():
    model = MLP(1, [1], output="linear")
    model.layers[0].set_weights([[-0.5]], biases=[0])
    slides = list(Slides(explain_network(model, [1], 2, lr=0.2)))  # w becomes −0.5 + 0.2 · 5

    def is_dashed(slide):
        lines = (p.item for p in slide.flattened() if isinstance(p.item, Curve))
        return next(line for line in lines if line.thickness == 5).dashed

    assert (is_dashed(slides[0]), is_dashed(slides[-1])) == (True, False)


@pytest.mark.parametrize("sizes", [(4, 8, 3), (5, 5, 5), (12, 6, 6, 2)])
def test_large_matrices_leave_room_for_the_whole_net(sizes):
    walk = explain_network(MLP(sizes[0], sizes[1:], seed=0), [0.3] * sizes[0], [1] * sizes[-1])
    for slide in Slides(walk):
        assert {"Input", "Loss", "x" + subscript(sizes[0])} <= {t for t, *_ in placed(slide)}


def test_the_last_slide_has_the_new_pass():
    model = MLP(1, [1], output="linear")
    model.layers[0].set_weights([[-0.5]], biases=[0])
    *_, last = Slides(explain_network(model, [1], 2, lr=0.1))  # w and b each gain 0.1 · 5
    assert {text for text, *_ in placed(last) if text[:3] in ("z =", "δ =")} == {"z = 0.5"}


def test_later_training_does_not_reach_a_walkthrough(tmp_path):
    model = MLP(2, [2, 1], seed=0)
    walk = explain_network(model, [1, 2], 1)
    kinds = [tmp_path / "walk.html", tmp_path / "walk.tex"]
    before = [walk.save(path).read_bytes() for path in kinds]
    for parameter in model.parameters():
        parameter.data = 7.0
    assert [walk.save(path).read_bytes() for path in kinds] == before
    assert {parameter.data for parameter in model.parameters()} == {7.0}


@pytest.mark.parametrize("target", range(10))
def test_the_true_class_is_never_left_out(target):
    model = MLP(2, [10], output="softmax", seed=0)
    walk = explain_network(model, [1, 2], target, "cross_entropy")
    shown = {text for text, *_ in placed(list(Slides(walk))[4])}  # δ = ŷ − y
    assert {
        "1",
        "a⁽¹⁾" + subscript(target + 1),
        f"y = {target} (a{subscript(target + 1)})",
    } <= shown


def test_inputs_and_classes_have_their_names():
    model = MLP(2, [2, 3], output="softmax", seed=0)
    model.input_names, model.class_names = ("length", "<b>width"), ("oak", "ash", "elm")
    walk = explain_network(model, [1, 2], "ash", "cross_entropy")
    assert "x₂ is “<b>width" in str(walk) and "The true class is ash." in str(walk)
    shown = {text for text, *_ in placed(next(iter(Slides(walk))))}
    assert {"length", "<b>width", "oak", "ash", "elm", "y = ash"} <= shown


def test_a_well_learnt_point_keeps_short_weights():
    model = MLP(1, [1], output="sigmoid")
    model.layers[0].set_weights([[14.321]], biases=[0.5])
    walk = explain_network(model, [1], 1, "bce", lr=0.1)
    shown = " ".join(text for slide in Slides(walk) for text, *_ in placed(slide))
    assert "too small to see" in str(walk) and not re.search(r"14\.32\d", shown)


def test_a_title_a_caption_and_colours_of_one_s_own(tmp_path):
    own = {"title": "Week 3", "caption": "Mind the sign.", "theme": {"gradient": "#123456"}}
    for x in ([1, 2], [[1, 2]]):
        model, y = MLP(2, [2, 1], seed=0), [1]
        for thing, kind in ((explain_network, "html"), (draw_network, "svg")):
            page = thing(model, x, y, **own).save(tmp_path / f"own.{kind}").read_text()
            assert all(part in page for part in ("Week 3", "Mind the sign.", "#123456"))


def test_practice_asks_for_each_delta_and_a_weight_s_gradient():
    model = MLP(2, [2, 1], "relu")
    model.layers[0].set_weights([[1, -2], [3, 0.5]], biases=0)
    model.layers[1].set_weights([[4, -1]], biases=0)
    asked = Slides(explain_network(model, [1, 2], 0)).show.questions()
    # a = (0, 4) and ŷ = −4, so δ is −8 at the output, and 8 at the open ReLU.
    assert {frame: q["right"][0] for frame, q in asked.items()} == {6: -8, 7: -32, 8: 8, 9: 16}


@pytest.mark.parametrize(("output", "loss"), [("tanh", "mse"), ("sigmoid", "bce")])
def test_a_question_s_hint_works_out_to_its_answer(output, loss):
    model = MLP(3, [4, 2], output=output, dropout=0.2, seed=0)
    asked = Slides(explain_network(model, [1, 2, -1], [1, 0], loss)).show.questions()
    for question in asked.values():
        hint = re.sub("<.*?>", "", question["otherwise"]).removeprefix("Work out ")[:-1]
        worked = eval(hint.translate(str.maketrans("−·", "-*")))
        assert worked == pytest.approx(question["right"][0], rel=0.01)
    assert sum("factor 0.8" in question["given"] for question in asked.values()) == 2 < len(asked)
