"""Simulated students, on sheets and in the player's practice mode. They use no code of ours."""

import math
from random import Random

import pandas as pd
import pytest

from autograd_core import parse, topological_order, total
from tests.viz.random_graphs import random_graph
from viz import exercises, explain, worksheet

from ..reading import question_on, questions
from .students import TEXTBOOK, exact, three


def student(y, keep, slip=None):
    """Values and gradients by label. `slip(node, position, upstream, local, operands)` may err."""
    nodes, values, grads = list(topological_order(y)), {}, {}

    def operands(node):
        return [values.get(operand, operand) for operand in node.operands]

    for node in nodes:
        values[node] = keep(TEXTBOOK[node.op][0](*operands(node))) if node.op else node.data
    terms = {node: [] for node in nodes} | {y: [1]}
    for node in reversed(nodes):
        grads[node] = keep(sum(terms[node]))
        slopes = TEXTBOOK[node.op][1](values[node], *operands(node)) if node.op else ()
        for position, (operand, local) in enumerate(zip(node.operands, slopes, strict=True)):
            if operand in terms:
                wrong = slip and slip(node, position, grads[node], local, operands(node))
                terms[operand].append(keep(grads[node] * keep(local)) if wrong is None else wrong)
    return ({node.label: found[node] for node in nodes} for found in (values, grads))


def graphs(count):
    for y in map(random_graph, range(count)):
        try:
            yield y, *student(y, three)
        except ZeroDivisionError:  # three digits of a divisor are 0, so no student gets further
            continue


def leaves(y):
    return [node.label for node in topological_order(y) if not node.op]


def test_a_student_who_rounds_as_asked_always_passes():
    for y, values, grads in graphs(400):
        sheet = worksheet(y)
        everything = grads | {f"value {name}": value for name, value in values.items()}
        for answers in ({name: grads[name] for name in leaves(y)}, grads, everything):
            feedback = sheet.check(answers)
            assert feedback.ok, f"{sheet.key}\n{feedback}"


SLIPS = {
    "missed path": lambda node, i, up, local, numbers: 0.0,
    "wrong sign": lambda node, i, up, local, numbers: -up * local,
    "forgotten upstream": lambda node, i, up, local, numbers: local,
    "swapped operands": lambda node, i, up, local, numbers: up * numbers[i],
    "closed ReLU": lambda node, i, up, local, numbers: up,
}


def slipped(count):
    """(graph, kind, label, wrong gradient), where the slip shows through any rounding."""
    random = Random(0)
    for y, _, rounded in graphs(count):
        _, right = student(y, exact)
        nodes = list(topological_order(y))
        uses = [operand for node in nodes for operand in node.inputs]
        for kind, slip in SLIPS.items():
            ops = {"swapped operands": ["mul"], "closed ReLU": ["relu"]}.get(kind, TEXTBOOK)
            edges = [
                (n, i) for n in nodes if n.op in ops for i, o in enumerate(n.operands) if o in uses
            ]
            edges = [
                (n, i) for n, i in edges if kind != "missed path" or uses.count(n.operands[i]) > 1
            ]
            for node, i in random.sample(edges, min(1, len(edges))):
                name = node.operands[i].label
                _, wrong = student(
                    y, exact, lambda *e, s=slip, at=(node, i): s(*e) if e[:2] == at else None
                )
                noise = abs(rounded[name] - right[name])
                is_clear = (
                    abs(wrong[name] - right[name]) > 0.012 * abs(right[name]) + 4 * noise + 0.0051
                )
                if is_clear and noise <= 0.01 * abs(right[name]):
                    yield y, kind, name, wrong[name]


def test_each_named_slip_always_fails():
    named = []
    for y, kind, name, wrong in slipped(300):
        feedback = worksheet(y).check({name: wrong})
        assert not feedback.ok and feedback.first_error.mistake, f"{kind}\n{explain(y)}\n{feedback}"
        named.append(feedback.first_error.mistake == kind or "Or else" in str(feedback))
    assert len(named) > 400 and sum(named) > 0.95 * len(named)


def test_practice_mode_marks_as_the_sheets_do(visit, olah, tmp_path):
    page = visit(explain(olah[0]).save(tmp_path / "walk.html"))

    def hints(cases):
        asked = [
            (
                question_on(y, name),
                f"{answer:.10g}",
            )
            for y, name, answer in cases
        ]
        return page.evaluate(
            "asked => asked.map(([question, typed]) => judge(question, typed))", asked
        )

    rounded = [(y, name, grads[name]) for y, _, grads in graphs(150) for name in leaves(y)]
    assert set(hints(rounded)) == {""}
    wrong = [(y, name, answer) for y, _, name, answer in slipped(100)]
    assert all(hint and "Not yet" not in hint for hint in hints(wrong))
    y = parse("x*-0.5", {"x": 1})
    [question] = questions(explain(y))
    for typed in ("(−0.5)", "–.5", "-5e–1", "(-1)/2", "−½", "- 0.5"):
        assert page.evaluate("([q, typed]) => judge(q, typed)", [question, typed]) == ""
        assert worksheet(y).check({"x": typed}).ok


@pytest.mark.parametrize(
    ("formula", "verdicts"),
    [
        ("4x/3", {"": ["1 1/3", "1⅓", "(1 1/3)", "1.33"], "Right so far": ["1.3"], "Not": ["1"]}),
        ("-5x/3", {"": ["-1 2/3", "−1⅔"], "Right so far": ["-1.7", "-1.6"], "Not": ["-1.5", "-2"]}),
        (
            "0.001731x",
            {"Right so far": ["0.002", "2e-3"], "Not": ["0", "0.0020", "0.003"]},
        ),
        ("12x", {"Not": ["10", "11"], "The sign": ["-12"], "Type": ["2x", "1 2", "1/0", "."]}),
    ],
)
def test_practice_tells_too_few_digits_from_a_wrong_method(formula, verdicts, visit, tmp_path):
    y = parse(formula, {"x": 7})
    page, question = visit(explain(y).save(tmp_path / "walk.html")), question_on(y, "x")
    for start, answers in verdicts.items():
        for typed in answers:
            hint = page.evaluate("([q, typed]) => judge(q, typed)", [question, typed])
            assert hint.startswith(start) and bool(hint) == bool(start), typed
            assert worksheet(y).check({"x": typed}).ok == (not start), typed


def test_a_wide_sum_that_cancels_allows_for_rounding_and_no_more():
    terms = [parse(f"{k}/x", {"x": 3}) for k in (100, -20, 7, -85)]  # They add up to 2/3.
    sheet = worksheet(total(terms).named("s"))
    assert sheet.check({"value s": 33.3 - 6.67 + 2.33 - 28.3}).ok
    assert not any(sheet.check({"value s": wrong}).ok for wrong in (0.5, 0.8))


def test_at_level_4_rounding_passes_and_an_answer_that_is_4_percent_off_does_not():
    for sheet in exercises(25, 4, seed=1):
        (_, right), (_, rounded) = student(sheet.output, exact), student(sheet.output, three)
        assert sheet.check({name: rounded[name] for name in leaves(sheet.output)}).ok
        for name in (name for name in leaves(sheet.output) if abs(right[name]) > 0.2):
            assert not any(sheet.check({name: k * right[name]}).ok for k in (0.96, 1.04))


def test_a_rounding_that_arrives_along_two_paths_cancels():
    """p is 10.55 or 10.5, but no student has one of those in q and the other in r."""
    sheet = worksheet(parse("p = 100/x; q = p - 10; r = 11 - p; y = q + r", {"x": 9.48}))
    assert sheet.check({"value y": 1}).ok and not sheet.check({"value y": 1.03}).ok


def test_in_a_layer_norm_the_range_holds_honest_rounding_and_not_twice_as_much():
    norm = "m = (a + b + c)/3; s = sqrt(((a - m)^2 + (b - m)^2 + (c - m)^2)/3)"
    loss = "L = (0.45 - 0.42(a - m)/s)^2 + (0.19(b - m)/s - 0.85)^2 + (0.08 - 0.68(c - m)/s)^2"
    y, random = parse(f"{norm}; {loss}", {"a": 0.26, "b": 0.19, "c": -0.03}), Random(0)
    sheet, answers = worksheet(y), []
    for _ in range(200):
        _, grads = student(y, lambda number: random.choice([three, three, exact])(number))
        answers.append(grads["a"])
    least, most = min(answers), max(answers)
    assert sheet.check({"a": least}).ok and sheet.check({"a": most}).ok
    margin = (most - least) / 2
    assert not any(sheet.check({"a": far}).ok for far in (least - margin, most + margin))


def test_a_wrong_sign_is_caught_where_rounding_could_hide_it():
    """a − b is 0.0002. It is −0.0008 if only a is rounded, and 0.001 if only b is."""
    y = parse("a = 3.001x; b = 3.0008x; y = (a - b)*u", {"x": 1, "u": 2})
    sheet = worksheet(y)
    assert all(sheet.check({"u": answer}).ok for answer in (0.0002, 0, -0.0008, 0.001))
    assert sheet.check({"u": -0.0002}).first_error.mistake == "wrong sign"


def test_forward_mode_gives_the_same_hints():
    x = parse("x", {"x": 3})
    y = parse("a = 2x; y = a*a + x", {"x": x})
    *_, question = questions(explain(y, mode="forward", wrt=x))
    hints = {number: hint for number, _, _, hint in reversed(question["slips"])}
    assert "missed" in hints[24] and "missed" in hints[1] and "sign" in hints[-25]


@pytest.mark.parametrize(
    ("formula", "values", "answers", "mistakes"),
    [
        ("10*cos(x)", {"x": math.pi}, {"x": 0}, []),
        ("z = 0.1x; 0.961z", {"x": 2}, {"x": "0.10"}, []),
        ("relu(w*x + b)", {"w": 0.1, "x": 3, "b": -0.3}, {"w": 0, "x": 0, "b": 0}, []),
        ("w*x + w*b", {"w": 2, "x": 1500, "b": 7}, {"w": 1510}, []),
        ("w*x + w*b", {"w": 2, "x": 1500, "b": 7}, {"w": 1500}, ["missed path"]),
        ("p = cos(x); y = max(p, p)", {"x": 0.2}, {"p": 0.5}, ["missed path"]),
        ("x*x + x", {"x": 3}, {"(∂y/∂x)₂": 1, "(dv1/dx)1": 3, "∂y/∂x": 7}, []),
    ],
)
def test_hard_cases(formula, values, answers, mistakes):
    feedback = worksheet(parse(formula, values)).check(answers)
    assert [error.mistake for error in feedback.errors] == mistakes
    assert feedback.ok == (not mistakes)


def test_a_copied_number_is_no_pass_and_an_empty_cell_is_no_answer(olah):
    sheet = worksheet(olah[0])
    assert not sheet.check({"value a": 2}).ok and sheet.check({"value a": 3}).errors
    for empty in (math.nan, None, pd.NA, " "):
        feedback = sheet.check({"a": empty, "b": 5})
        assert (feedback.missing, feedback.errors, feedback.unreadable) == (["∂e/∂a"], [], [])


def test_the_step_at_level_3_descends():
    for sheet in exercises(60, 3, seed=7):
        nodes = {node.label: node for node in topological_order(sheet.output)}
        _, grads = student(sheet.output, exact)
        w = {name: nodes[name].data - 0.1 * grads[name] for name in leaves(sheet.output)}
        x, target = nodes["x"].data, nodes["r"].numbers[1]
        p = sum(w[f"u{i}"] * max(0, w[f"w{i}"] * x + w[f"b{i}"]) for i in "₁₂")
        assert (p - target) ** 2 < sheet.output.data
