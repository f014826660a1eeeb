"""Where losses come from, and why cross-entropy suits a sigmoid or a softmax."""

from math import log, pi
from random import Random
from statistics import NormalDist

import numpy as np

from demos.course import teach_script
from demos.figures import panels
from demos.report import Report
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
    report.note(mean=np.mean(heights), share=chances[np.argmin(entropy)])
    report.note(draws=len(heights), heads=sum(tosses), tosses=len(tosses))
    same = np.allclose(normal, squared / 2 + log(2 * pi) / 2) and np.allclose(entropy, bernoulli)
    report.notice("likelihood", same)
    figure, axes = panels(2)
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
    report.save(figure, "likelihood.png")


def run(report: Report, seed: int = 0) -> None:
    likelihoods(report, seed)

    outputs = {"squared error": recover("mse"), "cross-entropy": recover("bce")}
    slow, quick = (sum(p > 0.5 for p in series) for series in outputs.values())
    report.note(wrong=outputs["squared error"][0], slow=slow, quick=quick)
    report.notice("saturated", quick < slow)
    figure, [ax] = panels()
    for (name, series), colour in zip(outputs.items(), palette.SERIES, strict=False):
        ax.plot(series, color=colour, linewidth=2.5, label=name)
    ax.set(xlabel="step", ylabel="output (the target is 0)", ylim=(0, 1.19))
    ax.legend(frameon=False, loc="upper center", ncols=2, columnspacing=1, handlelength=1)
    report.save(figure, "saturated.png")

    model, accuracy = classify(seed)
    report.notice("softmax", accuracy > 0.9, accuracy=accuracy, middle=model.predict([[0, 0]])[0])
    figure, [ax] = panels(1, size=(3.9, 4.2))
    plot_boundary(model, *datasets.blobs(seed=seed), ax)
    report.save(figure, "softmax.png")


if __name__ == "__main__":
    teach_script("losses", run, __file__)
