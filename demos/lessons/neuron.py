"""One neuron, forward and backward, and the activations that it can have."""

from autograd_core import Value, gradients
from demos.report import Report, panels
from nn import Neuron
from viz import draw, explain, plot_activations


def slope(activation: str, z: float) -> float:
    leaf = Value(z)
    return gradients(getattr(leaf, activation)(), [leaf])[0]


def run(report: Report, seed: int = 0) -> None:
    neuron = Neuron(2, "tanh", seed=seed)
    x = [Value(2.0, "x₁"), Value(-0.5, "x₂")]
    a = neuron(x)
    [z] = a.inputs
    a.backward()
    report.say(
        f"A neuron weighs its inputs, z = w·x + b = {z.data:.3f}, and squashes the sum: a = "
        f"tanh(z) = {a.data:.3f}."
    )
    report.notice(
        all(w.grad == z.grad * value.data for w, value in zip(neuron.w, x, strict=True)),
        f"Going back, ∂a/∂z = {z.grad:.3f}. Each weight's gradient is that times its own input: "
        f"{neuron.w[0].grad:.3f} and {neuron.w[1].grad:.3f}. The bias gets it as it is.",
    )
    report.save(draw(a), "graph.png", "One neuron, as products and a sum")
    report.save(explain(a), "steps.html", "The neuron, step by step")
    report.save(explain(a), "slides.pdf", "The same as slides")

    names = ("relu", "sigmoid", "tanh")
    report.notice(
        slope("sigmoid", 4) < 0.02 < slope("relu", 4),
        "The activation's slope multiplies every gradient behind it. Sigmoid and tanh flatten out "
        "far from 0. ReLU passes the gradient whole, or not at all.",
    )
    report.table(
        ["slope at z =", "-4", "0.5", "4"],
        [[n, *(slope(n, z) for z in (-4, 0.5, 4))] for n in names],
    )
    figure, axes = panels(3, size=(3.8, 3.4), sharey=True)
    for name, ax in zip(names, axes, strict=True):
        plot_activations(name, ax).set(title=name, ylim=(-1.2, 2.6))
    report.save(figure, "activations.png", "ReLU beside sigmoid and tanh, with their slopes")


if __name__ == "__main__":
    run(Report("neuron"))
