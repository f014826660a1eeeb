import math
import pickle
from itertools import islice

import mpmath as mp
import pytest
from hypothesis import given
from hypothesis import strategies as st

import autograd_core as core
from autograd_core import Value, define_op, gradcheck, gradients, paths, steps, tangents

# Each is smooth and keeps numbers small. `m` is the library that supplies the functions.
MOVES = [
    lambda m, a, b: (a + b) / 2,
    lambda m, a, b: m.tanh(a - b),
    lambda m, a, b: m.sin(a * b),
    lambda m, a, b: a / (1 + b * b),
    lambda m, a, b: m.log(2 + m.cos(a)) * b,
    lambda m, a, b: m.sqrt(1 + a**2) - m.exp(-(b**2)),
]
programs = st.lists(
    st.tuples(st.sampled_from(MOVES), *[st.integers(0, 50)] * 2), min_size=1, max_size=9
)


def run(program, library, *inputs):
    nodes = list(inputs)
    for move, i, j in program:
        nodes.append(move(library, nodes[-1 - i % len(nodes)], nodes[-1 - j % len(nodes)]))
    return nodes[-1] + nodes[len(nodes) // 2] * nodes[0]


@given(programs, st.floats(-1.5, 1.5), st.floats(-1.5, 1.5))
def test_every_route_to_a_derivative_agrees_with_mpmath(program, a, b):
    x, w = Value(a), Value(b)
    y = run(program, core, x, w)
    with mp.workdps(40):
        first, mixed = (
            pytest.approx(float(mp.diff(lambda *v: run(program, mp, *v), (a, b), n)), abs=1e-9)
            for n in ((1, 0), (1, 1))
        )
    y.backward()
    assert (
        x.grad == gradients(y, [x])[0] == [s.total for s in steps(y) if s.input is x][-1] == first
    )
    assert tangents(y, x)[y] == first
    listed = list(paths(y, x))
    assert (sum(path.product for path in listed), len(listed)) == (first, paths(y, x).count)
    assert gradients(gradients(y, [x], create_graph=True)[0], [w])[0] == mixed
    assert gradcheck(lambda *v: run(program, core, *v), [a, b]).ok


def test_paths_are_counted_without_listing_them():
    x = y = Value(1, "x")
    for _ in range(30):
        y = y + y
    found = paths(y, x)
    assert (found.count, found.total) == (2**30, 2**30)
    assert [(len(p.nodes), p.nodes[0], p.product) for p in islice(found, 2)] == [(31, x, 1)] * 2
    assert "1,073,741,824" in repr(found)
    assert list(paths(y, Value(0))) == []


def test_derivatives_of_any_order():
    x = Value(0.0)
    y, found = x**4 + (2 * x).exp(), []
    for _ in range(6):
        [y] = gradients(y, [x], create_graph=True)
        found.append(y.data)
    assert found == [2, 4, 8, 16 + 24, 32, 64]


@pytest.mark.parametrize(
    ("function", "point"),
    [
        (Value.log, 1e-7),
        (Value.sin, 1e6),
        (Value.exp, 300),
        (lambda a: a * a + 1e9, 0.5),
        (Value.relu, 1e-5),
    ],
)
def test_gradcheck_passes_right_rules_at_hard_points(function, point):
    assert gradcheck(function, [point]).ok


@pytest.mark.parametrize(
    ("size", "error"), [(1, 1.001), (1, -1), (1e-8, 2), (1e-20, 2), (1e12, 1.001)]
)
def test_gradcheck_fails_a_wrong_rule(size, error):
    wrong = define_op("wrong", lambda a: size * a**3, lambda out, a: (size * 3 * a**2 * error,))
    report = gradcheck(wrong, [2.0])
    assert not report.ok and "DIFFERENT" in str(report)
    assert report.numeric == pytest.approx([12 * size], rel=1e-6, abs=0)


def test_a_custom_op_works_everywhere():
    blend = define_op(
        "blend", lambda a, b, c: a * core.exp(b) + c, lambda out, a, b, c: (core.exp(b), out - c, 1)
    )
    b = Value(0.5)
    y = blend(2, b, 3)
    slope = pytest.approx(2 * math.exp(0.5))
    assert (y.op, y.inputs, tangents(y, b)[y], paths(y, b).total) == ("blend", (b,), slope, slope)
    assert gradients(gradients(y, [b], create_graph=True)[0], [b]) == [slope]
    top, leaf = pickle.loads(pickle.dumps((y, b)))
    assert gradients(top, [leaf]) == [slope]


def test_a_custom_op_says_what_it_lacks():
    erf = define_op("erf", math.erf, lambda out, a: (2 * math.exp(-a * a) / math.sqrt(math.pi),))
    x = Value(0.0)
    assert gradients(erf(x), [x]) == pytest.approx([1.1283791671])
    with pytest.raises(TypeError, match=r"'erf'.*first-order"):
        gradients(erf(x), [x], create_graph=True)
    with pytest.raises(TypeError, match="one slope for each"):
        define_op("short", lambda a, b: a * b, lambda out, a, b: (b,))(x, x).backward()


def test_a_custom_op_cannot_leak_a_bad_number():
    root = define_op("root", lambda a: a**0.5, lambda out, a: ((a - 1) ** 0.5,))
    with pytest.raises(core.NumericError, match=r"root\(-4\) is undefined"):
        root(Value(-4))
    with pytest.raises(core.NumericError, match="slope of root"):
        root(Value(0.5)).backward()
