"""XOR: no line parts the classes, so one neuron fails, and a hidden layer succeeds."""

from math import isclose

from autograd_core import gradients
from demos.course import teach_script
from demos.figures import narrow_net, panels
from demos.report import Report
from nn import MLP, Adam, History, binary_cross_entropy, datasets, fit
from viz import draw, draw_network, live, plot_boundary, plot_loss, plot_points, replay

X, Y = datasets.xor()
HIDDEN, EPOCHS = 6, 300


def train(sizes: list[int], seed: int, watch: bool = False) -> History:
    model = MLP(2, sizes, activation="tanh", output="sigmoid", seed=seed)
    optimizer = Adam(model.parameters(), lr=0.05)
    return fit(model, X, Y, "bce", optimizer, epochs=EPOCHS, snapshots=watch, progress=watch)


def run(report: Report, seed: int = 0) -> None:
    single, hidden = train([1], seed), train([HIDDEN, 1], seed, watch=True)
    alone, together = single.model.predict(X), hidden.model.predict(X)
    report.table(
        "outputs",
        ["x₁", "x₂", "target", "with a hidden layer", "one neuron"],
        [[*x, y, f"{p:.4f}", f"{q:.4f}"] for x, y, p, q in zip(X, Y, together, alone, strict=True)],
    )
    report.note(hidden=HIDDEN, epochs=EPOCHS, parameters=len(hidden.model.parameters()))
    undecided = all(abs(p - 0.5) < 0.005 for p in alone)
    report.notice("one", undecided, shrug=alone[0], stuck=single.loss[-1])
    worst = max(abs(p - y) for p, y in zip(together, Y, strict=True))
    report.notice("many", worst < 0.1, worst=worst)

    reach = {"xlim": (-0.15, 1.15), "ylim": (-0.15, 1.15)}
    figure, [ax] = panels(size=(3.3, 3.4))
    plot_points(X, Y, ax).set(**reach)
    report.save(figure, "points.png")

    figure, [left, right] = panels(2, size=(3.9, 4.2))
    plot_points(X, Y, left).set(title="Two lines part the classes", **reach)
    for level in (0.5, 1.5):
        left.axline((0, level), slope=-1, color="grey", linestyle=":")
    plot_boundary(hidden.model, X, Y, right, resolution=50).set(title="What our net found")
    report.save(figure, "boundary.png")

    figure, [ax] = panels()
    plot_loss({"one neuron": single, f"{HIDDEN} hidden neurons": hidden}, ax)
    report.save(figure, "loss.png")

    small = MLP(2, [2, 1], output="sigmoid", seed=seed)
    loss = binary_cross_entropy(small(X[3]), Y[3]).named("L")
    report.save(draw(loss, digits=2, style="circuit", expand=True), "graph.svg")
    assert isinstance(hidden.model, MLP)
    roles = [["x₁", "x₂"], ["tanh"] * HIDDEN, ["sigmoid"]]
    report.save(draw_network(hidden.model), "network.png", narrow=narrow_net(hidden.model, roles))
    report.save(replay(hidden), "replay.html")

    fresh = MLP(2, [HIDDEN, 1], output="sigmoid", seed=seed)
    weight = fresh.layers[1].neurons[0].w[0]
    losses = [binary_cross_entropy(fresh(x), y) for x, y in zip(X, Y, strict=True)]
    wishes = [gradients(loss, [weight])[0] for loss in losses]
    [agreed] = gradients(binary_cross_entropy([fresh(x) for x in X], Y), [weight])
    report.notice("rows", isclose(sum(wishes) / len(X), agreed), wishes=wishes, agreed=agreed)
    report.save(live(fresh, X, Y, "bce", Adam(fresh.parameters(), lr=0.05)), "train.html")
    whole = binary_cross_entropy([hidden.model(x) for x in X], Y).named("L")
    report.save(draw(whole, digits=3), "whole-loss.png")


if __name__ == "__main__":
    teach_script("xor", run, __file__)
