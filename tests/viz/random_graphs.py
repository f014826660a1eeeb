"""Random formulas of the kind that a teacher sets, with inputs that invite cancellation."""

import math
from random import Random

from autograd_core import NumericError, Value, gradients, parse, topological_order

FORMS = [
    "{} + {}", "{} - {}", "{} - {}", "{} * {}", "{} * {}", "{} / {}", "{}^2", "tanh({})",
    "sigmoid({})", "relu({})", "exp(-{})", "ln(1 + {}^2)", "cos({})", "max({}, {})", "1 - {}",
]  # fmt: skip
NUMBERS = [0.1, 0.2, 0.3, -0.3, 1.1, 3, 3.3, -2, 6, 0.37, 1.234, 0.999, 15, math.pi]


def random_graph(seed):
    random = Random(seed)
    while True:
        names, lines = ["x", "w", "b"], []
        for name in "pqrst"[: random.randint(2, 5)]:
            operands = random.sample([names[-1], random.choice(names)], 2)
            form = random.choice(FORMS)
            lines.append(
                f"{name} = {form.format(*operands if form.count('{') > 1 else names[-1:])}"
            )
            names.append(name)
        try:
            y = parse("; ".join(lines), {name: Value(random.choice(NUMBERS)) for name in "xwb"})
            nodes = list(topological_order(y))
            if all(abs(n) < 1e6 for n in [*gradients(y, nodes), *(node.data for node in nodes)]):
                return y
        except NumericError:
            pass
