"""XOR: no line parts the classes, so one neuron fails, and a hidden layer succeeds."""

from demos.report import Report, panels
from nn import MLP, Adam, History, binary_cross_entropy, datasets, fit
from viz import draw, draw_network, plot_boundary, plot_loss, plot_points, replay

X, Y = datasets.xor()


def train(sizes: list[int], seed: int, watch: bool = False) -> History:
    model = MLP(2, sizes, activation="tanh", output="sigmoid", seed=seed)
    optimizer = Adam(model.parameters(), lr=0.05)
    return fit(model, X, Y, "bce", optimizer, epochs=300, snapshots=watch, progress=watch)


def run(report: Report, seed: int = 0) -> None:
    single, hidden = train([1], seed), train([6, 1], seed, watch=True)
    alone, together = single.model.predict(X), hidden.model.predict(X)
    report.table(
        ["x₁", "x₂", "target", "with a hidden layer", "one neuron"],
        [[*x, y, f"{p:.4f}", f"{q:.4f}"] for x, y, p, q in zip(X, Y, together, alone, strict=True)],
    )
    right = sum((round(p, 4) > 0.5) == y for p, y in zip(alone, Y, strict=True))
    report.notice(
        right < 4,
        f"One neuron draws one line, and no line parts these classes. It gets {right} of the 4 "
        f"right, and its loss stays at {single.loss[-1]:.3f}.",
    )
    worst = max(abs(p - y) for p, y in zip(together, Y, strict=True))
    report.notice(
        worst < 0.1,
        "Six hidden neurons learn XOR: all four outputs are within 0.1 of their targets. The "
        f"worst is off by {worst:.4f}.",
    )

    figure, [left, right_hand] = panels(2, size=(4.4, 4.6))
    plot_points(X, Y, left).set(
        title="No line parts the classes", xlim=(-0.15, 1.15), ylim=(-0.15, 1.15)
    )
    for level in (0.5, 1.5):
        left.axline((0, level), slope=-1, color="grey", linestyle=":")
    left.text(0.5, 0.5, "it takes two", ha="center", va="center", rotation=-45, color="grey")
    plot_boundary(hidden.model, X, Y, right_hand).set(title="What the hidden layer learnt")
    report.save(figure, "boundary.png", "The four points, and the decision boundary")

    figure, [ax] = panels(size=(6.4, 3.8))
    plot_loss({"one neuron": single, "six hidden neurons": hidden}, ax)
    report.save(figure, "loss.png", "The loss curves")

    loss = binary_cross_entropy(hidden.model(X[3]), Y[3]).named("L")
    report.save(draw(loss, digits=3), "graph.svg", "The computation graph for the row (1, 1)")
    report.save(draw_network(hidden.model), "network.png", "The trained weights")
    report.save(replay(hidden), "replay.html", "The training, epoch by epoch")
    whole = binary_cross_entropy([hidden.model(x) for x in X], Y).named("L")
    report.save(
        draw(whole, digits=3), "whole-loss.png", "The whole loss: four rows share the weights"
    )


if __name__ == "__main__":
    run(Report("xor"))
