"""Random expressions, printed as people type and paste them, are read as meant or refused."""

import math
from random import Random

import pytest

from autograd_core import FormulaError, parse

VALUES = {"x": 0.7, "w": 1.3, "n": 2.0}
RAISED = str.maketrans("0123456789xwn-−+()", "⁰¹²³⁴⁵⁶⁷⁸⁹ˣʷⁿ⁻⁻⁺⁽⁾")
FUNCTIONS = {"sin": math.sin, "Tanh": math.tanh, "σ": lambda z: 1 / (1 + math.exp(-z))}
SUM, PRODUCT, SIGNED, POWER, ATOM = range(5)


def typed(random, depth, sloppy):
    """(text, value, how tightly it binds). A sloppy writer leaves out what a reader would guess."""

    def part(binding, deeper=1):
        text, value, own = typed(random, depth - deeper, sloppy)
        return text if own >= binding else random.choice(["({})", "[{}]", "( {} )"]).format(
            text
        ), value

    def minus():
        return random.choice("-−–")

    kind = random.choice("+-**/^^f~" if depth > 0 else "vvn")
    if kind == "v":
        name = random.choice(list(VALUES))
        return name, VALUES[name], ATOM
    if kind == "n":
        text, value = random.choice([("2", 2), ("3", 3), (".5", 0.5), ("½", 0.5), ("25e-2", 0.25)])
        return text.replace("-", minus()), value, ATOM
    if kind in "+-":
        (a, p), (b, q) = part(SUM), part(PRODUCT)
        sign = "+" if kind == "+" else minus()
        gaps = ["{}", " {} ", "\u00a0{}\u2009", " {}\n", *["\n{} "] * sloppy]
        return a + random.choice(gaps).format(sign) + b, p + q if kind == "+" else p - q, SUM
    if kind == "*":
        (a, p), (b, q) = part(PRODUCT), part(POWER)
        implied = [" "] if sloppy and not b[0].isdigit() else []
        return a + random.choice(["*", " · ", "×", "⋅", *implied * 3]) + b, p * q, PRODUCT
    if kind == "/":
        (a, p), (b, q) = part(PRODUCT), part(POWER)
        return a + random.choice(["/", " ÷ "]) + b, p / q, PRODUCT
    if kind == "~":
        a, p = part(POWER)
        return minus() + a, -p, SIGNED
    if kind == "f":
        name, (a, p) = random.choice(list(FUNCTIONS)), part(SUM)
        return f"{name}({a})", FUNCTIONS[name](p), ATOM
    base, p = random.choice([("e", math.e), ("x", VALUES["x"]), ("(w + 1)", VALUES["w"] + 1)])
    exponent, q = random.choice(
        [("2", 2), ("n", 2), ("-x", -0.7), ("-2x", -1.4), ("x+1", 1.7), ("-w x", -0.91)]
    )
    forms = [f"^({exponent})", f"**({exponent})", f"^{{{exponent}}}"]
    forms += [exponent.translate(RAISED)] * (2 * (" " not in exponent))
    forms += [f"^{exponent}"] * (2 * (len(exponent) == 1 or (sloppy and "+" not in exponent)))
    return base + random.choice(forms), p**q, POWER


@pytest.mark.parametrize("sloppy", [False, True])
def test_a_formula_is_read_as_meant_or_refused(sloppy):
    random, read, tried = Random(0), 0, 0
    while tried < 1500:
        try:
            text, expected, _ = typed(random, random.randint(1, 4), sloppy)
        except ZeroDivisionError:
            continue
        tried += 1
        try:
            value = parse(random.choice(["", "L = "]) + text, VALUES).data
        except FormulaError:
            assert sloppy, text
        else:
            read += 1
            assert value == pytest.approx(expected, rel=1e-9, abs=1e-12), text
    assert 0.5 * tried < read < tried if sloppy else read == tried


@pytest.mark.parametrize("formula", ["x^2 + 3xy + y^2", "x^3 - 3xy^2", "xy + x + y"])
def test_two_letters_that_may_be_a_product_do_not_become_an_input(formula):
    with pytest.raises(FormulaError, match=r"did you mean x\*y") as caught:
        parse(formula, {"x": 1})
    assert not caught.value.lacking


@pytest.mark.parametrize(("formula", "name"), [("wx*x", "wx"), ("y(y + 1)", "y"), ("2lr", "lr")])
def test_other_names_only_lack_a_value(formula, name):
    with pytest.raises(FormulaError) as caught:
        parse(formula, {"x": 1})
    assert caught.value.lacking == name
