"""Points go to work, at every level and on a teacher's own formulas."""

from functools import cache
from random import Random
from statistics import mean

import pytest

from autograd_core import parse
from viz import OwnFormula, exercises, worksheet

from .students import (
    GUESSES,
    WAYS,
    average,
    exact,
    fill_in,
    forward_only,
    honest,
    lazy,
    three,
    with_one_slip,
)

MODEL, NEURONS = "z = w*x + b; L = (z - y)^2", [f"u{i}*relu(w{i}*x + b{i})" for i in range(4)]
OWN = {
    text: OwnFormula(text, lr=0.1)
    for text in (
        "L = (w*x + b - y)^2",
        "L = (sigmoid(w*x + b) - y)^2",
        "y = a*b + b*c + c",
        "y = relu(w*x + b)",
        "L = max(0, 1 - y*(w*x + b))",
        "y = x^2",
    )
}
OWN |= {text: OwnFormula(text) for text in ("relu(w*x + b)", "abs(w*x - y)", "max(a*b, c + a)")}
OWN |= {text: OwnFormula(text) for text in ("a*b", "a*b*c")}
OWN["four neurons"] = OwnFormula(f"L = ({' + '.join(NEURONS)} - y)^2")
EXAMS = {
    "exam": OwnFormula(
        MODEL, {"x": (2, 5)}, lr=0.1, ask={"value z": 1, "w": 3, "b": 2, "new w": 1}
    ),
    "exam on a ReLU": OwnFormula(
        "z = w*x + b; h = relu(z); L = (u*h - y)^2", ask=["value z", "value L", "h", "u", "w"]
    ),
}
every_set = pytest.mark.parametrize("name", [1, 2, 3, 4, *OWN])
# For values, local derivatives, gradients and new weights. True applies a rule that only copies.
LAZY = [
    *([(guess, False)] * 4 for guess in ("0", "1", "-1", "any given", "blank before", "any digit")),
    *([(guess, True)] * 4 for guess in ("0", "1", "7", "last given", "minus an operand")),
    [("1", False), ("1", False), ("0", False), ("first operand", False)],
    [("2", True), ("any given", True), ("3", True), ("any given", True)],
    [("-7", True), ("2", True), ("any given", True), ("first operand", True)],
    [("3", True), ("6", True), ("any given", True), ("first operand", True)],
]


@cache
def sheets(name):
    """On a sheet with no arithmetic, such as that of 1 · 3, to do none is to be right."""
    if name in (1, 2, 3, 4):
        return exercises(16 if name < 3 else 10, name, seed=5)  # Larger sheets vary less.
    count = 6 if name == "four neurons" else 16 if OWN[name].lr else 40  # Small ones vary more.
    made = exercises(count, seed=5, formula=OWN[name])
    return [sheet for sheet in made if max(sheet.points.values()) > 1]


@every_set
def test_no_way_without_arithmetic_earns_a_quarter_or_beats_a_forward_pass(name):
    random = Random(str(name))
    mixtures = [random.choices(WAYS, k=4) for _ in range(3)]
    best = max((average(sheets(name), lazy(ways)), ways) for ways in LAZY + mixtures)
    assert best[0] <= min(0.25, average(sheets(name), forward_only)), best


@every_set
def test_filling_the_backward_pass_adds_little_to_a_forward_pass(name):
    forward = average(sheets(name)[:8], forward_only)
    for guess in ("0", "1", "7", "blank before"):

        def write(step, guess=GUESSES[guess]):
            return honest(step) if step.kind == "value" else guess(step, None)

        assert average(sheets(name)[:8], write) < forward + 0.1


@pytest.mark.parametrize("own_gradient", [0, 1])
@pytest.mark.parametrize("level", [3, 4])
def test_0_for_every_gradient_earns_nothing_beside_right_values_and_slopes(level, own_gradient):
    def zeros(step):
        if step.kind != "gradient":
            return honest(step)  # So each weight stays as it was.
        return own_gradient if step.label == "∂L/∂L" else 0

    for sheet in sheets(level)[:3]:
        feedback = sheet.check(fill_in(sheet, zeros))
        right = [mark.blank for mark in feedback.marks if mark.verdict == "right"]
        assert feedback.points == sum(map(sheet.points.get, right)) < 0.7 * feedback.out_of


@every_set
def test_right_answers_earn_every_point(name):
    def rounding(step):  # A new weight keeps the digits that show its step.
        return (exact if step.kind == "new" else three)(step.result())

    for sheet in sheets(name):
        assert sheet.score(fill_in(sheet, honest)) == sheet.score(fill_in(sheet, rounding)) == 1


@every_set
def test_one_slip_carried_rightly_costs_only_its_own_blank(name):
    """The slip may make zeros, as by closing a ReLU. Other tests have the two exceptions."""
    random, slips = Random(0), 0
    for sheet in sheets(name)[: 1 if name in (3, 4, "four neurons") else 2]:
        for slip in with_one_slip(sheet, lambda wrongs: random.sample(wrongs, 2)):
            feedback = sheet.check(slip.answers)
            assert [error.blank for error in feedback.errors] == [slip.blank], feedback
            if slip.has_arithmetic and slip.answers[slip.blank]:
                slips += 1
                assert feedback.points == feedback.out_of - sheet.points[slip.blank], feedback
    assert slips > 8


@pytest.mark.parametrize("name", EXAMS)
def test_an_exam_question_has_the_same_three_properties(name):
    """The student works the whole graph, and hands in the blanks that are asked."""
    made = exercises(16, seed=5, formula=EXAMS[name])
    pairs = [(exam, worksheet(exam.output, lr=0.1)) for exam in made]

    def handed_in(exam, whole, write):
        return {k: x for k, x in fill_in(whole, write).items() if k in exam.blanks}

    for ways in LAZY:
        assert mean(pair[0].score(handed_in(*pair, lazy(ways))) for pair in pairs) <= 0.25, ways
    slips = 0
    for exam, whole in pairs:
        right = handed_in(exam, whole, honest)
        assert exam.score(right) == 1
        for blank in exam.blanks:
            wrong = 2 * right[blank] + 10.5
            answers = handed_in(exam, whole, lambda s: wrong if s.label == blank else honest(s))  # noqa: B023
            if all(answers.values()):
                slips += 1
                assert exam.check(answers).points == sum(exam.points.values()) - exam.points[blank]
    assert slips > 30


@pytest.mark.parametrize("level", [1, 2])
def test_no_blank_is_worth_over_half_a_sheet(level):
    for sheet in exercises(40, level, seed=2):
        assert 2 * max(sheet.points.values()) <= sum(sheet.points.values())


def test_a_slip_that_makes_every_gradient_0_is_carried_only_beside_real_work():
    sheet = worksheet(parse("z = x + b; L = (z - y)^2", {"x": 2, "b": 5, "y": 3}))
    copied = fill_in(sheet, lambda step: 3 if step.label == "value z" else honest(step))
    assert sheet.score(copied) <= 0.1
    sheet = worksheet(parse("z = w*x + b; L = relu(z)^2", {"w": 3, "x": 2, "b": 5}))
    slipped = sheet.check(fill_in(sheet, lambda s: -7 if s.label == "value z" else honest(s)))
    assert slipped.points == slipped.out_of - sheet.points["value z"]
    sheet = worksheet(parse("z = x + b; L = relu(z)^2", {"x": 2, "b": 5}))
    assert sheet.score(fill_in(sheet, lazy([("-7", True)] * 4))) <= 0.1


@pytest.mark.parametrize("blank", ["value v₂", "∂v₂/∂z", "∂L/∂z"])
def test_no_0_follows_from_a_wrong_0(blank):
    sheet = worksheet(parse(MODEL, {"w": 2, "x": 4, "b": 1, "y": 3}), lr=0.1)
    answers = fill_in(sheet, lambda s: 0 if s.label == blank else honest(s))
    zeros = sum(sheet.points[label] for label, answer in answers.items() if not answer)
    assert zeros > sheet.points[blank]
    assert sheet.check(answers).points <= sum(sheet.points.values()) - zeros


def test_a_sheet_worked_by_hand():
    """∂y/∂y and ∂a/∂x are on the sheet already, and five other blanks share nine times their 2."""
    sheet = worksheet(parse("a = 3x; y = a^2", {"x": 2}), lr=0.1)
    right = {"∂y/∂x": 36, "value a": 6, "∂y/∂a": 12, "value y": 36, "∂y/∂y": 1, "∂a/∂x": 3}
    right["new x"] = -1.6
    assert sheet.points == dict.fromkeys(right, 4) | {"∂y/∂y": 1, "∂a/∂x": 1}
    from_five = right | {"value a": 5, "value y": 25, "∂y/∂a": 10, "∂y/∂x": 30, "new x": -1}
    two_slips = from_five | {"∂y/∂a": -10, "∂y/∂x": -30, "new x": 5}
    from_zero = right | {"∂y/∂a": 0, "∂y/∂x": 0, "new x": 2}
    cases = right, from_five, two_slips, from_zero, {"x": 36}, dict.fromkeys(right, 0), {}
    assert [sheet.check(answers).points for answers in cases] == [22, 18, 14, 10, 4, 0, 0]
    assert "new x = 2: follows from the mistake above, but" in sheet.check(from_zero).text()


def test_arithmetic_that_follows_from_a_wrong_0_still_earns():
    sheet = worksheet(parse(MODEL, {"w": 2, "x": 6, "b": 1, "y": 3}))
    slipped = sheet.check(fill_in(sheet, lambda s: 0 if s.label == "value z" else honest(s)))
    line = next(line for line in slipped.text().splitlines() if "= -36:" in line)  # 2 · (0 − 3) · 6
    assert "follows" in line and "no new work" not in line
