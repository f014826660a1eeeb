"""One net seen as neurons and as layers, and backprop written with matrices."""

import numpy as np

from demos.course import teach_script
from demos.figures import narrow_net
from demos.prose import written
from demos.report import Report
from nn import MLP, mse
from viz import derive, draw_network, explain_network, side_by_side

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
    hidden, last = model.layers
    roles = [["x₁", "x₂"], ["tanh"] * 3, ["sum"] * 2]
    report.save(draw_network(model), "net.png", narrow=narrow_net(model, roles))
    report.save(side_by_side(draw_network(model), draw_network(model, level="layer")), "views.png")
    W, sums = hidden.get_weights(), hidden.get_weights() @ np.array(X)  # the biases start at 0
    rows = [[j + 1, *(written(n, ".3f") for n in (*W[j], z))] for j, z in enumerate(sums)]
    report.table("matrix", ["neuron", "on x₁", "on x₂", "Wx"], rows)

    mse(model(X), TARGET).backward()
    deltas = [[neuron.b.grad for neuron in layer.neurons] for layer in model.layers]  # ∂L/∂b is δ
    texts = [written(X).split(", "), *([f"δ\n{written(d, '.3f')}" for d in ds] for ds in deltas)]
    marked = draw_network(model, X, TARGET, focus=(0, 1))
    report.save(marked, "neuron.png", narrow=narrow_net(model, texts, focus=(0, 1)))
    onward, slope = np.array(last.get_weights())[:, 1], 1 - np.tanh(sums[1]) ** 2
    report.note(deltas=deltas, onward=onward, slope=slope, outputs=model(X))
    report.notice("one", np.isclose(onward @ deltas[1] * slope, deltas[0][1]))
    weight = hidden.neurons[1].w[1]
    report.note(weight=weight, sent_back=weight * deltas[0][1])

    by_scalars = [delta for layer in deltas for delta in layer]
    by_matrices = np.concatenate(deltas_by_matrices(model)).tolist()
    report.notice("same", np.allclose(by_scalars, by_matrices, rtol=0, atol=1e-12))
    report.save(draw_network(model, X, TARGET, level="layer", focus=0), "recursion.png")
    formula = "z = W x + b; a = tanh(z); ŷ = V a + c; L = mean((ŷ - y)^2)"
    report.formulas("backprop", derive(formula, wrt="W"))
    walk = explain_network(model, X, TARGET, lr=RATE)
    report.save(walk, "step.html")
    report.save(walk, "slides.pdf")


if __name__ == "__main__":
    teach_script("layers", run, __file__)
