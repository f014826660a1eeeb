"""The four levels of random problem, and what makes one fair to set."""

from __future__ import annotations

from collections import Counter
from random import Random

from .problem import Problem, Solution

_RATE = 0.1
_SMALL = (-4, -3, -2, -1, 1, 2, 3, 4, 5)
_WEIGHTS = (-2, -1, -0.5, 0.5, 1, 2)
_LINKS = ("{k}*{u}", "{u} + {k}", "{k} - {u}", "{u}^2", "{u}^3", "{k}/{u}", "{u}/2", "-{u}")
_PAIRS = ("{} * {}", "{} * {}", "{} + {}", "{} - {}")
_GATES = ("relu({})", "relu({})", "max({}, {})", "min({}, {})")
_NET = (
    "z₁ = w₁*x + b₁; h₁ = relu(z₁); z₂ = w₂*x + b₂; h₂ = relu(z₂); "
    "p = u₁*h₁ + u₂*h₂; r = p - {target}; L = r^2"
)
_CLASSIFIER = (
    "a₁ = w₁*x; h₁ = tanh(a₁); z₁ = {k}*h₁; a₂ = w₂*x; h₂ = sigmoid(a₂); z₂ = {m}*h₂; "
    "e₁ = exp(z₁); e₂ = exp(z₂); s = e₁ + e₂; p = e{label}/s; q = ln(p); L = -q"
)
_TENTHS = [n / 10 for n in range(-12, 13) if n]


def _chain(random: Random) -> Problem:
    links = random.sample(_LINKS, 4)
    lines = [
        f"{result} = {link.format(u=operand, k=random.randint(2, 6))}"
        for link, operand, result in zip(links, "xabc", "abcy", strict=True)
    ]
    return Problem("; ".join(lines), {"x": random.choice(_SMALL)})


def _forks(random: Random) -> Problem:
    while True:
        known, lines, gate = ["x", "y", "z"], [], random.randrange(1, 4)
        unused = set("xyzabce")
        for index, result in enumerate("abcef"):
            form = random.choice(_GATES if index == gate else _PAIRS)
            operands = random.sample(known, 2)[: form.count("{}")]
            lines.append(f"{result} = {form.format(*operands)}")
            unused -= set(operands)
            known.append(result)
        given: dict[str, float] = {name: random.choice(_SMALL) for name in "xyz"}
        if not unused:
            return Problem("; ".join(lines), given)


def _net(random: Random) -> Problem:
    weights = {name: random.choice(_WEIGHTS) for name in ("w₁", "b₁", "w₂", "b₂", "u₁", "u₂")}
    formula = _NET.format(target=random.randint(1, 4))
    return Problem(formula, weights | {"x": random.choice((-2, -1, 2, 3))}, tuple(weights), _RATE)


def _classifier(random: Random) -> Problem:
    label, (k, m) = random.choice("₁₂"), random.choices((0.5, 1.5, 2, 3), k=2)
    given = {name: random.choice(_TENTHS) for name in ("w₁", "w₂")}
    return Problem(
        _CLASSIFIER.format(label=label, k=k, m=m),
        given | {"x": random.choice((-2, -1.5, -0.5, 0.5, 1.5, 2))},
        note=f"p is a softmax, exp(z{label})/(exp(z₁) + exp(z₂)), and L is its cross-entropy.",
    )


LEVELS = {1: _chain, 2: _forks, 3: _net, 4: _classifier}


def is_fair(solution: Solution, level: int) -> bool:
    """Whether the numbers are easy, and nothing is degenerate."""
    if level == 4:  # nothing saturates or cancels, so three digits are enough
        return all(0.03 <= abs(n) <= 30 for n in solution.numbers)
    live_uses = Counter(step.input for step in solution.steps if step.contribution)
    return (
        all(abs(n) <= 120 and 4 * n % 1 == 0 for n in solution.numbers)
        and not solution.is_on_a_kink()
        and 2 * sum(map(bool, solution.gradients.values())) > len(solution.gradients)
        and (level != 2 or max(live_uses.values()) > 1)
        and (level != 3 or _descends(solution))
    )


def _descends(solution: Solution) -> bool:
    problem, before = solution.problem, solution.output.data
    moved = {w: problem.given[w] - _RATE * solution.gradients[w] for w in problem.parameters}
    return problem._replace(given=problem.given | moved).output().data < 0.99 * before
