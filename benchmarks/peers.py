"""The same training in each framework: float64, mean squared error or cross-entropy.

As a script, it trains one net for 2,000 steps, for the whole-process timing.
"""

import sys
from typing import NamedTuple

import numpy as np


class Task(NamedTuple):
    sizes: tuple[int, ...]
    rows: int
    activation: str = "relu"
    softmax: bool = False
    adam: bool = False
    dropout: float = 0.0
    skip: bool = False  # add the first hidden layer's output to the second's

    def data(self):
        random = np.random.default_rng(0)
        X = random.normal(size=(self.rows, self.sizes[0]))
        y = np.tanh(X @ random.normal(size=(self.sizes[0], self.sizes[-1])))
        return X, y.argmax(axis=1) if self.softmax else y

    def shapes(self):
        return list(zip(self.sizes, self.sizes[1:], strict=False))


def gradwalk_model(task):
    import nn

    class Skipping(nn.MLP):
        pure = True

        def forward(self, x):
            first = self.layers[0](x)
            return self.layers[2](
                [a + b for a, b in zip(first, self.layers[1](first), strict=True)]
            )

    output = "softmax" if task.softmax else "linear"
    kind = Skipping if task.skip else nn.MLP
    return kind(task.sizes[0], task.sizes[1:], task.activation, output, task.dropout, seed=0)


def with_gradwalk(task, engine="compiled"):
    import nn

    model, data = gradwalk_model(task), task.data()
    optimizer = (nn.Adam if task.adam else nn.SGD)(model.parameters(), lr=0.001)
    loss = "cross_entropy" if task.softmax else "mse"
    return lambda steps: nn.fit(model, *data, loss, optimizer, steps, engine=engine, progress=False)


def torch_model(task):
    import torch

    layers = torch.nn.ModuleList(
        torch.nn.Linear(*shape, dtype=torch.float64) for shape in task.shapes()
    )
    *hidden, last = layers
    activation = getattr(torch, task.activation)

    def forward(x):
        for depth, layer in enumerate(hidden):
            x = x + activation(layer(x)) if task.skip and depth else activation(layer(x))
            x = torch.dropout(x, task.dropout, True) if task.dropout else x
        return last(x)

    return layers, forward


def with_torch(task):
    import torch

    layers, forward = torch_model(task)
    X, y = map(torch.tensor, task.data())
    optimizer = (torch.optim.Adam if task.adam else torch.optim.SGD)(layers.parameters(), lr=0.001)
    loss = torch.nn.functional.cross_entropy if task.softmax else torch.nn.functional.mse_loss

    def train(steps):
        for _ in range(steps):
            optimizer.zero_grad()
            loss(forward(X), y).backward()
            optimizer.step()

    return train


def with_jax(task, whole_loop=False):
    import jax

    jax.config.update("jax_enable_x64", True)
    jnp, tree, random = jax.numpy, jax.tree.map, np.random.default_rng(0)
    weights = [(random.normal(size=s) / s[0] ** 0.5, np.zeros(s[1])) for s in task.shapes()]
    moments = [tree(np.zeros_like, weights)] * 2 if task.adam else ()
    start, data = jax.device_put(((weights, moments, 0), task.data()))

    def loss(weights, count, x, y):
        for depth, (W, b) in enumerate(weights[:-1]):
            h = getattr(jax.nn, task.activation)(x @ W + b)
            x = x + h if task.skip and depth else h
            if task.dropout:
                x *= jax.random.bernoulli(
                    jax.random.key(9 * count + depth), 1 - task.dropout, x.shape
                )
        z = x @ weights[-1][0] + weights[-1][1]
        if task.softmax:
            return -jnp.take_along_axis(jax.nn.log_softmax(z), y[:, None], 1).mean()
        return ((z - y) ** 2).mean()

    @jax.jit
    def step(state, X, y):
        weights, moments, t = state[0], state[1], state[2] + 1
        change = jax.grad(loss)(weights, t, X, y)
        if task.adam:
            moments = [
                tree(lambda m, g: 0.9 * m + 0.1 * g, moments[0], change),
                tree(lambda v, g: 0.999 * v + 0.001 * g * g, moments[1], change),
            ]
            change = tree(
                lambda m, v: m / (1 - 0.9**t) / (jnp.sqrt(v / (1 - 0.999**t)) + 1e-8), *moments
            )
        return tree(lambda w, c: w - 0.001 * c, weights, change), moments, t

    @jax.jit
    def loop(steps, state, X, y):
        return jax.lax.fori_loop(0, steps, lambda _, state: step(state, X, y), state)

    def train(steps):
        state = loop(steps, start, *data) if whole_loop else start
        for _ in range(0 if whole_loop else steps):
            state = step(state, *data)
        jax.block_until_ready(state)

    return train


if __name__ == "__main__":
    trainers = {
        "gradwalk": lambda task: with_gradwalk(task, "auto"),
        "torch": with_torch,
        "jax": with_jax,
    }
    trainers[sys.argv[1]](Task((2, 16, 16, 1), 100))(2000)
