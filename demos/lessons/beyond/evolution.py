"""Evolution strategies need no derivatives, and pay for it in evaluations."""

from collections.abc import Callable
from random import Random

from autograd_core import Value, total
from demos.course import teach_script
from demos.figures import panels
from demos.report import Report
from nn import SGD, EvolutionStrategies

SIZES = (2, 16, 32, 64, 128)
PAIRS, RATE, GOAL = 4, 0.3, 1e-3


def bowl(size: int, seed: int) -> tuple[list[Value], Callable[[], Value]]:
    """Parameters, and a loss that is 0 at a random point."""
    random = Random(seed)
    terms = [(Value(0.0), random.gauss(0, 1), random.uniform(0.5, 2)) for _ in range(size)]
    return [term[0] for term in terms], lambda: total(k * (p - best) ** 2 for p, best, k in terms)


def by_backprop(size: int, seed: int) -> int:
    """Evaluations to cut the loss a thousandfold. A backward pass counts as two."""
    parameters, loss = bowl(size, seed)
    optimizer, goal = SGD(parameters, RATE), GOAL * loss().data
    while (now := loss()) > goal:
        optimizer.zero_grad()
        now.backward()
        optimizer.step()
    return 3 * optimizer.steps


def by_evolution(size: int, seed: int) -> int:
    parameters, loss = bowl(size, seed)
    rate = RATE * PAIRS / (PAIRS + size + 1)  # the guess is noisier, so the steps must be shorter
    optimizer = EvolutionStrategies(parameters, rate, population=2 * PAIRS, seed=seed)
    goal = GOAL * loss().data
    while loss() > goal:
        optimizer.estimate(loss)
        optimizer.step()
    return optimizer.evaluations


def run(report: Report, seed: int = 0) -> None:
    backprop, evolution = (
        [method(size, seed) for size in SIZES] for method in (by_backprop, by_evolution)
    )
    report.note(sizes=SIZES, most=SIZES[-1], trials=2 * PAIRS, ratio=evolution[-1] / backprop[-1])
    report.notice("dearer", evolution[-1] > 10 * max(evolution[0], backprop[-1]))
    figure, [ax] = panels()
    for name, counts in {"backprop": backprop, "evolution": evolution}.items():
        ax.plot(SIZES, counts, "o-", linewidth=2)
        label = f"{name}: {counts[-1]:,}"
        ax.annotate(label, (SIZES[-1], counts[-1]), (0, 8), textcoords="offset points", ha="right")
    ax.set(
        xlabel="parameters",
        ylabel="evaluations needed",
        ylim=(-0.04 * evolution[-1], 1.15 * evolution[-1]),
    )
    report.save(figure, "evaluations.png")


if __name__ == "__main__":
    teach_script("evolution", run, __file__)
