"""The same few rules carry a gradient through a skip, a convolution and attention."""

import numpy as np

from autograd_core import Array
from demos.course import teach_script
from demos.report import Report
from nn import convolve, softmax
from viz import derive, draw, explain

DEPTH = 10


def arriving(skips: bool, seed: int) -> float:
    """The length of the gradient that reaches the input of a stack of layers."""
    x = y = Array([1.0, 0.5, -0.5])
    for weights in np.random.default_rng(seed).uniform(-0.3, 0.3, (DEPTH, 3, 3)):
        h = (Array(weights) @ y).tanh()
        y = y + h if skips else h
    y.sum().backward()
    return float(np.linalg.norm(x.grad))


def skip(report: Report, seed: int) -> None:
    W, x = Array([[0.5, -0.8], [0.2, 0.4]], "W", parameter=True), Array([1.0, 0.5], "x")
    h = (W @ x).tanh().named("h")
    y = (x + h).named("y")
    loss = (y**2).sum().named("L")
    loss.backward()
    direct = np.array(y.grad)
    through = np.transpose(W.data) @ (direct * (1 - np.square(h.data)))
    report.note(direct=list(direct), through=list(through), both=x.grad)
    report.notice("skip", np.allclose(direct + through, x.grad))
    report.save(draw(loss, decimals=2), "skip.png")
    report.formulas("skip", derive(loss, wrt=x))
    plain, skipped = arriving(False, seed), arriving(True, seed)
    report.notice("deep", skipped > 100 * plain, depth=DEPTH, plain=plain, skipped=skipped)


def convolution(report: Report) -> None:
    x, k = Array([1, 3, 2, 5], "x"), Array([-1, 1], "k", parameter=True)
    y = convolve(x, k).named("y")
    loss = (y**2).sum().named("L")
    loss.backward()
    rows = [[i + 1, x.data[i], x.data[i + 1], y.data[i], y.grad[i]] for i in range(3)]
    report.table("windows", ["place", "k₁ meets", "k₂ meets", "y", "∂L/∂y"], rows)
    shares = [y.grad[i] * x.data[i] for i in range(3)]
    report.notice("kernel", sum(shares) == k[0].grad, x=x, k=k, shares=shares)
    report.save(explain(loss, forward=False), "convolution.html")


def attention(report: Report) -> None:
    Q, K = Array([[1, 0], [0, 1]], "Q"), Array([[2, 0], [1, 2]], "K")
    V = Array([[1, -1], [0, 2]], "V")
    S = (Q @ K.T).named("S")
    A = softmax(S).named("A")
    Y = (A @ V).named("Y")
    loss = (Y**2).sum().named("L")
    loss.backward()
    report.save(draw(loss, decimals=2), "attention.png")
    report.save(explain(loss, decimals=2, forward=False), "attention.html")
    report.formulas("attention", derive(loss))

    # Here is the backward pass by hand. Each name that starts with d is a gradient.
    q, k, v, a, dy = (np.array(matrix) for matrix in (Q.data, K.data, V.data, A.data, Y.grad))
    dv, da = a.T @ dy, dy @ v.T
    ds = a * (da - (da * a).sum(axis=1, keepdims=True))
    dq, dk = ds @ k, ds.T @ q
    agree = np.allclose([dq, dk, dv], [Q.grad, K.grad, V.grad])
    report.notice("attention", agree and np.allclose(np.sum(S.grad, axis=1), 0))


def run(report: Report, seed: int = 0) -> None:
    skip(report, seed)
    convolution(report)
    attention(report)


if __name__ == "__main__":
    teach_script("blocks", run, __file__)
