"""Three ways for a gradient never to arrive."""

from math import hypot

from demos.course import teach_script
from demos.figures import panels
from demos.report import Report
from nn import MLP, SGD, datasets, fit, mse
from viz import diagnose, palette

DEPTH = 8
X, Y = datasets.circles(40)


def gradient_by_layer(activation: str, seed: int) -> list[float]:
    model = MLP(2, [10] * DEPTH + [1], activation, seed=seed)
    mse([model(x) for x in X], Y).backward()
    return [hypot(*(p.grad for p in layer.parameters())) for layer in model.layers]


def overdriven(seed: int) -> MLP:
    """A ReLU net after a few steps that were far too long."""
    model = MLP(2, [6, 1], "relu", seed=seed)
    fit(model, X, Y, optimizer=SGD(model.parameters(), lr=3), epochs=60, max_step=8, progress=False)
    return model


def started_from_zero() -> MLP:
    model = MLP(2, [4, 1], "sigmoid")
    for parameter in model.parameters():
        parameter.data = 0.0
    fit(model, X, Y, epochs=100, progress=False)
    return model


def run(report: Report, seed: int = 0) -> None:
    sizes = {name: gradient_by_layer(name, seed) for name in ("relu", "sigmoid")}
    relu, sigmoid = (series[0] / series[-1] for series in sizes.values())
    report.note(depth=DEPTH, points=len(X), relu=relu, fade=round(1 / sigmoid))
    report.notice("fade", sigmoid < relu / 1000)
    figure, [ax] = panels()
    for (name, series), colour in zip(sizes.items(), palette.SERIES, strict=False):
        ax.semilogy(range(1, DEPTH + 2), series, "o-", color=colour, linewidth=2, label=name)
    ax.set(xlabel="layer (1 is next to the input)", ylabel="length of the gradient")
    ax.legend(frameon=False, loc="lower right")
    report.save(figure, "layers.png")

    for name, model, kind in [
        ("dead", overdriven(seed), "dead ReLUs"),
        ("zero", started_from_zero(), "identical neurons"),
    ]:
        diagnosis = diagnose(model, X, Y)
        found = [str(finding) for finding in diagnosis.findings if finding.kind == kind]
        report.notice(name, bool(found), **{name: " ".join(found)})
        report.save(diagnosis.picture, f"{name}.png")


if __name__ == "__main__":
    teach_script("vanishing", run, __file__)
