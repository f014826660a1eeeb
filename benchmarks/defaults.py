"""A whole call of `fit` with no extras, beside scikit-learn's `MLPClassifier`.

Both make the same net, and train it with Adam and cross-entropy on the same size of batch for the
same epochs. By default scikit-learn shuffles even a full batch, so it is also timed without that.
The matrix products that both must compute are timed alone too, since they bound the ratio.
With `--cpu` the clock is CPU time, which a busy machine disturbs less.
"""

import sys
import time
import tracemalloc
import warnings
from functools import partial
from itertools import pairwise

import numpy as np
from sklearn.datasets import load_digits, make_classification, make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from timing import duration, header, race, row

sys.modules["numba"] = None  # as if it were not installed
warnings.simplefilter("ignore", ConvergenceWarning)

# The sizes, rows, activation, batch size and epochs.
TASKS = [
    ((2, 8, 1), 200, "tanh", None, 500),
    ((2, 8, 1), 200, "tanh", 10, 100),
    ((2, 16, 16, 1), 200, "tanh", None, 500),
    ((2, 16, 16, 1), 200, "tanh", 10, 100),
    ((64, 32, 10), 1400, "tanh", None, 500),
    ((64, 32, 10), 1400, "tanh", 10, 20),
    ((64, 32, 10), 1400, "relu", None, 500),
    ((64, 32, 10), 1400, "relu", 10, 20),
    ((4, 8, 3), 150, "relu", None, 500),
    ((13, 20, 7, 5), 500, "sigmoid", 32, 100),
    ((2, 8, 8, 8, 8, 1), 200, "relu", 1, 10),
    ((30, 100, 1), 569, "relu", 200, 200),
    ((20, 50, 100), 2000, "tanh", 100, 30),
    ((2, 16, 16, 1), 100_000, "tanh", None, 20),
    ((20, 32, 3), 100_000, "relu", 200, 5),
    ((784, 128, 10), 5000, "relu", 128, 10),
]


def data_for(sizes, rows):
    if sizes[0] == 2:
        return make_moons(rows, noise=0.1, random_state=0)
    if sizes[0] == 64:
        X, y = load_digits(return_X_y=True)
        return X[:rows] / 16, y[:rows]
    shape = {"n_informative": min(sizes[0], 10), "n_redundant": 0, "n_classes": max(2, sizes[-1])}
    return make_classification(rows, sizes[0], random_state=0, **shape)


def rivals(sizes, rows, activation, batch_size, epochs):
    import nn

    X, y = data_for(sizes, rows)
    output, loss = ("sigmoid", "bce") if sizes[-1] == 1 else ("softmax", "cross_entropy")

    def ours():
        model = nn.MLP(sizes[0], sizes[1:], activation, output, seed=0)
        return nn.fit(model, X, y, loss, epochs=epochs, batch_size=batch_size, progress=False)

    def theirs(shuffle=True):
        return MLPClassifier(
            sizes[1:-1],
            activation.replace("sigmoid", "logistic"),
            alpha=0,
            batch_size=batch_size or rows,
            shuffle=shuffle,
            learning_rate_init=0.01,
            max_iter=epochs,
            n_iter_no_change=np.inf,
            random_state=0,
        ).fit(X, y)

    return (ours, theirs) if batch_size else (ours, theirs, partial(theirs, shuffle=False))


def products_alone(sizes, rows, activation, batch_size, epochs):
    """W x and δ xᵀ for each layer, and Wᵀδ for all but the first, into arrays that are ready."""
    batch, random, products = min(batch_size or rows, 2000), np.random.default_rng(0), []
    for depth, (inputs, outputs) in enumerate(pairwise(sizes)):
        shapes = (outputs, inputs), (inputs, batch), (outputs, batch)
        W, x, delta = (random.normal(size=shape) for shape in shapes)
        factors = [(W, x), (delta, x.T), (W.T, delta)][: 3 if depth else 2]
        products += [(a, b, a @ b) for a, b in factors]

    def multiply():
        for _ in range(epochs * rows // batch):
            for a, b, out in products:
                a.dot(b, out)

    return multiply


def main():
    clock = time.process_time if "--cpu" in sys.argv else time.perf_counter
    times = "Products alone", "gradwalk", "MLPClassifier", "With no shuffling"
    header("Net", "Rows", "Batch", "Epochs", *times)
    for task in TASKS:
        sizes, rows, activation, batch_size, epochs = task
        floor, ours, *theirs = race(products_alone(*task), *rivals(*task), rounds=5, clock=clock)
        name = f"{'-'.join(map(str, sizes))}, {activation}"
        cells = [f"{duration(t)} ({t / ours:.1f}×)" for t in theirs] + [""]
        row(
            name,
            f"{rows:,}",
            batch_size or "all",
            epochs,
            *map(duration, (floor, ours)),
            *cells[:2],
        )

    ours, theirs, _ = map(peak_megabytes, rivals((20, 100, 100, 3), 100_000, "relu", None, 2))
    print(
        f"\nPeak memory beyond the data, for 20-100-100-3 on a full batch of 100,000 rows: "
        f"{ours:.0f} MB; MLPClassifier {theirs:.0f} MB."
    )


def peak_megabytes(function):
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


if __name__ == "__main__":
    main()
