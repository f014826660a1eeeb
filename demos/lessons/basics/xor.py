"""XOR: no line parts the classes, so one neuron fails, and a hidden layer succeeds."""

from math import isclose

from autograd_core import gradients
from demos.course import teach_script
from demos.figures import narrow_net, panels
from demos.prose import written
from demos.report import Report
from nn import MLP, Adam, History, binary_cross_entropy, datasets, fit
from viz import draw, draw_network, live, plot_boundary, plot_loss, plot_points, replay

X, Y = datasets.xor()
HIDDEN, EPOCHS = 6, 300


def train(sizes: list[int], seed: int, watch: bool = False) -> History:
    model = MLP(2, sizes, activation="tanh", output="sigmoid", seed=seed)
    optimizer = Adam(model.parameters(), lr=0.05)
    return fit(model, X, Y, "bce", optimizer, epochs=EPOCHS, snapshots=watch, progress=watch)


def small_net() -> MLP:
    """Its weights are chosen to make every gradient large enough to read."""
    net = MLP(2, [2, 1], output="sigmoid")
    net.layers[0].set_weights([[0.8, 0.4], [0.5, 0.9]], biases=[-1.0, -1.5])
    net.layers[1].set_weights([[-1.2, 0.6]], biases=[1.5])
    return net


def one_graph(report: Report) -> None:
    small = small_net()
    losses = [binary_cross_entropy(small(x), y) for x, y in zip(X, Y, strict=True)]
    whole = binary_cross_entropy([small(x) for x in X], Y)
    weight = small.layers[1].neurons[0].w[0]
    pulls = [gradients(loss, [weight])[0] for loss in losses]
    [agreed] = gradients(whole, [weight])
    rows = [[*x, y, written(pull, ".2f")] for x, y, pull in zip(X, Y, pulls, strict=True)]
    report.table("rows", ["x₁", "x₂", "target", "gradient"], rows)
    report.notice("rows", isclose(sum(pulls) / len(X), agreed), agreed=agreed)
    report.save(draw(losses[-1], decimals=2, style="circuit", expand=True), "graph.svg")
    report.save(draw(whole, wrt=small.parameters(), decimals=2), "whole-loss.png")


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

    assert isinstance(hidden.model, MLP)
    roles = [["x₁", "x₂"], ["tanh"] * HIDDEN, ["sigmoid"]]
    report.save(draw_network(hidden.model), "network.png", narrow=narrow_net(hidden.model, roles))
    report.save(replay(hidden), "replay.html")

    fresh = MLP(2, [HIDDEN, 1], output="sigmoid", seed=seed)
    report.save(live(fresh, X, Y, "bce", Adam(fresh.parameters(), lr=0.05)), "train.html")
    one_graph(report)


if __name__ == "__main__":
    teach_script("xor", run, __file__)
