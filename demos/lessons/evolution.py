"""Evolution strategies need no derivatives, and pay for it in evaluations."""

from collections.abc import Callable
from random import Random

from autograd_core import Value, total
from demos.course import teach_script
from demos.figures import panels
from demos.report import Report
from nn import SGD, EvolutionStrategies
from viz import palette

SIZES = (2, 8, 32, 128)
PAIRS, RATE, GOAL = 4, 0.3, 1e-3


def bowl(size: int, seed: int) -> tuple[list[Value], Callable[[], Value]]:
    """Parameters, and a cost that is 0 at a random point."""
    random = Random(seed)
    terms = [(Value(0.0), random.gauss(0, 1), random.uniform(0.5, 2)) for _ in range(size)]
    return [term[0] for term in terms], lambda: total(k * (p - best) ** 2 for p, best, k in terms)


def by_backprop(size: int, seed: int) -> int:
    """Evaluations to cut the cost a thousandfold. A backward pass counts as two."""
    parameters, cost = bowl(size, seed)
    optimizer, goal = SGD(parameters, RATE), GOAL * cost().data
    while (now := cost()) > goal:
        optimizer.zero_grad()
        now.backward()
        optimizer.step()
    return 3 * optimizer.steps


def by_evolution(size: int, seed: int) -> int:
    parameters, cost = bowl(size, seed)
    rate = RATE * PAIRS / (PAIRS + size + 1)  # the guess is noisier, so the steps must be shorter
    optimizer, goal = (
        EvolutionStrategies(parameters, rate, population=2 * PAIRS, seed=seed),
        GOAL * cost().data,
    )
    while cost() > goal:
        optimizer.estimate(cost)
        optimizer.step()
    return optimizer.evaluations


def run(report: Report, seed: int = 0) -> None:
    backprop, evolution = (
        [method(size, seed) for size in SIZES] for method in (by_backprop, by_evolution)
    )
    report.note(sizes=SIZES, most=SIZES[-1], trials=2 * PAIRS, ratio=evolution[-1] / backprop[-1])
    report.notice("dearer", evolution[-1] > 10 * max(evolution[0], backprop[-1]))
    report.table(
        "evaluations",
        ["parameters", "backprop", "evolution"],
        list(zip(SIZES, backprop, evolution, strict=True)),
    )
    figure, [ax] = panels()
    ax.loglog(
        SIZES, backprop, "o-", color=palette.BLUE, linewidth=2, label="backprop (3 for each step)"
    )
    ax.loglog(
        SIZES, evolution, "s-", color=palette.ORANGE, linewidth=2, label="evolution strategies"
    )
    ax.set(xlabel="parameters", ylabel="evaluations of the cost", xticks=SIZES, xticklabels=SIZES)
    ax.minorticks_off()
    ax.set_ylim(top=8 * max(evolution))  # room for the legend
    ax.legend(frameon=False)
    report.save(figure, "evaluations.png")


if __name__ == "__main__":
    teach_script("evolution", run, __file__)
