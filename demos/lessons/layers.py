"""One net seen as neurons and as layers, and backprop written with matrices."""

import numpy as np

from demos.course import teach_script
from demos.report import Report
from nn import MLP, mse
from viz import draw_network, explain_network, side_by_side

X, TARGET = [1.0, -0.5], [1.0, 0.0]
RATE = 0.1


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
    report.note(x=X, target=TARGET, parameters=len(model.parameters()), rate=RATE)
    views = side_by_side(draw_network(model), draw_network(model, level="layer"))
    report.save(views, "views.png")

    report.save(draw_network(model, X, TARGET, focus=(0, 1)), "neuron.png")

    mse(model(X), TARGET).backward()
    by_scalars = [neuron.b.grad for layer in model.layers for neuron in layer.neurons]  # ∂L/∂b is δ
    by_matrices = np.concatenate(deltas_by_matrices(model)).tolist()
    report.notice("same", np.allclose(by_scalars, by_matrices, rtol=0, atol=1e-12))
    names = [neuron.z_name.replace("z", "δ") for layer in model.layers for neuron in layer.neurons]
    report.table(
        "deltas",
        ["neuron", "edge by edge", "by matrices"],
        list(zip(names, by_scalars, by_matrices, strict=True)),
    )
    report.save(draw_network(model, X, TARGET, level="layer", focus=0), "recursion.png")
    walk = explain_network(model, X, TARGET, lr=RATE)
    report.save(walk, "step.html")
    report.save(walk, "slides.pdf")


if __name__ == "__main__":
    teach_script("layers", run, __file__)
