"""Each printed equation is worked out again from its printed numbers, by Python's own `eval`."""

import io
import math
import re
from collections import defaultdict
from contextlib import redirect_stdout

import pytest

from autograd_core import Value, gradients, parse, paths, topological_order
from nn import MLP, cross_entropy, softmax
from tests.viz.random_graphs import random_graph
from viz import diagnose, draw, explain, explain_network, worksheet

SCOPE = {
    "tanh": math.tanh, "exp": math.exp, "ln": math.log, "cos": math.cos, "sin": math.sin,
    "σ": lambda z: (1 + math.tanh(z / 2)) / 2 if z > -5 else math.exp(z) / (1 + math.exp(z)),
    "ReLU": lambda z: max(z, 0), "max": max, "__builtins__": {},
}  # fmt: skip
IN_PYTHON = str.maketrans({"·": "*", "×": "*", "−": "-", "²": "**2", "³": "**3", "^": "**"})


def equations(text):
    for line in text.splitlines():
        line = re.sub(r" {3,}\((local|chain|running).*", "", line).strip()
        if not line.endswith("."):
            yield from (part.split(" = ") for part in re.split(r", {2,}", line) if " = " in part)


def worked_out(side):
    try:
        return eval(side.translate(IN_PYTHON), SCOPE)
    except (NameError, SyntaxError):  # it is in symbols
        return None


def check(text):
    """How many sides were checked. Each may be off by one in the result's fourth digit."""
    checked, meanings = 0, defaultdict(set)
    for *sides, last in equations(text):
        result = worked_out(last)
        if result is None:
            continue
        for side in sides:
            if (worked := worked_out(side)) is not None:
                assert worked == pytest.approx(result, rel=1.5e-3, abs=0 if result else 1e-14), text
                checked += 1
        if re.fullmatch(r"\(?∂\S+/∂\S+", sides[0]):
            meanings[sides[0]].add(result)
    assert all(len(values) == 1 for values in meanings.values()), text
    return checked


@pytest.mark.parametrize("seed", range(0, 600, 100))
def test_the_arithmetic_adds_up_and_no_symbol_has_two_values(seed):
    for y in map(random_graph, range(seed, seed + 100)):
        leaf = next(iter(topological_order(y)))
        text = str(explain(y))
        assert check(text) >= 2 and check(str(explain(y, mode="forward", wrt=leaf))) >= 2
        assert check(str(worksheet(y, lr=0.1).key)) >= 3
        if all(node.op in (None, "add", "sub", "mul", "relu") for node in topological_order(y)):
            assert not re.search(r"e-1\d", text)  # it could only be rounding residue
        if "kink" not in text:
            printed = re.findall(f"∂{y.label}/∂{leaf.label} = ([^,\\s]+)", text)[-1]
            assert [float(printed)] == pytest.approx(gradients(y, [leaf]), rel=1e-3, abs=1e-11)


@pytest.mark.parametrize(
    ("formula", "values", "lines"),
    [
        ("x*x + x", {"x": 3}, ["(∂y/∂x)₂ = 1", "(∂v₁/∂x)₁ = x = 3", "∂y/∂x = 7"]),
        ("tanh(x)", {"x": 6}, ["tanh(6) = 0.99999", "1 - 0.99998771² = 2.458e-5"]),
        ("w*x - t", {"w": 1.1, "x": 3, "t": 3.3}, ["3.3 - 3.3 = 0\n"]),
        ("10*cos(x)", {"x": math.pi}, ["∂v₁/∂x = -sin(x) = 0 ", "∂y/∂x = 0"]),
        ("x - 0.99999", {"x": 1}, ["y = x - 0.99999 = 1 - 0.99999 = 1e-5"]),
        ("relu(w*x + b)", {"w": 0.1, "x": 3, "b": -0.3}, ["as v₂ = 0", "another slope"]),
        ("1/(w*x - t)", {"w": 1.1, "x": 3, "t": 3.3}, ["3.3000000000000003 - 3.3 = 4.441e-16"]),
        ("x + 2 - x", {"x": 1e16}, ["= 2\n"]),
    ],
)
def test_hard_cases(formula, values, lines):
    text = str(explain(parse(formula, values)))
    assert check(text) and all(line in text for line in lines), text


def test_a_label_that_is_an_expression_gets_brackets():
    a, b, c = (Value(n, name) for n, name in enumerate("abc", 1))
    text = str(explain((a + b).named("a+b") * c.named("c[0]") - a.exp().named("-e")))
    assert all(part in text for part in ("= (a+b) · c[0]", "v₁ - (-e)", "∂y/∂(a+b) ="))


def test_no_name_stands_for_two_things():
    text = str(explain(cross_entropy(softmax([Value(1), Value(2)]), 0)))
    assert "y = -ln(v₁)" in text and "p - y" not in text


def test_everything_prints_into_a_pipe_on_windows():
    y, model = parse("σ(θ₁*x)²", {"θ₁": 1, "x": 2}), MLP(2, [6] * 7 + [1], "sigmoid", seed=0)
    sheet = worksheet(y)
    things = [explain(y), sheet, sheet.key, sheet.check({"x": 9}), model.parameters()[:1], draw(y)]
    things += [explain_network(MLP(1, [1]), [1], 1), diagnose(model, [[0, 1], [1, 0]], [0, 1])]
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "cp1252")) as pipe:
        print(*things, paths(y, next(iter(topological_order(y)))), flush=True)
    assert "dy/dtheta1 = " in pipe.buffer.getvalue().decode("cp1252")
