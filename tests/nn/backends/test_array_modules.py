"""Modules whose parameters are Arrays train the same way on every back end."""

import numpy as np
import pytest

import nn
from autograd_core import Array, concatenate, linear

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.normal(size=(7, 12)), RANDOM.integers(3, size=7)


def attention(m, x):
    tokens = x.reshape(3, 4)
    scores = (tokens @ m.A) @ (tokens @ m.B).T / 2
    return m.C @ (nn.softmax(scores) @ tokens).mean(axis=0)


def convolutional(m, x):
    image = nn.convolve(x.reshape(3, 4), m.A[:2, :2], padding=1) + m.b[0]
    signal = nn.convolve(x.tanh() * m.b[1], m.b, stride=2)
    return m.C @ nn.max_pool(image.relu(), 2).reshape(-1) + signal[1:4]


def recurrent(m, x):
    h = x[:4]
    for start in (4, 8):
        h = (m.A @ h + m.B @ x[start : start + 4] + m.b).tanh()
    return m.C @ h + (m.A @ h)[:3]


def normalised(m, x):
    h = linear(m.A, x.reshape(3, 4), m.b)
    h = h - h.mean(axis=1, keepdims=True)
    return (m.b * h / ((h**2).mean(axis=1, keepdims=True) + 0.1).sqrt()).sum(axis=1)


BODIES = {
    "attention": attention,
    "convolutional": convolutional,
    "layers on a batch": lambda m, x: m.head(x.reshape(3, 4)).sum(axis=0),
    "recurrent": recurrent,
    "layer norm": normalised,
    "tied weights": lambda m, x: m.C @ (m.A.T @ (m.A @ x[:4]).relu()),
    "a matrix on the left": lambda m, x: (m.C @ x.reshape(4, 3)).tanh().max(axis=0),
    "a vector on the left": lambda m, x: (x[:3] @ m.C)[1:] + x[:4] @ m.b,
    "two parameters": lambda m, x: (m.C @ m.B) @ x[:4] + (m.b @ m.A)[:3],
    "a computed bias": lambda m, x: linear(m.C, x[:4], x[4:7] * m.b[:3]) + linear(m.C, m.b, 0.5),
    "a computed matrix": lambda m, x: linear(m.C.tanh(), x[:4], m.b[:3]),
    "joined inputs": lambda m, x: m.C @ concatenate([x[:2].tanh(), m.b[:1], [1.0]]),
}


class Net(nn.Module):
    pure = True

    def __init__(self, body):
        random, self.body = np.random.default_rng(1), body
        self.head = nn.MLP(4, [5, 3], dropout=0.3, seed=0)
        shapes = (4, 4), (4, 4), (3, 4), (4,)
        self.A, self.B, self.C, self.b = (
            Array(random.normal(size=shape) / 2, parameter=True) for shape in shapes
        )

    def forward(self, x):
        return nn.softmax(self.body(self, Array(x)))


@pytest.mark.parametrize("name", BODIES)
@pytest.mark.parametrize(("loss", "batch_size"), [("cross_entropy", 3), ("kl", 1)])
def test_the_engines_agree(name, loss, batch_size, backends, monkeypatch):
    def run(engine):
        model = Net(BODIES[name])
        sgd = nn.SGD(model.parameters(), 0.05)
        history = nn.fit(model, X, Y, loss, sgd, 2, batch_size, engine=engine)
        weights = [parameter.data for parameter in model.parameters()]
        return [*history.loss, history.accuracy, *weights, *np.ravel(model.predict(X, engine))]

    expected = run("eager")
    monkeypatch.delattr("nn.training.eager.EagerEngine.step")  # nothing may fall back on it
    for backend in backends:
        assert run(backend) == pytest.approx(expected, abs=1e-10), backend
