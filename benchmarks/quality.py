"""Accuracy on real data beside scikit-learn, XOR over many seeds, and false diagnoses."""

import warnings
from collections import Counter
from functools import partial
from itertools import product

import numpy as np
from sklearn.datasets import load_digits, load_iris
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from timing import header, row

from demos.lessons.basics import xor
from nn import MLP, Adam, datasets, fit
from viz import diagnose


def accuracies(X, y, width, seed):
    """Both with their default settings."""
    X, X_test, y, y_test = train_test_split(X, y, random_state=seed, stratify=y)
    X, X_test = map(StandardScaler().fit(X).transform, (X, X_test))
    model = MLP(X.shape[1], [width, y.max() + 1], "relu", "softmax", seed=seed)
    fit(model, X, y, "cross_entropy", progress=False)
    with warnings.catch_warnings(action="ignore"):  # that it stops at its default of 200 epochs
        peer = MLPClassifier([width], random_state=seed).fit(X, y)
        patient = MLPClassifier([width], random_state=seed, max_iter=2000).fit(X, y)
    ours = np.mean(np.argmax(model.predict(X_test), axis=1) == y_test)
    return ours, peer.score(X_test, y_test), patient.score(X_test, y_test)


def squared_error(model, X, y):
    return np.mean(np.subtract(model.predict(X), np.ravel(y)) ** 2)


def false_alarms(seeds=range(100, 120)):
    data = [(*datasets.xor(), "bce"), (*datasets.spirals(80), "bce"), (*datasets.curve(), "mse")]
    shapes = [4, 1], [8, 8, 1], [16, 16, 16, 1]
    nets = list(product(("tanh", "relu", "sigmoid"), shapes, data, (0, 500), seeds))
    alarms, recovered = Counter(), 0
    for activation, sizes, (X, y, loss), epochs, seed in nets:
        model = MLP(
            len(X[0]), sizes, activation, "sigmoid" if loss == "bce" else "linear", seed=seed
        )
        train = partial(fit, model, X, y, loss, Adam(model.parameters()), engine="compiled")
        train(epochs=epochs, progress=False)
        if findings := diagnose(model, X, y, loss).findings:
            alarms[findings[0].kind] += 1
            before = squared_error(model, X, y)
            train(epochs=500, progress=False)
            recovered += squared_error(model, X, y) < 2 / 3 * before
    print(f"{alarms.total()} of {len(nets)} default nets got a finding: {dict(alarms)}")
    print(f"500 more epochs took a third or more off the squared error of {recovered} of those.")


def main():
    header("Data", "Net", "gradwalk", "MLPClassifier", "MLPClassifier, to convergence")
    for name, load, width in [("iris", load_iris, 8), ("digits", load_digits, 32)]:
        X, y = load(return_X_y=True)
        means = np.mean([accuracies(X, y, width, seed) for seed in range(10)], axis=0)
        row(name, f"{X.shape[1]}-{width}-{y.max() + 1}", *(f"{mean:.1%}" for mean in means))
    outputs = [xor.train([6, 1], seed).model.predict(xor.X) for seed in range(1000)]
    solved = np.abs(np.subtract(outputs, xor.Y)).max(axis=1) < 0.1
    print(
        f"\nXOR is solved for {solved[:100].sum()} of seeds 0 to 99, and {solved.sum()} of 0 to "
        "999."
    )
    false_alarms()


if __name__ == "__main__":
    main()
