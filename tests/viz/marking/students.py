"""Simulated students, who use none of the marking code."""

import math
from collections import Counter
from decimal import Decimal
from functools import cache
from operator import mul
from random import Random
from statistics import mean
from typing import NamedTuple

from autograd_core import Value, topological_order


def sigmoid(a):
    return (1 + math.tanh(a / 2)) / 2 if a > -5 else math.exp(a) / (1 + math.exp(a))


def three(number):
    return float(f"{Decimal(f'{number:.12g}'):.3g}")


def exact(number):
    return float(f"{number:.13g}")


# The value, then the slopes from the operands and the value that was written down.
TEXTBOOK = {
    "add": (lambda a, b: a + b, lambda y, a, b: (1, 1)),
    "total": (lambda *terms: sum(terms), lambda y, *terms: [1] * len(terms)),
    "sub": (lambda a, b: a - b, lambda y, a, b: (1, -1)),
    "mul": (lambda a, b: a * b, lambda y, a, b: (b, a)),
    "div": (lambda a, b: a / b, lambda y, a, b: (1 / b, -a / b**2)),
    "pow": (math.pow, lambda y, a, b: (b * math.pow(a, b - 1), 0)),
    "neg": (lambda a: -a, lambda y, a: (-1,)),
    "exp": (math.exp, lambda y, a: (y,)),
    "log": (math.log, lambda y, a: (1 / a,)),
    "sqrt": (math.sqrt, lambda y, a: (0.5 / y,)),
    "abs": (abs, lambda y, a: ((a > 0) - (a < 0),)),
    "cos": (math.cos, lambda y, a: (-math.sin(a),)),
    "tanh": (math.tanh, lambda y, a: (1 - y * y,)),
    "sigmoid": (sigmoid, lambda y, a: (y * (1 - y),)),
    "relu": (lambda a: max(a, 0), lambda y, a: (float(a > 0),)),
    "maximum": (max, lambda y, a, b: (0.5, 0.5) if a == b else (float(a > b), float(b > a))),
    "minimum": (min, lambda y, a, b: (0.5, 0.5) if a == b else (float(a < b), float(b < a))),
}


class Step(NamedTuple):
    """What a student has in front of them at one blank."""

    kind: str
    label: str
    operands: list  # their own numbers, from which this one is made
    rule: object
    last: float  # their answer before this one
    givens: list

    def result(self, operands=None):
        try:
            return self.rule(*operands or self.operands)
        except (ArithmeticError, ValueError):
            return math.nan

    def is_a_copy(self):
        """Whether the rule gives 0, 1 or an operand, and not by chance, as 4 − 2 does."""
        moved = [x if abs(x) in (0, 1) else x * (1 + abs(x) ** 0.5 / 1e4) for x in self.operands]
        numbers = self.operands if math.isnan(self.result(moved)) else moved
        return abs(self.result(numbers)) in (0, 1, *map(abs, numbers))


@cache
def layout(sheet):
    """Each node with its name, and each edge with its label, as the sheet prints them."""
    nodes = list(topological_order(sheet.output))
    labels = [blank for blank in sheet.blanks if blank.startswith(("∂", "value"))]
    names = [label.partition("/∂")[2] for label in labels if label[0] == "∂"][: len(nodes)]
    names = dict(zip(nodes, names, strict=True))
    uses, edges = Counter(operand for node in nodes for operand in node.inputs), {}
    for node in nodes:
        for i, operand in enumerate(node.operands):
            if isinstance(operand, Value):
                label = f"∂{names[node]}/∂{names[operand]}"
                if node.inputs.count(operand) > 1 or (node is nodes[-1] and uses[operand] > 1):
                    label = f"({label}){'₁₂₃₄₅₆₇₈₉'[i]}"
                elif node is nodes[-1]:
                    label = None  # This slope has no blank of its own: it is the gradient.
                edges[node, i] = label
    return names, edges


def fill_in(sheet, write, lr=0.1):
    """The answers of a student who writes `write(step)` in each blank, and None for nothing."""
    (names, edges), answers, values = layout(sheet), {}, {}
    givens = [node.data for node in names if not node.op]

    def at(kind, label, operands, rule):
        last = next(reversed(answers.values()), givens[-1])
        answer = write(Step(kind, label, operands, rule, last, givens))
        if label and answer is not None:
            answers[label] = answer
        return math.nan if answer is None else answer

    def own(node):
        return [values.get(operand, operand) for operand in node.operands]

    def value(node):
        return at("value", f"value {names[node]}", own(node), TEXTBOOK[node.op][0])

    def slope(node, i):
        rule = TEXTBOOK[node.op][1]
        numbers = [*own(node), values[node]]
        return at("local", edges[node, i], numbers, lambda *n: rule(n[-1], *n[:-1])[i])

    def gradient(node):
        label = f"∂{names[sheet.output]}/∂{names[node]}"
        return at("gradient", label, terms[node], lambda *n: sum(map(mul, n[::2], n[1::2])))

    def update(node):
        at("new", f"new {names[node]}", [node.data, grads[node]], lambda w, slope: w - lr * slope)

    for node in names:
        values[node] = value(node) if node.op else node.data
    terms, grads = {node: [] for node in names} | {sheet.output: [1, 1]}, {}
    for node in reversed(names):
        grads[node] = gradient(node)
        for i, operand in enumerate(node.operands):
            if (node, i) in edges:
                terms[operand] += grads[node], slope(node, i)
    for node in names:
        if f"new {names[node]}" in sheet.blanks:
            update(node)
    return answers


def honest(step):
    return exact(step.result())


def forward_only(step):
    return exact(step.result()) if step.kind == "value" else None


class Slipped(NamedTuple):
    """The answers of a student who gets `blank` wrong, and carries that on rightly."""

    blank: str
    answers: dict
    has_arithmetic: bool  # in any other answer


def with_one_slip(sheet, pick=list):
    """For each blank, `pick` chooses among the wrong numbers. A slip must leave all defined."""
    right = fill_in(sheet, honest)
    for blank in sheet.blanks:
        wrongs = dict.fromkeys([0, -right[blank], 2 * right[blank], right[blank] + 1, 1, 7])
        for wrong in pick([n for n in wrongs if abs(n - right[blank]) > 0.1]):
            worked = []

            def write(step, blank=blank, wrong=wrong, worked=worked):
                if step.label == blank:
                    return wrong
                copies = [0, 1, *map(abs, step.operands)]
                if step.kind == "local":  # The slope of a/2 is as good as printed.
                    copies += [1 / n for n in copies if n]
                if step.label and abs(honest(step)) not in copies:
                    worked.append(step)
                return honest(step)

            answers = fill_in(sheet, write)
            if all(map(math.isfinite, answers.values())):
                yield Slipped(blank, answers, bool(worked))


def constant(number):
    return lambda step, random: number


GUESSES = {
    **{f"{n:g}": constant(n) for n in (0, 1, -1, 2, -2, 3, 4, 6, 0.5, 7, -7)},
    "nothing": constant(None),
    "first given": lambda step, random: step.givens[0],
    "last given": lambda step, random: step.givens[-1],  # the target, in a squared error
    "any given": lambda step, random: random.choice(step.givens),
    "blank before": lambda step, random: step.last,
    "first operand": lambda step, random: step.operands[0],  # for a new weight, the old one
    "last operand": lambda step, random: step.operands[-1],
    "minus an operand": lambda step, random: -step.operands[0],
    "any digit": lambda step, random: random.randint(0, 9),
    "0 or 1": lambda step, random: random.randint(0, 1),
}
KINDS = "value", "local", "gradient", "new"
# A way to fill one kind of blank is a guess, and whether the rule comes first where it only copies.
WAYS = [(guess, copies) for guess in GUESSES for copies in (False, True)]


def lazy(ways, seed=0):
    """A student who does no arithmetic, with a way for each of the KINDS of blank."""
    random = Random(seed)

    def write(step):
        guess, copies = ways[KINDS.index(step.kind)]
        answer = step.result() if copies and step.is_a_copy() else GUESSES[guess](step, random)
        return None if answer is None or math.isnan(answer) else answer

    return write


def average(sheets, write):
    return mean(sheet.score(fill_in(sheet, write)) for sheet in sheets)


def best_lazy(sheets, start):
    """(score, ways), by changing the way for one kind of blank at a time while that helps."""
    score = cache(lambda ways: average(sheets, lazy(ways)))
    best, before = start, None
    has_updates = sheets[0].blanks[-1].startswith("new ")
    while best != before:
        before = best
        for i in range(4 if has_updates else 3):
            best = max([best, *((*best[:i], way, *best[i + 1 :]) for way in WAYS)], key=score)
    return score(best), best
