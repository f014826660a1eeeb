"""Every op in the table, against mpmath."""

import mpmath as mp
import pytest

import nn.backends.nodes  # noqa: F401 (so that the table is whole)
from autograd_core import BUILT_IN, NumericError, Value, gradients, maximum, minimum, tangents

mp.mp.dps = 50


def sigmoid(a):
    return 1 / (1 + mp.exp(-a))


def share(index, *logits):
    return mp.exp(logits[int(index)]) / sum(map(mp.exp, logits))


ANY, POSITIVE = [(-1.7,), (0.3,), (2.6,)], [(0.2,), (3.5,)]
PAIRS = [(-1.7, 0.6), (2.2, -0.4), (0.3, 1.9)]
REFERENCE = {
    "add": (lambda a, b: a + b, PAIRS),
    "sub": (lambda a, b: a - b, PAIRS),
    "mul": (lambda a, b: a * b, PAIRS),
    "div": (lambda a, b: a / b, PAIRS),
    "pow": (mp.power, [(3, 2), (0.4, -1.3), (2.5, 0)]),
    "neg": (lambda a: -a, ANY),
    "identity": (lambda a: a, ANY),
    "exp": (mp.exp, ANY),
    "log": (mp.log, POSITIVE),
    "sqrt": (mp.sqrt, POSITIVE),
    "sin": (mp.sin, ANY),
    "cos": (mp.cos, ANY),
    "tan": (mp.tan, ANY),
    "tanh": (mp.tanh, ANY),
    "sigmoid": (sigmoid, ANY),
    "softplus": (lambda a: mp.log(1 + mp.exp(a)), ANY),
    "relu": (lambda a: max(a, 0), ANY),
    "leaky_relu": (lambda a, leak: a if a > 0 else leak * a, PAIRS),
    "abs": (abs, ANY),
    "maximum": (max, PAIRS),
    "minimum": (min, PAIRS),
    "total": (lambda *terms: sum(terms), [(1.5, -2, 0.25)]),
    "max": (max, [(1.5, -2, 0.25), (0.1, 0.7, 0.3)]),
    "affine": (lambda u, v, x, y, b: u * x + v * y + b, [(1.5, -2, 0.25, 3, -0.7)]),
    "softmax": (share, [(1, 0.5, -1, 2)]),
    "bce": (
        lambda z, y: -y * mp.log(sigmoid(z)) - (1 - y) * mp.log(sigmoid(-z)),
        [(1.2, 0.3), (-2, 1)],
    ),
    "cross_entropy": (
        lambda a, b, y, w: -y * mp.log(share(0, a, b)) - w * mp.log(share(1, a, b)),
        [(0.5, -1, 0.25, 0.75)],
    ),
    "surprise": (lambda p, y: -y * mp.log(p), [(0.3, 0.8)]),
    "saturated_surprise": (lambda p, y, from_logits: from_logits, [(0.3, 0.8, 0.96)]),
    "ratio": (lambda a, b: a / b, PAIRS),
    "first_max": (max, [(1.5, -2, 0.25), (0.1, 0.7, 0.3)]),
}
NOT_CALCULUS = {"equals", "greater", "at_least", "at_most", "survives", "carry", "detach", "peak"}
CASES = [(name, point) for name, (_, points) in REFERENCE.items() for point in points]


def test_the_reference_covers_the_table():
    assert set(REFERENCE) == set(BUILT_IN) - NOT_CALCULUS


def build(name, point):
    """The op's node, and its leaves by position. Softmax's first operand is an index."""
    leaves = {i: Value(x) for i, x in enumerate(point) if (name, i) != ("softmax", 0)}
    return BUILT_IN[name](*(leaves.get(i, x) for i, x in enumerate(point))), leaves


def exact(name, point, *positions):
    orders = [positions.count(i) for i in range(len(point))]
    return pytest.approx(float(mp.diff(REFERENCE[name][0], point, orders)), rel=1e-11, abs=1e-12)


@pytest.mark.parametrize(("name", "point"), CASES)
def test_value_and_slopes_in_both_modes(name, point):
    out, leaves = build(name, point)
    assert out.data == exact(name, point)
    (out * -2.5).backward()
    for i, leaf in leaves.items():
        assert leaf.grad / -2.5 == exact(name, point, i)
        assert tangents(out, leaf)[out] == exact(name, point, i)


@pytest.mark.parametrize(("name", "point"), CASES)
def test_second_and_third_derivatives(name, point):
    out, leaves = build(name, point)
    if name == "cross_entropy":  # its slope p − y holds for targets that add up to 1
        leaves = {i: leaves[i] for i in (0, 1)}
    for i, first in zip(leaves, gradients(out, leaves.values(), create_graph=True), strict=True):
        seconds = gradients(first, leaves.values(), create_graph=True)
        for j, second in zip(leaves, seconds, strict=True):
            assert second.data == exact(name, point, i, j)
            assert gradients(second, [leaves[i]])[0] == exact(name, point, i, j, i)


@pytest.mark.parametrize("name", sorted(name for name in REFERENCE if hasattr(Value, name)))
def test_each_method_applies_its_own_op(name):
    assert getattr(Value(0.7), name)().op == name


@pytest.mark.parametrize(
    ("function", "x", "value", "slope"),
    [
        (Value.tanh, 800, 1, 0),
        (Value.sigmoid, -800, 0, 0),
        (Value.softplus, 800, 800, 1),
        (Value.softplus, -800, 0, 0),
        (lambda x: x**2, -3, 9, -6),
        (lambda x: x**0, 0, 1, 0),
        (lambda x: x**1, 0, 0, 1),
        (lambda x: 0**x, 2, 0, 0),
        (lambda x: 1e200 / x, 1e200, 1, -1e-200),
        (Value.relu, 0, 0, 0),
        (abs, 0, 0, 0),
        (lambda x: x.leaky_relu(0.1), 0, 0, 0.1),
        (lambda x: maximum(x, 2), 2, 2, 0.5),
        (lambda x: minimum(2, x), 2, 2, 0.5),
        (lambda x: maximum(x, x), 2, 2, 1),
        (lambda x: 5 - x, 2, 3, -1),
    ],
)
def test_edges_and_kinks(function, x, value, slope):
    leaf = Value(x)
    out = function(leaf)
    out.backward()
    assert (out.data, leaf.grad) == pytest.approx((value, slope), rel=1e-15, abs=0)


@pytest.mark.parametrize(
    ("function", "x", "message"),
    [
        (Value.exp, 750, r"exp\(x = 750\) overflows"),
        (lambda x: x * 1e200, 1e200, r"mul\(x = 1e\+200, 1e\+200\) overflows"),
        (Value.log, 0, r"log\(x = 0\) is undefined"),
        (lambda x: 1 / x, 0, r"div\(1, x = 0\) is undefined"),
        (lambda x: x**0.5, -8, r"pow\(x = -8, 0.5\) is undefined"),
        (lambda x: x.sqrt().backward(), 0, r"slope of sqrt\(x = 0\)"),
        (lambda x: ((-3) ** x).backward(), 2, r"slope of pow\(-3, x = 2\)"),
        (
            lambda x: (x * 1e200 * 1e200).backward(),
            1e-300,
            "derivative with respect to x overflows",
        ),
    ],
)
def test_bad_numbers_name_the_op_and_its_operands(function, x, message):
    with pytest.raises(NumericError, match=message) as caught:
        function(Value(x, "x"))
    assert caught.value.node.op in message or "overflows" in message
