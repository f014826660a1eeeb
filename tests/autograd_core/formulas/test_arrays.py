"""Formulas and values with vectors and matrices in them, against NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograd_core import Array, FormulaError, NumericError, Value, parse, parse_values

W, A = np.array([[0.1, 0.5], [-0.3, 0.8]]), np.array([[1.0, -2, 3], [4, 5, -6]])
x, y = np.array([0.2, 0.4]), np.array([-1.5, 3.0])
VALUES = {"W": W.tolist(), "A": A, "x": x.tolist(), "y": y, "λ": 0.5}


@pytest.mark.parametrize(
    "formula",
    [
        "q = W@x; f = sum(q^2)", "q = W x\nf = ‖q‖²", "‖Wx‖²", "||W x||^2", "‖W·x‖₂²",
        "||Wx||_2^2", "(W x)ᵀ(W x)", "x^T W^T W x", "xᵀWᵀW x", "x.T @ W.T @ W @ x", "Σ((W x)²)",
        "((W@x)**2).sum()", "q = W x; q·q", "q = W(x); sum(q ⊙ q)", "q = W x; sum(q.*q)",
        "q = W x; q₁² + q[1]²", "q = W x; dot(q, q)", "x^{T} W⊤ W x",
    ],
)  # fmt: skip
def test_the_worked_example_from_cs231n_however_it_is_written(formula):
    leaves = {"W": Array(W), "x": Array(x)}
    f = parse(formula, leaves)
    f.backward()
    assert type(f) is Value and f.data == pytest.approx(0.116) and leaves["W"].label == "W"
    np.testing.assert_allclose(leaves["W"].grad, [[0.088, 0.176], [0.104, 0.208]])
    assert leaves["x"].grad == pytest.approx([-0.112, 0.636])


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("W x + y", W @ x + y), ("2W x/λ", 4 * W @ x), ("W A", W @ A), ("A^Tx", A.T @ x),
        ("x yᵀ", np.outer(x, y)), ("W x yᵀ", np.outer(W @ x, y)), ("-2xᵀy", -2 * x @ y),
        ("xᵀ W y", x @ W @ y), ("x W", x @ W), ("W * x", W * x), ("Wᵀ x ⊙ y", W.T @ x * y),
        ("x ⊙ (W y)", x * (W @ y)), ("λ‖A‖_F^2 + ‖y‖₁", 45.5 + 4.5), ("‖y/‖y‖‖", 1.0),
        ("||λ| - 2|", 1.5), ("|y|", abs(y)), ("sum(A, axis=0)", A.sum(0)), ("sum(A, 1)", A.sum(1)),
        ("A - mean(A, axis=-1, keepdims=True)", A - A.mean(1, keepdims=True)), ("max(A)", 5.0),
        ("max(A, axis=1)", A.max(1)), ("max(A, 0)", np.maximum(A, 0)), ("A.min(0)", A.min(0)),
        ("var(A, axis=0)", A.var(0)), ("mean = mean(y); y - mean", y - y.mean()),
        ("concatenate([x, A[0]])", np.r_[x, A[0]]), ("concatenate(x, y)", np.r_[x, y]),
        ("concatenate([W, A], axis=1)", np.c_[W, A]), ("concatenate([W, A], 1)", np.c_[W, A]),
        ("A[:, 1:]", A[:, 1:]), ("A[-1][::2]", A[-1, ::2]), ("A[[0, 1], [2, 0]]", [3.0, 4.0]),
        ("Aᵀ[0]²", A.T[0] ** 2), ("W₂₁", -0.3), ("W [x + y]", W @ (x + y)), ("e^x", np.exp(x)),
        ("b = [1, 2λ]; W b", W @ [1, 1]), ("[[1], [2]] + x", np.array([[1], [2]]) + x),
        ("[x, y] x", np.array([x, y]) @ x), ("tanh([1, 2])", np.tanh([1, 2])), ("z = x; z", x),
        ("x^TWx", x @ W @ x), ("WAᵀ[0]", W @ A.T[0]), ("WWx", W @ W @ x), ("(W²) x", W**2 @ x),
        ("reshape(A, 3, 2)", A.reshape(3, 2)), ("h = W x\nu = h[0]\nu + 1", 1.22),
    ],
)  # fmt: skip
def test_matrix_notation(formula, expected):
    np.testing.assert_allclose(parse(formula, VALUES).data, expected, strict=True)


@pytest.mark.parametrize(
    ("formula", "message", "place"),
    [
        ("sum(A @ x)", r"A, of shape \(2, 3\).*x, of shape \(2,\)", "@"),
        ("W x + A x", "inner sizes, 3 and 2", "x"), ("x + A[0]", r"\(2,\).*\(3,\)", "+"),
        ("x y", "ambiguous", "y"), ("x @ yᵀ", "outer", "@"), ("xᵀ * y", "ambiguous", "*"),
        ("x × y", "ambiguous", "×"), ("x ⊙ W y", "ambiguous", "y"), ("W^(-1) x", "inverse", "^"),
        ("W⁻¹", "inverse", "⁻"), ("x(1)", r"x\[0\]", "("), ("W' x", r"W\.T", "W"),
        ("x [0]", "index", "["), ("sum(x)[0]", "index", "["), ("W²x", "ambiguous", "²"),
        ("T = 2; x^T", "ambiguous", "^"), ("x[2]", "no index 2", "["), ("x[λ]", "whole", "λ"),
        ("sum(x, axis=1)", "no axis 1", "s"), ("sum(λ)", "a vector", "s"),
        ("‖x‖_3", "the norms", "_"), ("‖x", "never closed", "‖"), ("[[1, 2], [3]]", "alike", "["),
        ("concatenate([W, x])", "concatenate cannot", "c"), ("softmax(x)", "unknown", "s"),
        ("x.__class__()", "unexpected", "."), ("h = W x\ng = W y", "dropped", "h"),
        ("[" * 20_000 + "1, 2", "nested", "["), ("λ @ λ", "vectors", "@"),
    ],
    ids=lambda text: text[:12],
)  # fmt: skip
def test_what_is_unclear_or_does_not_fit_is_pointed_at(formula, message, place):
    with pytest.raises(FormulaError, match=message) as caught:
        parse(formula, VALUES)
    assert formula[caught.value.position] == place


def test_the_name_of_an_array_function_is_free_for_a_number():
    assert parse("(x - mean)/std", {"x": 5, "mean": 1, "std": 2}).data == 2
    with pytest.raises(FormulaError) as caught:
        parse("sum + 1")
    assert caught.value.lacking == "sum"


PIECES = [*"Wxy()[]@⊙‖|,:=^ᵀ²-10 ;", "[0]", ".T", "sum(", "max(", "axis=", "concatenate(", "₂"]
PIECES += [".mean()", "[1, 2]", "reshape(", "dot(", "sin(", "Σ("]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_gives_a_result_or_a_clear_error(formula):
    try:
        assert np.isfinite(parse(formula, VALUES).data).all()
    except (FormulaError, NumericError) as error:
        assert str(error)


@pytest.mark.parametrize(
    "typed",
    [
        "W=[[0.1,0.5],[-0.3,0.8]] x=[0.2, 0.4]", "W = [ [0.1, .5] , [−0.3, 4/5], ], x = [0.2,0.4,]",
        "W=[0.1 0.5; -0.3 0.8]; x=[0.2; 0.4];", "W=[0.1, 0.5;\r\n -0.3, 0.8]x=[0.2\u00a00.4]",
        f"W={W} x={x}", f"W = np.{W!r}\nx = np.{x!r}",
    ],
)  # fmt: skip
def test_values_as_python_numpy_and_matlab_write_them(typed):
    found = {name: leaf.data for name, leaf in parse_values(typed).items()}
    assert found == {"W": W.tolist(), "x": x.tolist()}


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("[1 2", "in quotes"), ("[1 2; 3]", "alike"), ("[0,5 1,5]", "with a point"),
        ("[1 2\n3 4]", "line break"), ("[]", "at least one"), ("[[[1]]]", "write it as"),
        ("[1, a]", "a has no value"), ("[1,,2]", "empty"), ("[1 - 2]", "expected a number"),
        ("2*[1, 2]", "just one number"),
    ],
)  # fmt: skip
def test_an_unclear_array_is_refused(typed, message):
    with pytest.raises(ValueError, match=f"the value of W.*{message}"):
        parse_values(f"W={typed}")


def test_a_missing_value_is_asked_for_once_by_the_name_as_typed():
    asked = []
    result = parse(r"\theta x₁ + θ", {}, missing=lambda name: asked.append(name) or 3)
    assert (asked, result.data) == ([r"\theta", "x₁"], 12)
