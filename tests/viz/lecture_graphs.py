"""The graphs that teachers show, each with and without groups of their own."""

from contextlib import nullcontext
from random import Random

import nn
from autograd_core import Value, affine, group, total


def leaves(name, count, parameter=False):
    random = Random(name)
    return [
        Value(round(random.uniform(-1, 1), 2), f"{name}{'₁₂₃₄₅₆₇₈'[i]}", parameter=parameter)
        for i in range(count)
    ]


def cs231n(_):
    w = [Value(n, f"w{i}", parameter=True) for n, i in zip((2, -3, -3), "₀₁₂", strict=True)]
    x = [Value(-1, "x₀"), Value(-2, "x₁")]
    return (1 / ((-(w[0] * x[0] + w[1] * x[1] + w[2])).exp() + 1)).named("f")


def net(_):
    return nn.MLP(2, [2, 1], seed=0)([0.5, -1])


def rnn(within):
    w, u = Value(0.5, "w", parameter=True), Value(-0.8, "u", parameter=True)
    h = Value(0.3, "h₀")
    for t, x in enumerate(leaves("x", 4), 1):
        with within(f"step {t}"):
            h = (w * h + u * x).tanh().named(f"h{'₁₂₃₄'[t - 1]}")
    return h


def xor(_):
    model, (X, y) = nn.MLP(2, [4, 1], seed=0), nn.datasets.xor()
    return nn.mse([model(x) for x in X], y).named("L")


def attention(within):
    q, k, v = ([leaves(f"{name}{token}", 2) for token in "₁₂₃"] for name in "qkv")
    with within("scores"):
        scores = [[(a[0] * b[0] + a[1] * b[1]) / 2**0.5 for b in k] for a in q]
    with within("weights"):
        weights = [nn.softmax(row) for row in scores]
    with within("mix"):
        mixed = [
            sum(w * value[i] for w, value in zip(row, v, strict=True))
            for row in weights
            for i in (0, 1)
        ]
    return total(mixed).named("L")


def layer_norm(within):
    x, gain, shift = leaves("x", 3), leaves("g", 3, True), leaves("b", 3, True)
    with within("layer norm"):
        mean = (x[0] + x[1] + x[2]) / 3
        centred = [entry - mean for entry in x]
        spread = ((centred[0] ** 2 + centred[1] ** 2 + centred[2] ** 2) / 3 + 1e-5).sqrt()
        y = [g * c / spread + b for g, c, b in zip(gain, centred, shift, strict=True)]
    return nn.mse(y, [1, 0, -1]).named("L")


def softmax_loss(_):
    return nn.cross_entropy(nn.softmax(leaves("z", 4)), 2).named("L")


def batch(_):
    model, random = nn.MLP(3, [4, 4, 1], seed=0), Random(0)
    X = [[round(random.uniform(-2, 2), 1) for _ in range(3)] for _ in range(8)]
    return sum((model(x) - (-1) ** i) ** 2 for i, x in enumerate(X)).named("L")


def convolution(within):
    x, kernel = leaves("x", 6), leaves("k", 3, True)
    with within("convolution"):
        y = [affine(kernel, x[i : i + 3]).relu() for i in range(4)]
    return total(y).named("L")


def batch_norm(within):
    x, (gain, shift) = leaves("x", 4), leaves("θ", 2, True)
    with within("mean"):
        mean = total(x) / 4
    with within("variance"):
        variance = total((entry - mean) ** 2 for entry in x) / 4
    with within("normalise"):
        x = [((entry - mean) / variance.sqrt()).named(f"x̂{i}") for i, entry in enumerate(x, 1)]
    with within("scale and shift"):
        y = [gain * entry + shift for entry in x]
    return nn.mse(y, [0, 1, 0, 1]).named("L")


def residual(within):
    h = leaves("x", 3)
    for seed in (0, 1):
        first, second = nn.Layer(3, 3, "relu", seed=seed), nn.Layer(3, 3, seed=5 + seed)
        with within("residual block"):
            h = [skip + change for skip, change in zip(h, second(first(h)), strict=True)]
    return nn.mse(h, [0, 1, 0]).named("L")


def long_chain(_):
    y = Value(0.5, "x")
    for _ in range(20):
        y = (y * 1.1).tanh()
    return y


GRAPHS = {
    f.__name__: f(group)
    for f in (
        cs231n,
        net,
        rnn,
        xor,
        attention,
        layer_norm,
        softmax_loss,
        batch,
        convolution,
        batch_norm,
        residual,
        long_chain,
    )
}
GRAPHS |= {f"plain_{f.__name__}": f(nullcontext) for f in (rnn, attention, layer_norm, convolution)}


def mazur():
    model = nn.MLP(2, [2, 2], "sigmoid", "sigmoid")
    model.layers[0].set_weights([[0.15, 0.20], [0.25, 0.30]], biases=0.35)
    model.layers[1].set_weights([[0.40, 0.45], [0.50, 0.55]], biases=0.60)
    return model, [0.05, 0.10], [0.01, 0.99], "half_squared_error"
