"""Where losses come from, and why cross-entropy suits a sigmoid or a softmax."""

from math import log, pi
from random import Random
from statistics import NormalDist

import numpy as np

from demos.report import Report, panels
from nn import MLP, SGD, Adam, Neuron, binary_cross_entropy, datasets, fit, mse
from viz import palette, plot_boundary


def recover(loss: str) -> list[float]:
    """The output, step by step, of a neuron that starts confidently wrong: it should give 0."""
    neuron = Neuron(1, "sigmoid")
    neuron.w[0].data = neuron.b.data = 2.5
    outputs = [neuron([1]).data]
    optimizer = SGD(neuron.parameters(), lr=0.15)
    fit(
        neuron,
        [[1]],
        [0],
        loss,
        optimizer,
        400,
        callback=lambda *_: outputs.append(neuron([1]).data),
        progress=False,
    )
    return outputs


def classify(seed: int) -> tuple[MLP, float]:
    X, y = datasets.blobs(seed=seed)
    model = MLP(2, [3], output="softmax", seed=seed)
    fit(model, X, y, "cross_entropy", Adam(model.parameters(), lr=0.05), 80, progress=False)
    return model, float(np.mean(np.argmax(model.predict(X), axis=1) == y))


def likelihoods(report: Report, seed: int) -> None:
    random = Random(seed)
    heights, tosses = [random.gauss(1, 1) for _ in range(20)], [1] * 14 + [0] * 6
    means, chances = np.linspace(-1.5, 3.5, 101).tolist(), np.linspace(0.02, 0.98, 97).tolist()
    squared = np.array([mse([m] * 20, heights).data for m in means])
    normal = np.array([-np.mean([log(NormalDist(m).pdf(h)) for h in heights]) for m in means])
    entropy = [binary_cross_entropy([p] * 20, tosses).data for p in chances]
    bernoulli = [-log(p**14 * (1 - p) ** 6) / 20 for p in chances]
    report.notice(
        np.allclose(normal, squared / 2 + log(2 * pi) / 2) and np.allclose(entropy, bernoulli),
        "A loss is a negative log-likelihood. For normal noise it is half the squared error plus "
        f"a constant, and least at the mean, {np.mean(heights):.2f}. For a coin it is the "
        f"cross-entropy, and least at the share of heads, {chances[np.argmin(entropy)]:.2f}.",
    )
    figure, axes = panels(2, size=(4.8, 3.6))
    for ax, title, xlabel, xs, ours, theirs, name in [
        (
            axes[0],
            "20 normal draws",
            "predicted mean",
            means,
            squared,
            normal,
            "mean squared error",
        ),
        (
            axes[1],
            "14 heads in 20 tosses",
            "predicted chance",
            chances,
            entropy,
            bernoulli,
            "cross-entropy",
        ),
    ]:
        ax.plot(xs, ours, color=palette.BLUE, linewidth=3, label=name)
        ax.plot(xs, theirs, "--", color=palette.ORANGE, linewidth=2, label="mean −ln likelihood")
        ax.set(title=title, xlabel=xlabel, ylabel="loss")
        ax.legend(frameon=False, loc="upper center")
    report.save(figure, "likelihood.png", "Each loss is least where the data are likeliest")


def run(report: Report, seed: int = 0) -> None:
    likelihoods(report, seed)

    outputs = {"squared error": recover("mse"), "cross-entropy": recover("bce")}
    slow, quick = (sum(p > 0.5 for p in series) for series in outputs.values())
    report.notice(
        quick < slow,
        "A saturated sigmoid has almost no slope, so under squared error a neuron that is badly "
        f"wrong takes {slow} steps to cross 0.5. Cross-entropy's logarithm cancels that slope and "
        f"leaves δ = p − y, so it takes {quick}.",
    )
    figure, [ax] = panels(size=(6, 3.6))
    for (name, series), colour in zip(outputs.items(), palette.SERIES, strict=False):
        ax.plot(series, color=colour, linewidth=2.5, label=name)
    ax.set(xlabel="step", ylabel="output (the target is 0)")
    ax.legend(frameon=False)
    report.save(figure, "saturated.png", "A saturated neuron under two losses")

    model, accuracy = classify(seed)
    middle = ", ".join(f"{p:.2f}" for p in model.predict([[0, 0]])[0])
    report.notice(
        accuracy > 0.9,
        f"Softmax shares a probability of 1 among three classes: ({middle}) at the origin. It "
        f"gets {accuracy:.0%} of the points right.",
    )
    figure, [ax] = panels(size=(5, 5))
    plot_boundary(model, *datasets.blobs(seed=seed), ax)
    report.save(figure, "softmax.png", "Softmax on three classes")


if __name__ == "__main__":
    run(Report("losses"))
