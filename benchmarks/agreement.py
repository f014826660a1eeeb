"""50 steps of each optimizer, loss and penalty must match PyTorch to 1e-9."""

from itertools import product

import numpy as np
import torch
from torch.nn import functional

import nn

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(20, 4))
LOSSES = {  # the output's activation, the targets, and PyTorch's loss on the logits
    "mse": ("linear", RANDOM.normal(size=(20, 3)), functional.mse_loss),
    "bce": (
        "sigmoid",
        RANDOM.integers(0, 2, (20, 3)) * 1.0,
        functional.binary_cross_entropy_with_logits,
    ),
    "cross_entropy": ("softmax", RANDOM.integers(0, 3, 20), functional.cross_entropy),
    "kl": (
        "softmax",
        RANDOM.dirichlet([1, 1, 1], 20),
        lambda z, y: functional.kl_div(z.log_softmax(1), y, reduction="batchmean"),
    ),
}
OPTIMIZERS = [
    (nn.SGD, torch.optim.SGD, {"lr": 0.1}),
    (nn.SGD, torch.optim.SGD, {"lr": 0.05, "momentum": 0.9}),
    (nn.Adam, torch.optim.Adam, {"lr": 0.01}),
]


def difference(loss, optimizers, penalties, engine):
    (output, y, torch_loss), (ours, theirs, settings), (l1, l2) = (
        LOSSES[loss],
        optimizers,
        penalties,
    )
    model = nn.MLP(4, [6, 5, 3], ["tanh", "relu"], output, seed=0)

    def matrices():
        return [np.array(layer.get_weights(fold_bias=True)) for layer in model.layers]

    weights = [torch.tensor(matrix, requires_grad=True) for matrix in matrices()]
    optimizer, costs = theirs(weights, **settings), []
    for _ in range(50):
        a = torch.tensor(X)
        for W, g in zip(weights, (torch.tanh, torch.relu, torch.clone), strict=True):
            a = g(a @ W[:, 1:].T + W[:, 0])
        cost = torch_loss(a, torch.tensor(y)) + sum(
            (l1 * W.abs() + l2 * W**2).sum() for W in weights
        )
        optimizer.zero_grad()
        cost.backward()
        optimizer.step()
        costs.append(cost.item())
    optimizer = ours(model.parameters(), **settings)
    history = nn.fit(model, X, y, loss, optimizer, 50, l1=l1, l2=l2, engine=engine, progress=False)
    pairs = [
        (history.loss, costs),
        *zip(matrices(), (W.detach().numpy() for W in weights), strict=True),
    ]
    return max(np.abs(np.subtract(*pair)).max() for pair in pairs)


if __name__ == "__main__":
    cases = list(product(LOSSES, OPTIMIZERS, [(0, 0), (0.01, 0), (0, 0.01)], ["eager", "compiled"]))
    worst = max(difference(*case) for case in cases)
    print(f"The largest difference from PyTorch in {len(cases)} runs is {worst:.1e}.")
    raise SystemExit(not worst < 1e-9)
