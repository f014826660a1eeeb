"""The files in this folder were made by release 0.1.0 (commit 1bce968). Never make them again."""

import json
import math
import pickle
from pathlib import Path

import pytest

import nn
from autograd_core import Value, define_op, gradients, tanh, topological_order, total
from viz import exercises, explain

HERE = Path(__file__).parent


def unpickled(name):
    define_op("cube", lambda a: a**3, lambda out, a: (3 * a**2,))
    return pickle.loads((HERE / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("again", [False, True])
def test_a_pickled_graph_opens_whole(again):
    """y = tanh(wx + 3x − 6) + 2/x + xw + (w − 1) + w³ + 4 at w = 0.5, x = 2. Then x.data = 99."""
    stored = pickle.loads(pickle.dumps(unpickled("graph"))) if again else unpickled("graph")
    y, w, x = stored["y"], stored["w"], stored["x"]
    slope = 1 / math.cosh(1) ** 2
    expected = pytest.approx([2 * slope + 2 + 1 + 0.75, 3.5 * slope - 0.5 + 0.5])
    assert y.data == pytest.approx(math.tanh(1) + 5.625)
    assert [w.grad, x.grad] == expected and gradients(y, [w, x]) == expected
    assert (w.label, w.parameter, w.frozen) == ("w", True, True)
    assert (x.data, x.parameter, x.frozen) == (99, False, False)
    assert "z = v₁ + v₂ + (-6) = 1 + 6 + (-6) = 1" in str(explain(y))
    assert gradients(stored["chain"], [stored["start"]]) == [1201]


def test_pickled_losses_keep_their_gradients():
    stored, p = unpickled("graph"), 1 / (1 + math.exp(-0.3))
    found = [gradients(loss, [stored["u"]])[0] for loss in stored["losses"]]
    assert found == pytest.approx([p - 1, p, p * (1 - p)])
    assert all("∂u" in str(explain(loss)) for loss in stored["losses"])


@pytest.mark.parametrize("read", [lambda: unpickled("mlp"), lambda: nn.load(HERE / "model.json")])
def test_a_stored_model_predicts_and_trains(read):
    model = read()
    hidden = [0.75 * math.tanh(0.5 * 1 - 1 * 2 + 0.25), 0.75 * math.tanh(2 * 1 + 0.125 * 2 - 0.5)]
    expected = 1 / (1 + math.exp(hidden[1] - 1.5 * hidden[0] - 0.1))
    assert model.predict([[1, 2]]) == pytest.approx([expected])
    assert [p.label for p in model.parameters() if p.frozen] == ["b²₁"]
    nn.fit(model, [[1, 2]], [1], "bce", epochs=20)
    assert model.predict([[1, 2]])[0] > expected


def test_training_goes_on_from_a_pickled_checkpoint():
    stored, (X, y) = unpickled("checkpoint"), nn.datasets.xor()
    assert [snapshot.epoch for snapshot in stored["history"].snapshots] == [0, 1, 2, 3]
    assert list(stored["history"].X) == X
    nn.fit(stored["model"], X, y, "bce", stored["optimizer"], epochs=3)
    assert stored["model"].predict(X) == pytest.approx(stored["three epochs later"])
    assert stored["functions"][:5] == [Value.tanh, tanh, total, nn.softmax, nn.mse]
    assert stored["loss of a row"].inputs[0].inputs[1].data == 1  # the target


def written(node):
    operands = (getattr(operand, "label", None) or f"{operand:g}" for operand in node.operands)
    formula = f"{node.op}({', '.join(operands)})" if node.op else f"{node.data:g}"
    return f"{node.label} = {formula}"


@pytest.mark.parametrize("level", [1, 2])
@pytest.mark.parametrize("seed", [0, 7, 123456])
def test_a_seed_gives_the_same_problems(level, seed):
    stored = json.loads((HERE / "problems.json").read_bytes())[f"level {level}, seed {seed}"]
    graphs = (topological_order(sheet.output) for sheet in exercises(5, level, seed))
    assert ["; ".join(map(written, graph)) for graph in graphs] == stored
