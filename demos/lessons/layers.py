"""One net seen as neurons and as layers, and backprop written with matrices."""

import numpy as np

from demos.report import Report
from nn import MLP, mse
from viz import draw_network, explain_network, side_by_side

X, TARGET = [1.0, -0.5], [1.0, 0.0]


def deltas_by_matrices(model: MLP) -> list[np.ndarray]:
    """δᴸ = ∂L/∂ŷ, as the output is linear, and then δˡ = (Wˡ⁺¹)ᵀ δˡ⁺¹ ⊙ g′(zˡ)."""
    W = [np.array(layer.get_weights()) for layer in model.layers]
    a = [np.array(X)]
    for layer, matrix in zip(model.layers, W, strict=True):
        z = matrix @ a[-1] + layer.get_biases()
        a.append(z if layer is model.layers[-1] else np.tanh(z))
    deltas = [2 * (a[-1] - TARGET) / len(TARGET)]
    for depth in range(len(W) - 1, 0, -1):
        deltas.insert(0, W[depth].T @ deltas[0] * (1 - a[depth] ** 2))
    return deltas


def run(report: Report, seed: int = 0) -> None:
    model = MLP(2, [3, 2], seed=seed)
    report.say(
        f"This net has {len(model.parameters())} parameters. Seen by layers, they are two "
        "matrices and two vectors."
    )
    views = side_by_side(draw_network(model), draw_network(model, level="layer"))
    report.save(views, "views.png", "The same net as neurons and as layers")

    report.say(
        "A neuron's δ = ∂L/∂z gathers the δ of each neuron that it feeds, through the weight "
        "between them."
    )
    report.save(
        draw_network(model, X, TARGET, focus=(0, 1)), "neuron.png", "Backprop at one neuron"
    )

    mse(model(X), TARGET).backward()
    by_scalars = [neuron.b.grad for layer in model.layers for neuron in layer.neurons]  # ∂L/∂b is δ
    by_matrices = np.concatenate(deltas_by_matrices(model)).tolist()
    report.notice(
        np.allclose(by_scalars, by_matrices, rtol=0, atol=1e-12),
        "For a whole layer that is δˡ = (Wˡ⁺¹)ᵀ δˡ⁺¹ ⊙ g′(zˡ), which gives the same numbers as "
        "the chain rule edge by edge.",
    )
    names = [neuron.z_name.replace("z", "δ") for layer in model.layers for neuron in layer.neurons]
    report.table(
        ["", "edge by edge", "by matrices"], list(zip(names, by_scalars, by_matrices, strict=True))
    )
    report.save(
        draw_network(model, X, TARGET, level="layer", focus=0), "recursion.png", "The δ recursion"
    )
    walk = explain_network(model, X, TARGET, lr=0.1)
    report.save(walk, "step.html", "One training step, layer by layer")
    report.save(walk, "slides.pdf", "The same as slides")


if __name__ == "__main__":
    run(Report("layers"))
