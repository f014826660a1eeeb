"""One neuron, forward and backward, and the activations that it can have."""

from math import isclose, tanh

from autograd_core import Value, gradients
from demos.course import teach_script
from demos.figures import panels
from demos.report import Report
from nn import Neuron
from viz import derive, draw, explain, plot_activations

TARGET, RATE = 0.5, 0.1


def slope(activation: str, z: float) -> float:
    leaf = Value(z)
    return gradients(getattr(leaf, activation)(), [leaf])[0]


def run(report: Report, seed: int = 0) -> None:
    neuron = Neuron(2, "tanh", seed=seed)
    for weight in neuron.w:
        weight.data = round(weight.data, 1)  # so that the reader can check it by hand
    x = [Value(2.0, "x₁"), Value(-0.5, "x₂")]
    a = neuron(x)
    [z] = a.inputs
    a.backward()
    report.note(x=x, w=neuron.w, b=neuron.b, z=z, a=a)
    report.notice("forward", isclose(a.data, tanh(z.data)))
    in_step = [w.grad == z.grad * value.data for w, value in zip(neuron.w, x, strict=True)]
    report.notice("backward", all(in_step))
    report.save(draw(a, digits=2, style="circuit"), "graph.png")
    report.save(explain(a), "steps.html")
    report.save(explain(a), "slides.pdf")

    loss = (a - TARGET) ** 2
    upstream, *grads = gradients(loss, [a, *neuron.parameters()])
    moved = [p.data - RATE * grad for p, grad in zip(neuron.parameters(), grads, strict=True)]
    after = tanh(moved[0] * x[0].data + moved[1] * x[1].data + moved[2])
    report.note(target=TARGET, rate=RATE, upstream=upstream, grads=grads, moved=moved, after=after)
    report.notice("learns", (after - TARGET) ** 2 < loss.data)
    formula = "z = w₁*x₁ + w₂*x₂ + b; a = tanh(z); L = (a - y)^2"
    report.formulas("chain", derive(formula, wrt=["w₁", "b"]))

    names = ("relu", "sigmoid", "tanh")
    report.notice("slopes", slope("sigmoid", 4) < 0.02 < slope("relu", 4))
    report.table(
        "slopes",
        ["slope at z =", "−4", "0.5", "4"],
        [[n, *(f"{slope(n, z):.3f}" for z in (-4, 0.5, 4))] for n in names],
    )
    figure, axes = panels(3, sharey=True)
    for name, ax in zip(names, axes, strict=True):
        plot_activations(name, ax).set(title=name, ylabel="", ylim=(-1.2, 2.6))
    report.save(figure, "activations.png")


if __name__ == "__main__":
    teach_script("neuron", run, __file__)
