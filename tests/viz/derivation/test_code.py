"""The written code gives what `backward()` gives, at points other than the one it was made at."""

import ast
import math
import random
from inspect import signature

import numpy as np
import pytest

import nn
from autograd_core import (
    Array,
    Value,
    affine,
    concatenate,
    define_op,
    exp,
    maximum,
    minimum,
    parse,
    topological_order,
    total,
    values_of,
)
from viz import derive


def function_of(derivation):
    scope = {}
    exec(derivation.code(), scope)
    return scope["gradients"]


def agree(build, shapes, seed):
    """Derive at one point, and compare at two others, of which one lies on many kinks."""
    numbers = np.random.default_rng(seed)

    def graph(draw):
        at = {name: draw(shape) for name, shape in shapes.items()}
        leaves = {n: Array(v, n) if shapes[n] else Value(float(v), n) for n, v in at.items()}
        return build(**leaves), leaves

    def anywhere(shape):
        return numbers.uniform(-1.5, 1.5, shape)

    output, leaves = graph(anywhere)
    derivation = derive(output, names=leaves)
    gradients = function_of(derivation)
    assert "Gradients" in str(derivation)
    taken = signature(gradients).parameters
    for draw in (anywhere, lambda shape: numbers.integers(-1, 2, shape) * 1.0):
        output, leaves = graph(draw)
        output.backward()
        used = set(topological_order(output))  # a constant may be called as an unused leaf is
        given = {
            name: leaf for name, leaf in leaves.items() if not used.isdisjoint(values_of(leaf))
        }
        found = gradients(**{name: given[name].data for name in taken if name in given})
        for name, leaf in leaves.items():
            assert name not in found or np.shape(found[name]) == shapes[name], derivation.code()
            assert np.allclose(found.get(name, 0), leaf.grad, 1e-8, 1e-10), derivation.code()


cube = define_op("cube", lambda a: a**3, lambda out, a: (3 * a**2,))
huber = define_op(
    "huber",
    lambda a: a * a / 2 if abs(a) <= 1 else abs(a) - 0.5,
    lambda out, a: (1.0 if a > 1 else -1.0 if a < -1 else a,),
)
ENTRYWISE = [
    lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a * b, lambda a, b: a * a,
    lambda a, b: a / (2 + b * b), lambda a, b: -a, lambda a, b: 3 * a / 4, lambda a, b: 1 - a,
    lambda a, b: a**2, lambda a, b: a**1, lambda a, b: (2 + a.sin()) ** b.cos(),
    lambda a, b: 2 ** a.tanh(), lambda a, b: a.tanh().exp(), lambda a, b: (1 + a * a).log(),
    lambda a, b: (1 + a**2).sqrt(), lambda a, b: a.sigmoid().tan(), lambda a, b: a.softplus(),
    lambda a, b: a.relu(), lambda a, b: a.leaky_relu(), lambda a, b: a.leaky_relu(b),
    lambda a, b: abs(a), lambda a, b: maximum(a, b), lambda a, b: minimum(0.0, a),
    lambda a, b: -2 / (3 + a.cos()), lambda a, b: cube(a.sin()), lambda a, b: huber(a),
    lambda a, b: a * -0.3, lambda a, b: 0 * a + b,
]  # fmt: skip
SCALAR = [
    *ENTRYWISE,
    lambda a, b: total([a, b, a, 2.0]),
    lambda a, b: affine([a, 2.0], [b, a], b),
    lambda a, b: nn.mse(a, b),
    lambda a, b: nn.half_squared_error([a, b], [0.5, a]),
    lambda a, b: nn.binary_cross_entropy(a.sigmoid(), 1),
    lambda a, b: nn.cross_entropy(nn.softmax([a, b, 0.0]), 1),
    lambda a, b: nn.softmax([a, b])[0],
    lambda a, b: nn.l1_penalty([a, b]),
]
ON_ARRAYS = [
    lambda a, b: a @ b, lambda a, b: a @ b.T, lambda a, b: a.T @ b, lambda a, b: a.outer(b),
    lambda a, b: a.T, lambda a, b: a[1:], lambda a, b: a[-1], lambda a, b: a[:, ::-1],
    lambda a, b: a[[0, 0, 1]], lambda a, b: a[1, 0], lambda a, b: a.reshape(-1),
    lambda a, b: a.reshape(-1, 1), lambda a, b: concatenate([a, b]), lambda a, b: Array([a, b]),
    lambda a, b: concatenate([a, b], axis=1), lambda a, b: a * np.arange(a.shape[-1]),
    lambda a, b: a.sum(), lambda a, b: a.sum(axis=0), lambda a, b: a.sum(axis=1),
    lambda a, b: a.mean(axis=-1, keepdims=True), lambda a, b: a.mean(), lambda a, b: a.var(axis=0),
    lambda a, b: a.max(), lambda a, b: a.max(axis=-1), lambda a, b: a.min(axis=0, keepdims=True),
    lambda a, b: (a.T > 0) * b, lambda a, b: a.map(lambda v: v * v.sigmoid(), "swish"),
    lambda a, b: nn.softmax(a), lambda a, b: nn.mse(a, b), lambda a, b: nn.l2_penalty([a, b]),
    lambda a, b: nn.l1_penalty(a), lambda a, b: nn.half_squared_error(a, b),
    lambda a, b: nn.cross_entropy(nn.softmax(a), nn.softmax(b)),
    lambda a, b: nn.cross_entropy(nn.softmax(a), [1] * len(a) if a.ndim == 2 else 1),
    lambda a, b: nn.binary_cross_entropy(a.sigmoid(), b.sigmoid()),
    lambda a, b: nn.binary_cross_entropy(0.5 + a.sin() / 3, np.ones(a.shape)),
    lambda a, b: nn.convolve(a, b), lambda a, b: nn.convolve(a, b, stride=2, padding=1),
    lambda a, b: nn.convolve(a, b, padding=3), lambda a, b: nn.max_pool(a, 2),
]  # fmt: skip
SHAPES = {"A": (2, 3), "B": (3, 3), "C": (4, 5), "u": (3,), "v": (2,), "m": (2, 1), "k": ()}


def random_program(seed, steps, length):
    def build(**leaves):
        choices, made = random.Random(seed), list(leaves.values())
        while len(made) < len(leaves) + length:
            step, a = choices.choice(steps), choices.choice(made[-3:] + made)
            b, is_named = choices.choice(made), choices.random() < 0.3
            try:
                result = step(a, b)
            except (ValueError, TypeError, AttributeError, IndexError):  # the shapes do not fit
                continue
            made.append(result.named(f"r{len(made)}") if is_named and not result.label else result)
        sums = [each.sin().sum() if isinstance(each, Array) else each for each in made[-4:]]
        return sums[0] + sums[1] - sums[2] + sums[3]

    return build


@pytest.mark.parametrize("seed", range(60))
def test_random_scalar_graphs(seed):
    agree(random_program(seed, SCALAR, 10), dict.fromkeys("xzw", ()), seed)


@pytest.mark.parametrize("seed", range(100))
def test_random_array_graphs(seed):
    agree(random_program(seed, ENTRYWISE + 2 * ON_ARRAYS, 7), SHAPES, seed)


@pytest.mark.parametrize("shapes", [((5, 6), (2, 3)), ((7,), (3,))])
@pytest.mark.parametrize(("stride", "padding"), [(1, 0), (2, 1), (3, 3)])
def test_a_convolution_with_pooling(shapes, stride, padding):
    def build(x, K):
        return (nn.max_pool(nn.convolve(x, K, stride, padding).relu(), 2) ** 2).sum()

    agree(build, dict(zip("xK", shapes, strict=True)), 0)


@pytest.mark.parametrize("x", [[0.5, -1.0], Array([0.5, -1.0]), Array([[0.5, -1.0], [2, 1]])])
@pytest.mark.parametrize("activation", ["relu", "leaky_relu", lambda z: z * z.sigmoid()])
def test_a_model_with_a_penalty(x, activation):
    model = nn.MLP(2, [3, 2], activation, output="softmax", seed=0)
    target = [1, 0] if getattr(x, "ndim", 1) == 2 else 1
    loss = nn.cross_entropy(model(x), target) + 0.1 * nn.l2_penalty(model.parameters())
    loss.backward()
    (W1, b1), (W2, b2) = (layer.as_arrays() for layer in model.layers)
    arrays = {"W1": W1, "b1": b1, "W2": W2, "b2": b2}
    given = {name: array.data for name, array in arrays.items()}
    given |= {"X" if x.ndim == 2 else "x": x.data} if isinstance(x, Array) else {}
    found = function_of(derive(loss, wrt=model.parameters()))(**given)
    assert found.keys() == arrays.keys()
    assert all(np.allclose(found[name], array.grad) for name, array in arrays.items())


@pytest.mark.parametrize(
    ("formula", "shapes", "values"),
    [
        ("L = mean((X@w - y)^2) + λ*sum(w^2)", {"X": (5, 3), "w": (3,), "y": (5,), "λ": ()}, {}),
        ("L = mse(relu(W@x + b), y)", {"W": (4, 3), "x": (3,), "b": (4,), "y": (4,)}, {}),
        ("L = (σ(w@x + b) - y)^2", {"w": (4,), "x": (4,), "b": (), "y": ()}, {}),
        ("L = sum(tanh(mean(A@B, axis=1))) + mean(mean(A, axis=0)^2)",
         {"A": (5, 3), "B": (3, 4)}, {}),
        ("L = mse(X@w + b, y)", {"X": (4, 3), "w": (3,), "b": (), "y": (4,)}, {}),
        ("L = mse(X@w, y)", {"X": (4, 3), "w": (3,), "y": (4, 1)}, {"y": [[0], [1], [1]]}),
        ("L = mse(X@W, y)", {"X": (4, 3), "W": (3, 1), "y": (4,)}, {"W": [[0], [1], [1]]}),
        ("L = sum(σ(W@X + b))", {"W": (1, 2), "X": (2, 4), "b": (1, 1)}, {"b": [[0], [0]]}),
        ("L = sum(σ(W@X + b))", {"W": (3, 2), "X": (2, 3), "b": (3, 1)}, {}),
        ("L = ‖γ⊙X + β‖²", {"γ": (3,), "X": (4, 3), "β": (3,)}, {"γ": [1, 1], "β": [0, 0]}),
        ("L = ‖softmax(Q@Kᵀ/sqrt(d)) - 1‖²", {"Q": (4, 3), "K": (5, 3), "d": ()}, {}),
        ("L = cross_entropy(softmax(X@W + b), softmax(Y))",
         {"X": (5, 3), "W": (3, 4), "b": (4,), "Y": (5, 4)}, {}),
    ],
)  # fmt: skip
def test_the_code_of_a_formula_that_lacks_values_fits_any_sizes(formula, shapes, values):
    at = {name: np.random.default_rng(0).uniform(0.1, 2, shape) for name, shape in shapes.items()}
    leaves = {n: Array(v) if shapes[n] else Value(float(v)) for n, v in at.items()}
    parse(formula, leaves, [nn.mse, nn.softmax, nn.cross_entropy]).backward()
    found = function_of(derive(formula, values))(**at)
    for name, leaf in leaves.items():
        assert np.shape(found[name]) == shapes[name]
        assert np.allclose(found[name], leaf.grad)


@pytest.mark.parametrize("seed", range(40))
def test_other_shapes_get_the_right_gradients_or_a_refusal(seed):
    build, numbers = random_program(seed, ENTRYWISE[:6] + ON_ARRAYS, 3), random.Random(seed)
    leaves = {n: Array(np.ones(s), n) if s else Value(1.0, n) for n, s in SHAPES.items()}
    output, used = build(**leaves), list(leaves)
    derivation = derive(output, names=leaves)
    gradients, text = function_of(derivation), str(derivation)
    for _ in range(6):
        sizes = {numbers.choice([1, 2, 3, 4, 5]): numbers.choice([1, 4, 6])}
        shapes = {name: tuple(sizes.get(size, size) for size in s) for name, s in SHAPES.items()}
        shapes[numbers.choice(used)] = numbers.choice([(), (1,), (3,), (1, 3), (3, 1), (2, 3)])
        at = {n: np.random.default_rng(seed).uniform(0.1, 1, s) for n, s in shapes.items()}
        try:
            found = gradients(**{n: at[n] for n in signature(gradients).parameters if n in at})
        except (ValueError, TypeError) as error:
            assert "derive them again" in str(error) or "np." not in derivation.code()
            continue
        others = {n: Array(v, n) if v.shape else Value(float(v), n) for n, v in at.items()}
        assert all(np.shape(found[name]) == shapes[name] for name in found)
        other = build(**others)
        if forward_of(derive(other, names=others)) == forward_of(text):  # it chose the same ops
            other.backward()
            assert all(np.allclose(found[name], others[name].grad) for name in found)


def forward_of(derivation):
    return str(derivation).split("\n\n")[1]


def test_the_code_says_which_shape_it_needs():
    gradients = function_of(derive("L = sum((W@x + b - y)^2)"))
    with pytest.raises(ValueError, match=r"need b of shape \(4,\), not \(1,\)"):
        gradients(W=np.ones((4, 3)), x=np.ones(3), b=[0.3], y=np.ones(4))
    with pytest.raises(TypeError):
        function_of(derive("L = (w*x - y)^2"))(1.0, np.ones(3), np.ones(3))


def test_arguments_have_a_fixed_order_or_must_be_named():
    assert function_of(derive("f = y*x^2"))(3, 5) == {"x": 30, "y": 9}
    with pytest.raises(TypeError):
        function_of(derive("f = q*p^2"))(3, 5)


def test_the_code_from_one_batch_fits_another():
    def graph(rows):
        X, W = Array(np.arange(2.0 * rows).reshape(-1, 2), "X"), Array([[0.3], [-0.2]], "W")
        Y = Array(np.ones((rows, 1)), "Y")
        return nn.mse(X @ W, Y), {"X": X.data, "W": W.data, "Y": Y.data}, W

    loss, at, W = graph(5)
    loss.backward()
    assert np.allclose(function_of(derive(graph(1)[0]))(**at)["W"], W.grad)


LABELS = [
    "lambda", "math", "np", "sigmoid", "gradients", "h_{t-1}", r"\hat{y}", "2x", "a b", "x₁", "x1",
    '"""\nraise SystemExit #', "__import__('os')", "ﬁ", "fi", "None", "delta", "da", "½", "\\",
]  # fmt: skip


def test_labels_become_safe_identifiers_and_stay_the_keys():
    leaves = [Value(0.1 * i, label) for i, label in enumerate(LABELS)]
    a = total(i * leaf for i, leaf in enumerate(leaves, 1)).sin().sigmoid().named("a")
    loss = (exp(a) * leaves[0]).named("return")
    loss.backward()
    derivation = derive(loss, title='"""\nraise SystemExit')
    calls = (n.func for n in ast.walk(ast.parse(derivation.code())) if isinstance(n, ast.Call))
    assert {ast.unparse(f) for f in calls} <= {
        "sigmoid", "min", "abs", "math.exp", "math.sin", "math.cos", "map",
    }  # fmt: skip
    gradients = function_of(derivation)
    found = gradients(
        **dict(zip(signature(gradients).parameters, (v.data for v in leaves), strict=True))
    )
    assert list(found.values()) == pytest.approx([leaf.grad for leaf in leaves])
    assert {"lambda", "h_{t-1}", r"\hat{y}", "a b"} <= found.keys()


def test_the_code_survives_saturation():
    gradients = function_of(derive("L = binary_cross_entropy(σ(w*x), y)", wrt="w"))
    assert gradients(w=-1000.0, x=2.0, y=1.0) == {"w": -2.0}


def test_an_op_that_takes_only_floats_has_a_formula_but_no_code(tmp_path):
    sinh = define_op("sinh", math.sinh, lambda out, a: (math.cosh(a),))
    derivation = derive(sinh(2 * Value(1.0, "x")).named("y"))
    assert "∂y/∂x = 2 sinh′(2x)" in str(derivation)
    with pytest.raises(ValueError, match="'sinh' cannot be written as code"):
        derivation.save(tmp_path / "d.py")
    assert not list(tmp_path.iterdir())


def test_a_target_with_no_value_is_one_hot_at_any_size():
    made = derive("L = cross_entropy(softmax(X@W), y)", wrt=["W"])
    assert "∂L/∂W = 1/n · Xᵀ (P - y)" in str(made)
    exec(made.code(), space := {})
    X, y = np.array([[1.0, 2], [3, 4], [5, 7]]), np.eye(4)[[0, 3, 1]]
    found = space["gradients"](X=X, W=np.zeros((2, 4)), y=y)
    assert found["W"] == pytest.approx(X.T @ (0.25 - y) / 3)
    with pytest.raises(ValueError, match="nor a distribution"):
        space["gradients"](X=X, W=np.zeros((2, 4)), y=2 * y)


@pytest.mark.parametrize("values", [{"y": 2}, {"y": 2, "W": np.ones((3, 2)), "x": [1, 2]}])
def test_a_class_index_is_read_as_one_hot(values):
    made = derive("L = cross_entropy(softmax(W@x), y)", values, wrt=["W"])
    assert "∂L/∂W = (p - y) xᵀ" in str(made)
    exec(made.code(), space := {})
    found = space["gradients"](W=np.zeros((4, 1)), x=[2], y=[0, 0, 1, 0])
    assert found["W"].ravel() == pytest.approx([0.5, 0.5, -1.5, 0.5])


def test_the_next_step_and_the_last_have_different_identifiers():
    code = derive("h_{t} = tanh(w*h_{t-1}); h_{t+1} = tanh(w*h_t); L = h_{t+1}^2").code()
    assert "ht_plus_1 = " in code and "ht_1_" not in code


def test_a_loss_on_single_numbers_that_a_gradient_uses():
    found = function_of(derive("L = sin(mse(x, y))", {"x": 0, "y": 0}))(x=3, y=1)
    assert found == pytest.approx({"x": 4 * math.cos(4), "y": -4 * math.cos(4)})
