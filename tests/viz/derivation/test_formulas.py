"""`derive` gives the formulas of four textbooks in their own notation, and stays short."""

import shutil
import subprocess

import numpy as np
import pytest

import nn
from autograd_core import Array, Value, parse, tanh
from demos.cli import main
from viz import derive


def lines(derivation):
    return {line.strip() for line in str(derivation).splitlines()}


def function_of(derivation):
    scope = {}
    exec(derivation.code(), scope)
    return scope["gradients"]


def test_the_chain_comes_first_and_then_the_gradient_in_its_order():
    text = str(derive("a = σ(w*x + b); L = (a - y)^2"))
    chain = text.index("∂L/∂w = ∂L/∂a · ∂a/∂w\n")
    assert chain < text.index("∂L/∂w = 2(a - y) · a(1 - a) · x\n")


def test_the_sigmoid_circuit_of_cs231n():
    formula = "dot = w[0]*x[0] + w[1]*x[1] + w[2]; f = σ(dot)"
    at = {"w": [2, -3, -3], "x": [-1, -2]}
    derivation = derive(formula, at, notation="d")
    assert {"ddot = f(1 - f)", "dw = [ddot · x[0], ddot · x[1], ddot]"} <= lines(derivation)
    assert "ddot = f * (1 - f)" in derivation.code()
    found = function_of(derivation)(**at)
    assert found["w"] == pytest.approx([-0.20, -0.39, 0.20], abs=0.005)
    assert found["x"] == pytest.approx([0.39, -0.59], abs=0.005)


def test_the_sigmoid_circuit_gate_by_gate():
    derivation = derive("f = 1/(1 + exp(-(w0*x0 + w1*x1 + w2)))")
    found = function_of(derivation)(w0=2, x0=-1, w1=-3, x1=-2, w2=-3)
    published = {"w0": -0.20, "x0": 0.39, "w1": -0.39, "x1": -0.59, "w2": 0.20}
    assert found == pytest.approx(published, abs=0.005)


def test_the_staged_backward_pass_of_cs231n():
    code = derive(
        "sigy = σ(y); num = x + sigy; sigx = σ(x); xpy = x + y; xpysqr = xpy^2;"
        "den = sigx + xpysqr; invden = 1/den; f = num * invden"
    ).code()
    assert {
        "dnum = invden",
        "dinvden = num",
        "dden = -dinvden / den ** 2",
        "dsigx = dden",
        "dxpysqr = dden",
        "dxpy = 2 * dxpysqr * xpy",
        "dsigy = dnum",
        '"x": dnum + dsigx * sigx * (1 - sigx) + dxpy,',
        '"y": dsigy * sigy * (1 - sigy) + dxpy,',
    } <= lines(code)


def d2l():
    W1, W2 = Array(np.ones((3, 2)), "W^{(1)}"), Array(np.ones((2, 3)), "W^{(2)}")
    x, y, decay = Array([1, 2], "x"), Array([0, 1], "y"), Value(0.1, r"\lambda")
    z = (W1 @ x).named("z")
    h = z.map(tanh, "φ").named("h")
    o = (W2 @ h).named("o")
    L = nn.half_squared_error(o, y).named("L")
    s = (decay / 2 * ((W1**2).sum() + (W2**2).sum())).named("s")
    return derive((L + s).named("J"), wrt=[W2, W1])


def test_the_mlp_with_weight_decay_of_d2l():
    assert {
        "s = λ/2 · (‖W⁽¹⁾‖² + ‖W⁽²⁾‖²)",
        "∂J/∂L = 1",
        "∂J/∂s = 1",
        "∂J/∂o = ∂J/∂L · ∂L/∂o",
        "∂J/∂W⁽²⁾ = ∂J/∂o · ∂o/∂W⁽²⁾ + ∂J/∂s · ∂s/∂W⁽²⁾",
        "∂J/∂W⁽²⁾ = ∂J/∂o hᵀ + λ W⁽²⁾",
        "∂J/∂h = (W⁽²⁾)ᵀ ∂J/∂o",
        "∂J/∂z = ∂J/∂h ⊙ φ′(z)",
        "∂J/∂W⁽¹⁾ = ∂J/∂z xᵀ + λ W⁽¹⁾",
    } <= lines(d2l())


PRINCE = (
    "f₀ = β₀ + ω₀*x; h₁ = sin(f₀); f₁ = β₁ + ω₁*h₁; h₂ = exp(f₁); f₂ = β₂ + ω₂*h₂;"
    "h₃ = cos(f₂); f₃ = β₃ + ω₃*h₃; ℓ = (f₃ - y)^2"
)


def test_the_toy_model_of_prince():
    derivation = derive(PRINCE)
    assert {
        "∂ℓ/∂f₃ = 2(f₃ - y)",
        "∂ℓ/∂h₃ = ∂ℓ/∂f₃ · ∂f₃/∂h₃",
        "∂ℓ/∂h₃ = ∂ℓ/∂f₃ · ω₃",
        "∂ℓ/∂f₂ = -∂ℓ/∂h₃ · sin(f₂)",
        "∂ℓ/∂f₁ = ∂ℓ/∂h₂ · h₂",
        "∂ℓ/∂f₀ = ∂ℓ/∂h₁ · cos(f₀)",
        "∂ℓ/∂β₂ = ∂ℓ/∂f₂",
        "∂ℓ/∂ω₂ = ∂ℓ/∂f₂ · h₂",
        "∂ℓ/∂ω₀ = ∂ℓ/∂f₀ · x",
    } <= lines(derivation)
    at = {"β0": 1, "β1": 2, "β2": -3, "β3": 0.4, "ω0": 0.1, "ω1": -0.4, "ω2": 2, "ω3": 3}
    found = function_of(derivation)(x=2.3, y=2, **at)
    published = [2.281, -17.060, -1.683, 0.745]  # in the book's notebook 7.1
    assert [found[f"β{k}"] for k in "₀₁₂₃"] == pytest.approx(published, abs=0.0005)


def nielsen():
    a, y = Array([1, 2], "a^1"), Array([0, 1], "y")
    for layer in (2, 3):
        w, b = Array(np.eye(2), f"w^{layer}"), Array([0, 0], f"b^{layer}")
        a = (w @ a + b).named(f"z^{layer}").sigmoid().named(f"a^{layer}")
    return derive((((a - y) ** 2).sum() / 2).named("C"))


def test_the_four_equations_of_nielsen():
    assert {
        "δ³ = ∂C/∂z³ = (a³ - y) ⊙ σ′(z³) = (a³ - y) ⊙ a³ ⊙ (1 - a³)",
        "δ² = ∂C/∂z² = ((w³)ᵀ δ³) ⊙ σ′(z²) = ((w³)ᵀ δ³) ⊙ a² ⊙ (1 - a²)",
        "∂C/∂b² = δ²",
        "∂C/∂w³ = δ³ (a²)ᵀ",
    } <= lines(nielsen())


@pytest.mark.parametrize("x", [[1.0, 2.0], Array([1, 2], "x")])
@pytest.mark.parametrize("scale", [1, 1e4])  # at saturation, a loss makes other nodes
def test_an_mlp_gives_the_delta_recursion_and_p_minus_y(x, scale):
    model = nn.MLP(2, [3, 2], "relu", output="softmax", seed=0)
    model.layers[1].set_weights([[0, 0, 0], [0, 0, 0]], [scale, 0])
    assert {
        "δ⁽²⁾ = ∂L/∂z⁽²⁾ = a⁽²⁾ - y",
        "δ⁽¹⁾ = ∂L/∂z⁽¹⁾ = ((W⁽²⁾)ᵀ δ⁽²⁾) ⊙ ReLU′(z⁽¹⁾) = ((W⁽²⁾)ᵀ δ⁽²⁾) ⊙ 1[z⁽¹⁾ > 0]",
        "∂L/∂W⁽²⁾ = δ⁽²⁾ (a⁽¹⁾)ᵀ",
        "∂L/∂W⁽¹⁾ = δ⁽¹⁾ xᵀ",
        "∂L/∂b⁽¹⁾ = δ⁽¹⁾",
    } <= lines(derive(nn.cross_entropy(model(x), 1)))


@pytest.mark.parametrize(
    ("formula", "line"),
    [
        ("f = relu(x)", "∂f/∂x = 1[x > 0]"),
        ("f = abs(x)", "∂f/∂x = 1[x > 0] - 1[x < 0]"),
        ("f = max(x, y)", "∂f/∂x = 1[x > y] + 1/2 · 1[x = y]"),
        ("f = leaky_relu(x, 0.1)", "∂f/∂x = 1[x > 0] + 0.1 · 1[x ≤ 0]"),
        ("f = 3*(2*x)^3/4", "∂f/∂x = 9/2 · (2x)²"),
        ("f = x*x + x - x", "∂f/∂x = 2x"),
        ("f = w₁*x₁", "∂f/∂w₁ = x₁"),
        ("f = x*y  # not sum(x @ y)", "f = x · y"),
        ("f = x^T A x", "∂f/∂A = x xᵀ"),
        ("f = SUM(x*y)", "x, y are vectors."),
        ("f = x/y", "∂f/∂y = -x/y²"),
        ("f = 2^x", "∂f/∂x = f · ln(2)"),
        ("f = ln(x - y) + ln(y - x)", "∂f/∂y = -1/(x - y) + 1/(y - x)"),  # it is nowhere defined
        ("q = W@x; f = ‖q‖²", "∂f/∂W = 2q xᵀ"),
        ("f = xᵀ A x", "∂f/∂x = A x + Aᵀ x"),
        ("p = softmax(z); L = cross_entropy(p, y)", "∂L/∂z = p - y"),
        ("m = sum(X, axis=1); L = m@w", "∂L/∂X = w 𝟏ᵀ"),
        ("m = mean(X, axis=0); L = m@w", "∂L/∂X = 1/n · 𝟏 wᵀ"),
        ("L = sum(X^3)", "∂L/∂X = 3X^⊙2"),
        ("L = mse(p, y)", "∂L/∂p = 2/n · (p - y)"),
        ("L = ‖X@β - y‖² + λ*‖β‖²", "X is a matrix; β, y are vectors; λ is a number."),
        ("L = sum(W@X + b)", "W, X are matrices; b is a column."),
        ("L = sum(X@W.T + b)", "W, X are matrices; b is a vector."),
        ("L = mse(X@w + b, y)", "X is a matrix; w, y are vectors; b is a number."),
        ("L = ‖Q Kᵀ/sqrt(d)‖²", "K, Q are matrices; d is a number."),
        ("L = cross_entropy(softmax(z/τ), y)", "z, y are vectors; τ is a number."),
        ("L = sum(x/y)", "x, y are vectors."),
        ("L = sum((X*A).T)", "X, A are matrices."),
        ("L = C*sum(x/‖y‖)/N", "y, x are vectors; C, N are numbers."),
        ("L = sum((x - mean(x))^3)", "x is a vector."),
        ("L = (θᵀx - y)^2 + λ/2*‖θ‖²", "θ, x are vectors; y, λ are numbers."),
        ("m = mean(X, axis=1); L = ‖X - m‖²", "L = ‖X - m‖²"),
        ("m = mean(X, axis=1, keepdims=True); L = ‖X - m‖²", "L = ‖X - m 𝟏ᵀ‖²"),
        ("L = sum(softmax(Z)^2)", "softmax works on each row."),
        ("L = binary_cross_entropy(p, y)", "L = binary cross-entropy(p, y)"),
        ("f = x/sqrt(v + ε)", "∂f/∂v = -x/(2(v + ε)) · 1/√(v + ε)"),
        (r"\hat{y} = \theta*h_{t-1} + b^{[1]}", "∂ŷ/∂θ = hₜ₋₁"),
        ("a = σ(w@x + b); L = (a - y)^2", "w, x are vectors; b, y are numbers."),
    ],
)
def test_a_formula_with_no_values(formula, line):
    assert line in lines(derive(formula))


def test_values_give_only_shapes():
    assert "∂L/∂x = 1/x" in lines(derive("L = sum(ln(x))", {"x": [-1, 0]}))


def test_attention_names_what_queries_and_keys_share():
    assert {
        "∂L/∂S = A ⊙ (∂L/∂A - (Σ_columns (∂L/∂A ⊙ A)) 𝟏ᵀ)",
        "∂L/∂Q = ∂L/∂S K",
        "∂L/∂K = (∂L/∂S)ᵀ Q",
    } <= lines(derive("S = Q Kᵀ; A = softmax(S); Y = A V; L = sum(Y^2)"))


def test_deltas_are_numbered_from_the_inputs():
    derivation = derive("a = tanh(W x + b); ŷ = V a + c; L = ‖ŷ - y‖²")
    assert {"∂L/∂b = δ₁", "∂L/∂c = δ₂"} <= lines(derivation)


def test_a_value_settles_what_a_name_is():
    derivation = derive("L = sum((X@w + b - y)^2)", {"b": 0})
    assert "X is a matrix; w, y are vectors; b is a number." in lines(derivation)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("L = sum(A@X + b)", "b could be a number, a row or a column"),
        ("z = w@x + b; L = ‖z‖²", "b could be a number"),
        ("L = ‖γ⊙X‖²", "γ could be a number"),
        ("L = sum(convolve(x, k))", "convolution and pooling depend on the sizes"),
        ("L = sum((W@x)[1:])", "indexing, .* depend on the sizes"),
        ("z = W@x + b", "end it with one number"),
        ("f = x + y + xy", r"did you mean x\*y"),
    ],
)
def test_what_is_ambiguous_is_refused(formula, cause):
    with pytest.raises(ValueError, match=cause):
        derive(formula)


def test_the_point_does_not_matter():
    formula = "h = relu(x) + abs(y); f = max(h, y) * x^2 + sqrt(h)"
    points = [(1, 2), (-1, -2), (0, 0), (0.1 * 3 - 0.3, 1)]
    texts = {str(derive(parse(formula, {"x": x, "y": y}))) for x, y in points}
    assert texts == {str(derive(formula))}


def doublings(count):
    y = Value(1.0, "x")
    for _ in range(count):
        y = y.sin() + y * y / 4
    return y


def recurrent(count):
    W, b, h = Array(np.eye(2), "W"), Array([0, 0], "b"), Array([1, 1], "h_0")
    for step in range(1, count + 1):
        h = (W @ h + b).tanh().named(f"h_{{{step}}}")
    return (h**2).sum().named("L")


@pytest.mark.parametrize(("build", "count"), [(doublings, 20), (recurrent, 10), (doublings, 200)])
def test_the_length_grows_with_the_graph_and_not_with_its_paths(build, count):
    small, large = derive(build(count)), derive(build(2 * count))
    assert len(str(large)) < 2.3 * len(str(small))
    assert len(large.code()) < 2.3 * len(small.code())


def test_forty_doublings_and_a_twenty_step_rnn():
    y = Value(1.0, "x")
    for _ in range(40):
        y = y + y
    assert f"∂y/∂x = {2**40}" in lines(derive(y))
    text = str(derive(recurrent(20)))
    assert "δ₇ = ∂L/∂z₇ = (Wᵀ δ₈) ⊙ tanh′(z₇) = (Wᵀ δ₈) ⊙ (1 - h₇²)" in text
    assert "∂L/∂W = δ₁ h₀ᵀ + δ₂ h₁ᵀ + " in text


def test_names_wrt_notation_and_title():
    w, x = Value(2.0), Value(3.0)
    a = (w * x).tanh()
    loss = a**2
    names = {"w": w, "x": x, "a": a, "loss": loss}
    found = lines(derive(loss, names=names, wrt=w, notation="grad", title="Week 3"))
    assert {"Week 3", "w.grad = 2a · (1 - a²) · x"} <= found
    assert not any(line.startswith("x.grad") for line in found)
    assert "∂loss/∂a = 2a" in lines(derive(loss, names=names, wrt="a"))
    with pytest.raises(ValueError, match="'q', which the output does not use: it has w, x"):
        derive(loss, names=names, wrt="q")


def test_a_function_that_branches_on_its_entries_is_refused():
    with pytest.raises(ValueError, match="does not do the same to every entry"):
        derive(Array([1, -1], "x").map(lambda v: v if v > 0 else v * v).sum())


@pytest.mark.parametrize("suffix", [".tex", ".md", ".html", ".txt", ".pdf", ".py"])
def test_each_format_has_the_last_gradient(suffix, tmp_path):
    path = derive("a = σ(w*x + b); L = (a - target)^2").save(tmp_path / f"d{suffix}")
    if suffix == ".pdf":
        from pypdf import PdfReader

        assert "∂target" in PdfReader(path).pages[0].extract_text().replace(" ", "")
    else:
        assert path.read_text("utf-8").count("target") >= 3


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="it needs TeX")
def test_the_latex_compiles_with_any_label(tmp_path):
    odd = Value(1.0, r"\input{x} 50% & $").relu()
    W = Array(np.eye(2), "W_{hh}")
    derive((W.max(axis=1)[1:] * odd).sum() + W.mean(), title="#1 \\end").save(tmp_path / "d.tex")
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "d.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_slides_hold_every_line_within_the_frame():
    derivation = derive(recurrent(20))
    slides = list(derivation.slides())
    assert {(slide.width, slide.height) for slide, _ in slides} == {(1280, 720)}
    equations = {line.strip() for line in str(derivation).splitlines() if " = " in line}
    assert equations <= lines("\n".join(notes for _, notes in slides))
    for slide, _ in slides:
        for placed in slide.flattened():
            x, y = placed.at(getattr(placed.item, "x", 0), getattr(placed.item, "y", 0))
            assert 0 <= x <= 1280 and 0 <= y <= 720


def test_a_short_derivation_takes_one_slide():
    assert len(list(derive("p = softmax(W@x + b); L = cross_entropy(p, y)").slides())) == 1


def test_the_command_derives_a_formula_that_has_no_values(capsys, tmp_path):
    formula = "a = σ(w*x + b); L = (a - y)^2"
    assert main(["explain", formula]) == 0
    assert "∂L/∂w = 2(a - y) · a(1 - a) · x" in capsys.readouterr().out
    assert main(["explain", formula, "-o", str(tmp_path / "d.py")]) == 0
    assert "def gradients(w, x, b, y):" in (tmp_path / "d.py").read_text("utf-8")


def test_the_command_takes_some_values_and_not_others(capsys):
    formula = "L = mean((X@w + b - y)^2)"
    assert main(["explain", formula, "b=0"]) == 1
    assert "add --derive" in capsys.readouterr().err
    assert main(["explain", formula, "b=[1 2 3]", "--derive"]) == 0
    assert "X is a matrix; w, b, y are vectors." in capsys.readouterr().out
    assert main(["explain", "L = sum(convolve(x, k))", "x=[1 2 3]", "k=[1 2]", "--derive"]) == 0
    assert "with no flip" in capsys.readouterr().out
    assert main(["explain", formula, "c=0", "--derive"]) == 1
    assert "has no c" in capsys.readouterr().err


@pytest.mark.parametrize(
    "option",
    ["--decimals=0", "--digits=4", "--style=boxes", "--parameters=w", "--expand", "--theme=dark"],
)
def test_the_command_refuses_options_that_a_derivation_cannot_follow(option, capsys):
    assert main(["explain", "f = w*x", option]) == 1
    assert "a derivation" in capsys.readouterr().err


def test_every_gradient_of_the_output_is_in_the_chosen_notation():
    assert "dw = da · ∂a/∂w" in lines(derive("a = σ(w*x); L = a^2", notation="d"))


@pytest.mark.parametrize(("label", "notation"), [(r"\bar{x}", "bar"), ("dx", "d")])
def test_a_gradient_is_never_written_as_a_node_is(label, notation):
    with pytest.raises(ValueError, match="both a node and the gradient at x"):
        derive(f"{label} = (x + y)/2; L = (x - {label})^2", notation=notation)
