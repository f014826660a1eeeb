"""Where losses come from, and why cross-entropy suits a sigmoid or a softmax."""

from collections.abc import Callable
from math import log, pi
from statistics import NormalDist

import numpy as np

from autograd_core import Value
from demos.course import teach_script
from demos.figures import panels
from demos.report import Report
from nn import MLP, SGD, Adam, Neuron, binary_cross_entropy, datasets, fit, mse
from viz import derive, plot_boundary

HEADS, TOSSES, DRAWS = 7, 10, 20
ODDS = (0.01, 0.5, 0.99)


def recover(loss: Callable[..., Value]) -> list[float]:
    """The output, step by step, of a neuron that starts confidently wrong: it should give 0."""
    neuron = Neuron(1, "sigmoid")
    neuron.w[0].data = neuron.b.data = 2.5
    optimizer, outputs = SGD(neuron.parameters(), lr=0.15), []
    for _ in range(400):
        outputs.append((output := neuron([1])).data)
        optimizer.zero_grad()
        loss(output, 0).backward()
        optimizer.step()
    return outputs


def classify(seed: int) -> tuple[MLP, float]:
    X, y = datasets.blobs(seed=seed)
    model = MLP(2, [3], output="softmax", seed=seed)
    fit(model, X, y, "cross_entropy", Adam(model.parameters(), lr=0.1), 40, progress=False)
    return model, model.accuracy(X, y)


def coin(report: Report) -> None:
    tosses = [1] * HEADS + [0] * (TOSSES - HEADS)
    chances = np.linspace(0.1, 0.9, 5)
    likelihoods = chances**HEADS * (1 - chances) ** (TOSSES - HEADS)
    entropies = [binary_cross_entropy([p] * TOSSES, tosses).data for p in chances]
    rows = zip(chances, (f"{chance:.7f}" for chance in likelihoods), entropies, strict=True)
    report.table("coin", ["p", "likelihood", "loss"], list(rows))
    report.note(
        heads=HEADS, tails=TOSSES - HEADS, tosses=TOSSES, best=chances[np.argmin(entropies)]
    )
    report.notice("coin", np.allclose(entropies, -np.log(likelihoods) / TOSSES))


def bell_curve(report: Report, seed: int) -> None:
    draws, means = NormalDist(1).samples(DRAWS, seed=seed), np.linspace(-1.5, 3.5, 101)
    halved = np.array([mse([mean] * DRAWS, draws).data / 2 for mean in means])
    normal = [-np.mean([log(NormalDist(mean).pdf(draw)) for draw in draws]) for mean in means]
    report.note(draws=DRAWS, mean=np.mean(draws))
    report.notice("normal", np.allclose(normal - halved, log(2 * pi) / 2))
    figure, [ax] = panels()
    ax.plot(means, normal, linewidth=2.5, label="mean of −ln likelihood")
    ax.plot(means, halved, "--", linewidth=2.5, label="half the mean squared error")
    ax.set(xlabel="the model's guess", ylabel="loss", ylim=(0, 6))
    ax.legend(frameon=False, loc="upper center")
    report.save(figure, "likelihood.png")


def run(report: Report, seed: int = 0) -> None:
    coin(report)
    bell_curve(report, seed)
    report.note(prices=[binary_cross_entropy(p, 1) for p in ODDS], odds=ODDS)

    outputs = {"squared error": recover(mse), "cross-entropy": recover(binary_cross_entropy)}
    slow, quick = (sum(p > 0.5 for p in series) for series in outputs.values())
    report.note(wrong=outputs["squared error"][0], slow=slow, quick=quick)
    report.formulas("squared", derive("p = σ(z); L = (p - y)^2", wrt="z"))
    report.notice("saturated", quick < slow)
    figure, [ax] = panels()
    for name, series in outputs.items():
        ax.plot(series, linewidth=2.5, label=name)
    ax.set(xlabel="step", ylabel="output (the target is 0)", ylim=(0, 1.19))
    ax.legend(frameon=False, loc="upper center", ncols=2, columnspacing=1, handlelength=1)
    report.save(figure, "saturated.png")

    model, accuracy = classify(seed)
    report.notice("softmax", accuracy > 0.9, accuracy=accuracy, middle=model.predict([[0, 0]])[0])
    figure, [ax] = panels(1, size=(3.9, 4.2))
    plot_boundary(model, *datasets.blobs(seed=seed), ax, resolution=50)
    report.save(figure, "softmax.png")


if __name__ == "__main__":
    teach_script("losses", run, __file__)
