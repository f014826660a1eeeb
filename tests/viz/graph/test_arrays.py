"""Backprop through matrices: what the pictures and the steps say, and that it is true."""

import pickle
import re
import subprocess

import numpy as np
import pytest
from pypdf import PdfReader

import nn
from autograd_core import Array, Value, define_op, gradients, group, parse, total
from viz import TooLargeError, draw, explain, plain
from viz.formats.slides import Slides
from viz.text.blocks import Bracket, Equation, Matrix

from ...autograd_core.test_array import random_program
from ..matrix_graphs import MATRIX_GRAPHS, norm, residual, two_layers
from ..reading import placed, texts


def said(walk):
    return " ".join(str(walk).split())


def on_slides(walk):
    return [" ".join(plain(frame.caption()).split()) for frame in Slides(walk).frames]


def test_the_key_step_of_cs231n_has_the_rule_the_numbers_and_one_entry():
    [step] = [words for words in on_slides(explain(*norm())) if "back to W" in words]
    assert "∂f/∂W = ∂f/∂q xᵀ = 2q xᵀ" in step
    assert all(part in step for part in ("0.088 0.176", "0.104 0.208", "2 × 1", "1 × 2", "2 × 2"))
    assert "∂f/∂W₁₂ = ∂f/∂q₁ × x₂ = 0.44 × 0.4 = 0.176" in step


def test_a_wire_has_the_value_above_and_the_gradient_below():
    at = {words: (x, y) for words, x, y, _ in placed(draw(*norm()).scene)}
    assert at["−0.3"][1] < at["W"][1] < at["0.088"][1] and at["W"][0] < at["0.088"][0] < at["@"][0]
    assert {"2 × 2", "q"} <= at.keys()


def test_the_handout_is_one_page(pdflatex, tmp_path):
    explain(*norm()).save(tmp_path / "norm.tex")
    command = [pdflatex, "-interaction=nonstopmode", "norm.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert len(PdfReader(tmp_path / "norm.pdf").pages) == 1


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("two_layers", ["= (P - y)/3", "Hᵀ ∂L/∂", "⊙ 1[", "Σ_rows ∂L/∂", "W₂ is used in 2 places"]),
        ("attention", ["∂L/∂V = Aᵀ ∂L/∂Y", "∂L/∂K = ", "ᵀ Q", "X is used in 3 places"]),
        ("convolution", ["∂L/∂K = conv(X, ∂L/∂C)", "conv(∂L/∂C, flip(K), padding 1)"]),
        ("batch_norm", ["X is used in 3 places", "∂L/∂β = Σ_rows ∂L/∂Y"]),
        ("layers_on_a_batch", ["∂L/∂W⁽¹⁾ = (∂L/∂z⁽¹⁾)ᵀ X", "= (a⁽²⁾ - y)/3"]),
    ],
)
def test_the_textbook_s_rules_appear(name, rules):
    text = said(explain(*MATRIX_GRAPHS[name]()))
    assert [rule for rule in rules if rule not in text] == []


def test_each_branch_of_a_skip_shows_its_share_and_a_step_adds_them():
    L, names = residual()
    x, W1, W2, h, y = (np.array(names[name].data) for name in ("x", "W1", "W2", "h", "y"))
    skip, through = 2 * y, W1.T @ ((1 - h**2) * (W2.T @ (2 * y)))
    shown = [
        float(t.replace("−", "-")) for t in texts(draw(L, names)) if t[-1].isdigit() and "." in t
    ]
    for entry in (*skip, *through, *(skip + through)):
        assert pytest.approx(entry, rel=5e-3) in shown
    [step] = [words for words in on_slides(explain(L, names)) if "x is used in 2 places" in words]
    assert step.count("from") == 2 and len(x) == 3


def worked_out(side):
    """What a reader gets from the printed numbers, or None where they are not all printed."""
    source, numbers = [], {}
    for before, part in zip([None, *side], side, strict=False):
        if isinstance(part, Matrix):
            if any(not cell.is_number for row in part.rows for cell in row):
                return None
            rows = [[float(cell.text.replace("−", "-")) for cell in row] for row in part.rows]
            numbers[name := f"m{len(numbers)}"] = np.array(rows)
            source.append(f"@ {name}" if isinstance(before, Matrix) else name)
        elif isinstance(part, Bracket):
            source.append(part.text + (f"**({part.power.lstrip('⊙')})" if part.power else ""))
        elif part.is_number or part.text in ("+", "−", "⊙", "×", "/"):
            source.append(part.text.replace("⊙", "*").replace("×", "*"))
        else:
            return None
    return eval(" ".join(source).replace("−", "-"), numbers) if numbers else None


@pytest.mark.parametrize("first_seed", range(0, 24, 8))
def test_the_printed_matrices_multiply_out_and_end_on_the_true_gradients(first_seed):
    checked = 0
    for seed in range(first_seed, first_seed + 8):
        leaves, loss = random_program(seed)
        frames = explain(loss, digits=9).steps()
        for line in (b for frame in frames[1:-1] for b in frame.blocks if isinstance(b, Equation)):
            found = [worked_out(side[1:]) for side in line.sides()[1:]]
            if len(found := [side for side in found if side is not None]) > 1:
                np.testing.assert_allclose(found[0].ravel(), found[1].ravel(), 1e-5, 1e-6)
                checked += 1
        last = [part for block in frames[-1].blocks for part in block.parts]
        printed = [worked_out([part]).ravel() for part in last if isinstance(part, Matrix)]
        for true in gradients(loss, leaves):
            assert any(np.size(true) == p.size and np.allclose(p, np.ravel(true)) for p in printed)
    assert checked > 200


@pytest.mark.parametrize("seed", range(4))
def test_any_array_program_can_be_drawn_and_played(seed, tmp_path):
    _, loss = random_program(100 + seed)
    picture = draw(loss)
    assert picture.scene.width <= 1280 and picture.scene.height <= 720
    assert "->" in picture.source
    assert "<svg" in explain(loss).save(tmp_path / "walk.html").read_text("utf-8")


def test_a_large_net_shows_shapes_and_corners_and_opens_into_one_entry():
    loss, _ = MATRIX_GRAPHS["digits"]()
    assert all(part in " ".join(texts(draw(loss))) for part in ("32 × 64", "8 × 10", "⋱"))
    assert len(Slides(explain(loss)).frames) < 20
    with pytest.raises(TooLargeError, match="2,000"):
        draw(loss, expand=True)


def test_a_gate_opens_into_its_scalar_graph():
    f, names = norm()
    assert "W₁₂ · x₂" not in said(explain(f, names))
    assert "W₁₂ · x₂" in said(explain(f, names, expand="q"))
    first = next(iter(explain(f, names).show((1264, 604)).inside.values()))()
    assert any("W₁₂ · x₂" in plain(frame.blocks) for frame in first.frames)


def test_a_module_on_one_row_is_explained_by_its_matrices():
    model = nn.MLP(2, [3, 2], seed=0)
    text = said(explain(nn.mse(model([0.5, -1]), [0, 1])))
    assert "∂L/∂W⁽¹⁾ = ∂L/∂z⁽¹⁾ xᵀ" in text and "(W⁽²⁾)ᵀ ∂L/∂" in text


def test_names_finds_the_entries_of_numpy_arrays_and_nested_lists():
    W = np.array([[Value(1), Value(2)], [Value(3), Value(4)]])
    U = [[Value(5), Value(6)]]
    y = total(W @ np.array([U[0][0], U[0][1]]))
    text = said(explain(y, locals()))
    assert "W₂₁ · U₁₁" in text and "∂y/∂W₁₂ = 6" in text


def test_groups_count_in_the_order_in_which_they_ran():
    model, L = nn.MLP(1, [2, 1], seed=0), 0
    for x in (10, 20, 30, 40):
        L = model([x]) ** 2 + L
    assert [f"x#{i} = [ {10 * i} ]" in said(explain(L)) for i in (1, 2, 3, 4)] == [True] * 4


def test_only_calls_of_one_module_are_samples_and_a_count_is_no_operand():
    x = Value(2, "x")
    heads = []
    for name in ("Head", "Head", "×", "×"):
        with group(name):
            heads.append((x * 3).tanh())
    nets = [nn.MLP(1, [2, 1], seed=seed)([0.5]) for seed in (0, 1)]
    shown = set(texts(draw(total(heads + nets), expand=[])))
    assert {"Head 1", "Head 2", "×, run 1", "×, run 2", "MLP 1", "MLP 2", "L"} <= shown


def test_a_closed_group_shows_the_name_of_its_result():
    x = Array([1.0, 2.0, 4.0], "x")
    with group("centre"):
        μ = x.mean().named("μ")
        c = (x - μ).named("c")
    with group("spread"):
        S = (c**2).sum().sqrt().named("S")
    shown = " ".join(texts(draw(S * μ, expand=[])))
    assert all(name in shown.replace("→ ", "").split() for name in "μcS")


def test_changed_weights_are_named_and_the_steps_stay_those_of_the_pass():
    f, names = norm()
    before = " ".join(said(explain(f, names)).split())
    names["W"].data = 0
    start, _, rest = " ".join(said(explain(f, names)).split()).partition("The .data of W changed")
    assert start + rest.partition("call rerun() on the output. ")[2] == before
    assert "rerun()" in on_slides(explain(f, names))[0]
    assert "rerun()" in texts(draw(f, names))[-1] and "of W changed" in texts(draw(f, names))[-1]


def test_a_saturated_softmax_still_shows_p_minus_y():
    z = Array([800.0, 0.0], "z")
    [step] = [s for s in on_slides(explain(nn.cross_entropy(nn.softmax(z), 1))) if "to z" in s]
    assert "p - y" in step and step.count("[ -1 ]") == 1


def test_an_embedding_s_rows_get_their_gradients_back():
    E = Array([[1, 2], [3, 4], [5, 6]], "E")
    *_, step, back, _ = on_slides(explain((E[[0, 2, 0]].named("e") * [1, 10]).sum()))
    assert "a share" not in step and "∂y/∂e" in step
    assert "E was used through e = E[[0, 2, 0]]" in back and all(
        r in back for r in ("2 20", "0 0", "1 10")
    )


def test_a_kink_that_rounding_tips_is_named_in_every_form():
    W, x = Array([[0.1, 0.2]], "W"), Array([1, 1], "x")
    walk = explain((W @ x - 0.3).relu().sum())
    assert "exactly on a kink" in said(walk) and "exactly on a kink" in on_slides(walk)[-1]


def test_a_pickled_graph_draws_the_same():
    L, _ = two_layers()
    assert texts(draw(pickle.loads(pickle.dumps(L)))) == texts(draw(L))


@pytest.mark.parametrize(
    ("formula", "line"),
    [
        ("Y = tanh(X); L = sum(Y)", "1 - Y^⊙2"),
        ("m = sum(X, axis=1); L = m@v", "∂L/∂m 𝟏ᵀ"),
        ("m = sum(X, axis=0); L = m@w", "𝟏 (∂L/∂m)ᵀ"),
        ("z = v@X; L = z@w", "z = Xᵀ v"),
        ("Y = X/w; L = sum(Y)", "X/w²"),
        ("L = mse(X*w, X)", "(U - X)/3"),
    ],
)
def test_a_formula_is_true_as_matrix_algebra(formula, line):
    values = {"X": [[1, 2, 4], [3, 5, 9]], "v": [1, 2], "w": [1, 2, 3]}
    assert line in str(explain(parse(formula, values, [nn.mse])))


def test_a_flat_list_counts_from_one_beside_a_matrix():
    W, x = Array([[1, 2], [3, 4]], "W"), [Value(5), Value(6)]
    told = said(explain(W[0, 1] * x[1] + (W * 2).sum(), {"x": x}))
    assert "x₂ = 6" in told and "x[" not in told
    assert "x[1] = 6" in said(explain(x[0] * x[1], {"x": x}))


def test_a_number_is_not_named_like_an_entry_of_a_vector():
    assert "v₁ = Σ" not in said(explain(Array([1, 2], "v").sum() / 2))


def test_a_box_sets_its_array_in_brackets():
    shown = texts(draw((Array([[1, 2], [3, 4]], "W") * 5).sum(), direction="TB"))
    assert {"shape 2 × 2", "[[1, 2]", "[3, 4]]", "[[5, 5]"} <= set(shown)


def test_a_notation_is_refused_where_a_gradient_would_have_a_node_s_name():
    with pytest.raises(ValueError, match="da would be both a node and the gradient at a"):
        explain(Value(1, "a") * Value(2, "da"), notation="d")


def test_an_array_s_number_is_a_subscript_even_if_it_is_0():
    assert "h₀" in said(explain((Array([1, 2], "h0") * Array([3, 4], "h1")).sum()))


def test_a_step_says_what_an_unnamed_result_stands_for():
    steps = on_slides(explain(*two_layers(), forward=False))
    [step] = [words for words in steps if "‖W₂‖²" in words and "‖W₁‖² and" in words][:1]
    first, second = re.search(r"= (\S+) \+ (\S+) back", step).groups()
    assert f"where {first} = ‖W₁‖² and {second} = ‖W₂‖²." in step


def test_a_loss_s_numbers_follow_its_formula_and_keep_its_constants_whole():
    loss = nn.mse(Array([0.5, 2.0, 1.0], "p"), [1, 0, 1])
    [step] = [words for words in on_slides(explain(loss, decimals=2)) if "back to p" in words]
    assert "∂L/∂p = 2(p - y)/3 = 2 (" in step and ") / 3 =" in step and "∂L/∂L" not in step


def test_the_two_uses_in_a_square_are_told_apart():
    x = Array([1.0, 2.0], "x")
    assert all(f"back to x on the {side}." in said(explain(x @ x)) for side in ("left", "right"))


@pytest.mark.parametrize("name", ["two_layers", "lstm"])
def test_the_result_s_slides_have_each_weight_and_one_line_each(name):
    loss, names = MATRIX_GRAPHS[name]()
    results = [f for f in Slides(explain(loss, names)).frames if f.phase == "Result"]
    assert all(len(frame.blocks) == 1 for frame in results)
    told = " ".join(plain(frame.blocks) for frame in results)
    weights = [a for a in names.values() if isinstance(a, Array) and a.values()[0].parameter]
    assert told.count("∂L/∂W") + told.count("∂L/∂b") == len(weights) == 4


def test_a_rule_with_three_branches_shows_them_all():
    huber = define_op(
        "huber",
        lambda a: a * a / 2 if abs(a) <= 1 else abs(a) - 0.5,
        lambda out, a: (1.0 if a > 1 else -1.0 if a < -1 else a,),
    )
    text = str(explain(huber(Array([0.5, 2], "x")).sum()))
    assert "1[x > 1] + (x ⊙ 1[x ≥ -1] - 1[x < -1]) ⊙ 1[x ≤ 1]" in text


def test_a_losses_targets_never_take_the_name_y_from_the_user():
    x, y = Value(1, "x"), Value(2, "y")
    assert "∂L/∂y = 2" in str(explain(nn.mse(x, y)))
    y = (2 * Array([1, 2], "x")).named("y")
    assert "L = MSE(y, t)" in str(explain(nn.mse(y, [0, 1])))


def test_a_difference_that_cancels_shows_the_digits_that_make_it():
    text = said(explain(((Array([1000.5, 1001], "x") - 1000.25) ** 2).sum()))
    assert "= [ 1000.5 ] - 1000.25 = [ 0.25 ]" in text


def test_shares_that_do_not_fit_a_slide_are_added_in_full_for_one_entry():
    X = Array(np.arange(12.0).reshape(4, 3) ** 2 / 7, "X")
    loss = (((X - X.mean(axis=0)) * X).sin()).sum().named("L")
    [step] = [words for words in on_slides(explain(loss)) if "X is used in 3 places" in words]
    name, terms, result = step.split("One entry: ")[1].split(" = ")
    shares = [float(term.strip("()")) for term in terms.split(" + ")]
    assert name == "∂L/∂X₁₂" and len(shares) == 3 and "⋯" not in step and "⋮" not in step
    assert sum(shares) == pytest.approx(float(result), rel=1e-3)
    assert float(result) == pytest.approx(gradients(loss, [X[0, 1]])[0], rel=1e-3)


def test_numbers_say_how_they_are_broadcast_and_that_a_power_is_by_entry():
    X, γ = Array([[1, 2], [3, 5]], "X"), Array([2, 3], "γ")
    text = said(explain(((γ * (X - X.mean(axis=1, keepdims=True))) ** 2).sum()))
    assert all(part in text for part in ("on each column", "on each row", ")^⊙2"))


def test_a_constant_is_not_named_like_the_user_s_arrays():
    cell = Array([0.3, 0.5], "c_0")
    assert "- k" in said(explain(((cell - [1, 0]) ** 2).sum()))
