"""From one entry's chain rule to δxᵀ and Wᵀδ."""

from math import isclose

import numpy as np

from autograd_core import Array
from demos.course import teach_script
from demos.prose import written
from demos.report import Report
from viz import derive, draw, explain

WEIGHTS, INPUTS = [[2, 1, -1], [3, -2, 1]], [1, 3, 2]
NUDGE = 0.001


def run(report: Report, seed: int = 0) -> None:
    W, x = Array(WEIGHTS, "W", parameter=True), Array(INPUTS, "x")
    z = (W @ x).named("z")
    loss = (z**2).sum().named("L")
    loss.backward()
    report.note(W=W, x=x, z=z, L=loss)
    rows = [[f"neuron {i + 1}", *WEIGHTS[i], z.data[i]] for i in range(2)]
    report.table("weights", ["", "on x₁", "on x₂", "on x₃", "z"], rows)

    matrix, delta = np.array(WEIGHTS, float), np.array(z.grad)
    nudged = matrix.copy()
    nudged[0, 1] += NUDGE
    measured = (np.sum((nudged @ INPUTS) ** 2) - loss.data) / NUDGE
    report.notice("entry", isclose(measured, delta[0] * INPUTS[1], rel_tol=1e-3), measured=measured)
    across = [f"{name} = {n}" for name, n in zip(["x₁", "x₂", "x₃"], INPUTS, strict=True)]
    rows = [[f"{name} = {written(delta[i])}", *W.grad[i]] for i, name in enumerate(["δ₁", "δ₂"])]
    report.table("outer", ["×", *across], rows)

    report.notice("fork", matrix[:, 1] @ delta == x[1].grad)
    rows = [[f"input {j + 1}", *matrix.T[j], x.grad[j]] for j in range(3)]
    report.table("back", ["", "on δ₁", "on δ₂", "∂L/∂x"], rows)
    agree = np.allclose(np.outer(delta, INPUTS), W.grad) and np.allclose(matrix.T @ delta, x.grad)
    report.notice("same", agree)
    report.save(draw(loss), "graph.png")
    report.formulas("rules", derive(loss))
    report.save(explain(loss, forward=False), "steps.html")


if __name__ == "__main__":
    teach_script("transposes", run, __file__)
