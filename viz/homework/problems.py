"""`exercises`: random problems whose numbers can be worked on paper."""

from __future__ import annotations

import re
from collections import Counter
from hashlib import sha256
from pathlib import Path
from random import Random

from autograd_core import NumericError, Value, gradients, ops, parse, steps, topological_order
from nn.checks import whole
from nn.files import FilePath, write_whole
from nn.randomness import Seed, generator

from ..documents.saving import files_for
from .worksheets import Worksheet, worksheet

MAX_COUNT = 500
_RATE = 0.1
_FILE = re.compile(r"(problem|key)-(\d+)\.(pdf|md|tex|html|txt)")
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
    set_name = sha256(f"{level} {random.getstate()}".encode()).hexdigest()[:6].upper()
    sheets: dict[str, Worksheet] = {}
    while len(sheets) < count:
        formula, given = invent(random)
        leaves = {name: Value(n, parameter=level == 3 and name != "x") for name, n in given.items()}
        try:
            output = parse(formula, leaves)
        except NumericError:
            continue
        problem = f"{formula} {given}"
        if problem in sheets or not _is_fair(output, list(leaves.values()), level):
            continue
        if level == 3 and not _descends(formula, leaves, output):
            continue
        title, lr = f"Problem {len(sheets) + 1} of set {set_name}", _RATE if level == 3 else None
        sheets[problem] = worksheet(output, title=title, lr=lr, digits=6)
        sheets[problem].set_name = set_name
    return list(sheets.values())


def save_exercises(
    folder: FilePath, count: int, level: int, seed: int, format: str = "pdf"
) -> list[Worksheet]:
    """Write problem-01.pdf, key-01.pdf, … A folder that holds any other set is left as it is."""
    folder = Path(folder).expanduser()
    there = [
        match for path in sorted(folder.glob("*-*.*")) if (match := _FILE.fullmatch(path.name))
    ]
    furthest = max([min(int(match[2]), MAX_COUNT) for match in there], default=0)
    sheets = exercises(max(furthest, count) if count >= 1 else count, level, seed)

    def files(name: str, part: str, number: int) -> dict[Path, bytes]:
        sheet = sheets[number - 1]
        return files_for(folder / name, (sheet.key if part == "key" else sheet).writers(name))

    for name, part, number, _ in (match.group(0, 1, 2, 3) for match in there):
        ours = files(name, part, int(number)) if 0 < int(number) <= len(sheets) else {}
        if ours.get(folder / name) != (folder / name).read_bytes():
            raise FileExistsError(
                f"{folder} already holds {name}, which is from another set or has been edited, so "
                "nothing was written: choose a new folder"
            )
    for number in range(1, count + 1):
        for part in ("problem", "key"):
            name = f"{part}-{number:0{max(2, len(str(count)))}}.{format}"
            for path, content in files(name, part, number).items():
                write_whole(path, content)
    return sheets[:count]


def _descends(formula: str, leaves: dict[str, Value], output: Value) -> bool:
    slopes = dict(zip(leaves, gradients(output, leaves.values()), strict=True))
    moved = {name: v.data - _RATE * slopes[name] * v.parameter for name, v in leaves.items()}
    return parse(formula, moved).data < 0.99 * output.data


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
        gate = node.operation in (ops.relu, ops.maximum, ops.minimum)
        if gate and node.numbers[0] == (node.numbers[1:] or (0,))[0]:
            return False
    grads = {step.input: step.total for step in edges}
    live_uses = Counter(step.input for step in edges if step.contribution)
    has_fork = level != 2 or max(live_uses.values(), default=0) > 1
    return has_fork and 2 * sum(grads[leaf] != 0 for leaf in leaves) > len(leaves)
