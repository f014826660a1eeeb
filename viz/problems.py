"""`exercises`: random problems whose numbers can be worked on paper."""

from __future__ import annotations

from collections import Counter
from random import Random

from autograd_core import NumericError, Value, ops, parse, steps
from autograd_core.backward import topological_order
from nn.checks import whole
from nn.randomness import Seed, generator

from .worksheets import Worksheet, worksheet

MAX_COUNT = 500
_SMALL = (-4, -3, -2, -1, 1, 2, 3, 4, 5)
_WEIGHTS = (-2, -1, -0.5, 0.5, 1, 2)
_LINKS = ("{k}*{u}", "{u} + {k}", "{k} - {u}", "{u}^2", "{u}^3", "{k}/{u}", "{u}/2", "-{u}")
_PAIRS = ("{} * {}", "{} * {}", "{} + {}", "{} - {}")
_GATES = ("relu({})", "relu({})", "max({}, {})", "min({}, {})")
_NET = (
    "z₁ = w₁*x + b₁; h₁ = relu(z₁); z₂ = w₂*x + b₂; h₂ = relu(z₂); "
    "p = u₁*h₁ + u₂*h₂; r = p - {target}; L = r^2"
)


def exercises(count: int = 1, level: int = 1, seed: Seed = None) -> list[Worksheet]:
    """`count` different worksheets, the same for the same seed.

    Level 1 is a chain, level 2 has forks and gates, and level 3 is a small net with one update.
    """
    if level not in (1, 2, 3):
        raise ValueError(f"level must be 1, 2 or 3, not {level!r}")
    if whole("count", count) > MAX_COUNT:
        raise ValueError(f"count is at most {MAX_COUNT}, not {count}")
    random, invent = generator(seed, f"level {level}"), (_chain, _forks, _net)[level - 1]
    sheets: dict[str, Worksheet] = {}
    while len(sheets) < count:
        formula, given = invent(random)
        leaves = {name: Value(n, parameter=level == 3 and name != "x") for name, n in given.items()}
        try:
            output = parse(formula, leaves)
        except NumericError:
            continue
        problem = f"{formula} {given}"
        if problem not in sheets and _is_fair(output, list(leaves.values()), level):
            title = f"Problem {len(sheets) + 1}"
            sheets[problem] = worksheet(
                output, title=title, lr=0.1 if level == 3 else None, digits=6
            )
    return list(sheets.values())


def _chain(random: Random) -> tuple[str, dict[str, float]]:
    links = random.sample(_LINKS, 4)
    lines = [
        f"{result} = {link.format(u=operand, k=random.randint(2, 6))}"
        for link, operand, result in zip(links, "xabc", "abcy", strict=True)
    ]
    return "; ".join(lines), {"x": random.choice(_SMALL)}


def _forks(random: Random) -> tuple[str, dict[str, float]]:
    known, lines, gate = ["x", "y", "z"], [], random.randrange(1, 4)
    for index, result in enumerate("abcef"):
        form = random.choice(_GATES if index == gate else _PAIRS)
        lines.append(f"{result} = {form.format(*random.sample(known, 2))}")
        known.append(result)
    return "; ".join(lines), {name: random.choice(_SMALL) for name in "xyz"}


def _net(random: Random) -> tuple[str, dict[str, float]]:
    given = {name: random.choice(_WEIGHTS) for name in ("w₁", "b₁", "w₂", "b₂", "u₁", "u₂")}
    return _NET.format(target=random.randint(1, 4)), given | {"x": random.choice((-2, -1, 2, 3))}


def _is_fair(output: Value, leaves: list[Value], level: int) -> bool:
    """Whether every line is used, the numbers are easy, and nothing is degenerate."""
    nodes, edges = list(topological_order(output)), steps(output)
    if level == 2 and len(nodes) < 8:
        return False
    numbers = [node.data for node in nodes] + [n for step in edges for n in step[2:]]
    if not all(abs(n) <= 120 and (4 * n).is_integer() for n in map(float, numbers)):
        return False
    for node in nodes:
        gate = node._op in (ops.relu, ops.maximum, ops.minimum)
        if gate and node.numbers[0] == (node.numbers[1:] or (0,))[0]:
            return False
    grads = {step.input: step.total for step in edges}
    live_uses = Counter(step.input for step in edges if step.contribution)
    has_fork = level != 2 or max(live_uses.values(), default=0) > 1
    return has_fork and 2 * sum(grads[leaf] != 0 for leaf in leaves) > len(leaves)
