import io
import math
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import autograd_core as core
import nn
from autograd_core import NumericError, Value
from nn import MLP, SGD, Adam, EvolutionStrategies, Layer, Module, datasets, fit, one_hot
from viz import explain_network

X, Y = datasets.moons(10)


def weights(model):
    return np.array([p.data for p in model.parameters()])


@pytest.fixture(params=["eager", "numpy", "numba"])
def engine(request):
    if request.param == "numba":
        pytest.importorskip("numba")
    return request.param


@pytest.mark.parametrize("adam", [False, True])
@pytest.mark.parametrize("limits", [{}, {"clip_norm": 0.2}, {"max_step": 0.01}])
def test_descent_follows_the_formulas(engine, adam, limits):
    model = MLP(2, [1], seed=0)
    theta, A = weights(model), np.c_[X, np.ones(10)]
    velocity = square = 0
    costs = []
    for t in range(1, 21):
        error = A @ theta - Y
        costs.append(np.mean(error**2) + 0.01 * abs(theta).sum() + 0.02 * (theta**2).sum())
        grad = 2 * A.T @ error / 10 + 0.01 * np.sign(theta) + 0.04 * theta
        grad *= min(1, limits.get("clip_norm", np.inf) / np.linalg.norm(grad))
        velocity = 0.9 * velocity + (0.1 if adam else 1) * grad
        square = 0.999 * square + 0.001 * grad**2
        adaptive = velocity / (1 - 0.9**t) / (np.sqrt(square / (1 - 0.999**t)) + 1e-8)
        step = 0.1 / t * (adaptive if adam else velocity)
        theta -= step * min(1, limits.get("max_step", np.inf) / np.linalg.norm(step))
    optimizer = Adam(model.parameters()) if adam else SGD(model.parameters(), momentum=0.9)
    settings = {"l1": 0.01, "l2": 0.02, "schedule": lambda epoch: 0.1 / (epoch + 1), **limits}
    history = fit(model, X, Y, "mse", optimizer, 20, engine=engine, **settings)
    assert (history.backend or history.engine) == engine
    assert history.loss == pytest.approx(costs, abs=1e-12)
    assert weights(model) == pytest.approx(theta, abs=1e-12)


def test_the_first_adam_step_is_the_learning_rate():
    p = Value(1)
    p.grad = 3.0
    Adam([p], lr=0.01).step()
    assert p.data == pytest.approx(0.99)


@pytest.mark.parametrize("grad", [math.nan, math.inf, 1e200])
def test_a_bad_gradient_moves_nothing(grad):
    good, bad = Value(1), Value(1, "w")
    good.grad, bad.grad = 1.0, grad
    with pytest.raises(NumericError, match="'w'"):
        Adam([good, bad]).step()
    assert good.data == bad.data == 1


def test_batches_are_shuffled_and_cover_each_row_once():
    seen, model = [], MLP(1, [1], seed=0)
    optimizer = SGD(model.parameters(), lr=0)

    def loss(prediction, target):
        seen.append((optimizer.steps, int(target)))
        return 0 * prediction + target

    history = fit(model, range(10), range(10), loss, optimizer, 2, 4)
    steps, rows = zip(*seen, strict=True)
    assert np.bincount(steps).tolist() == [4, 4, 2] * 2
    assert sorted(rows[:10]) == sorted(rows[10:]) == list(range(10)) and rows[:10] != rows[10:]
    assert history.loss == [4.5, 4.5]


@pytest.mark.parametrize(
    ("inputs", "targets"),
    [
        (tuple(map(tuple, X)), [[label] for label in Y]),
        (np.asfortranarray(X), np.array(Y, dtype=bool)),
        (pd.DataFrame(X, index=range(10, 0, -1)), pd.Series(Y, index=range(10, 0, -1))),
        (pd.DataFrame(X).astype(object), pd.DataFrame(Y, dtype="Int64")),
        (map(np.array, X), np.array(Y)[:, None]),
    ],
)
def test_any_container_gives_the_same_result(inputs, targets):
    expected = fit(MLP(2, [2, 1], seed=0), X, Y, epochs=2).loss
    assert fit(MLP(2, [2, 1], seed=0), inputs, targets, epochs=2).loss == expected


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"y": Y[:9]}, "10 rows, but y has 9"),
        ({"X": [], "y": []}, "empty"),
        ({"X": [[1, 2], [3]], "y": [0, 1]}, "row 1 has 1"),
        ({"X": np.array([[1, 2], [3, np.nan]]), "y": [0, 1]}, "row 1, column 1"),
        ({"X": [[1, 2, 3]], "y": [0]}, "3 inputs for 2"),
        ({"y": ["cat"] * 10}, "only one class"),
        ({"y": X}, "1 outputs, but y has 2"),
        ({"y": [*Y[:9], -1], "loss": "bce"}, "y, row 9: the label is -1.*turn -1"),
        ({"y": pd.Series([0, 7] * 5, range(10, 20)), "loss": "bce"}, "11.* is 7.*two classes"),
        ({"loss": "hinge"}, "unknown loss"),
        ({"engine": "gpu"}, "unknown engine"),
        ({"patience": 3}, "validation"),
        ({"batch_size": 0}, "batch_size"),
        ({"l2": -1}, "l2"),
        ({"optimizer": SGD([Value(1)])}, "none of this model's"),
    ],
)
def test_bad_input_is_named_before_any_training(changes, message):
    model = MLP(2, [2, 1], seed=0)
    before = weights(model)
    with pytest.raises(ValueError, match=message):
        fit(model, **({"X": X, "y": Y} | changes))
    assert (weights(model) == before).all()


def test_divergence_names_the_epoch_and_leaves_a_finished_step(engine):
    def train(epochs):
        fit(model, X, Y, optimizer=SGD(model.parameters(), lr=10), epochs=epochs, engine=engine)

    model = MLP(2, [4, 1], seed=0)
    with pytest.raises(NumericError, match=r"epoch (\d+) of 30.*learning rate") as caught:
        train(30)
    left, model = weights(model), MLP(2, [4, 1], seed=0)
    train(int(str(caught.value).split()[4]) - 1)
    assert np.isfinite(left).all() and (left == weights(model)).all()


def test_early_stopping_ends_on_the_best_weights(engine):
    model, held_out = MLP(2, [8, 1], dropout=0.1, seed=0), (X, [1 - label for label in Y])
    history = fit(model, X, Y, validation=held_out, patience=5, l2=0.01, engine=engine)
    assert len(history.loss) == len(history.val_loss) == np.argmin(history.val_loss) + 6 < 500
    loss = np.mean(np.subtract(model.predict(X), held_out[1]) ** 2)
    assert loss == pytest.approx(min(history.val_loss))


def test_early_stopping_reports_the_accuracy_of_the_best_weights(engine):
    model, held_out = MLP(2, [8, 1], output="sigmoid", seed=0), (X, [1 - label for label in Y])
    history = fit(model, X, Y, "bce", validation=held_out, patience=30, engine=engine)
    right = np.mean((np.array(model.predict(X)) > 0.5) == Y)
    assert (history.accuracy, history.val_accuracy) == pytest.approx((right, 1 - right))


def test_a_callback_sees_the_model_and_can_change_it_or_stop(engine):
    model, seen = MLP(2, [2, 1], seed=0), []

    def callback(epoch, history):
        seen.append(weights(model))
        model.layers[0].freeze()
        return epoch == 3

    history = fit(model, X, Y, callback=callback, snapshots=1, engine=engine)
    assert len(history.loss) == 4 and [s.epoch for s in history.snapshots] == [0, 1, 2, 3, 4]
    assert [s.weights for s in history.snapshots[1:]] == [w.tolist() for w in seen]
    assert (seen[0] == seen[3]).tolist() == [True] * 6 + [False] * 3


def test_snapshots_hold_the_gradient_at_their_weights(engine):
    history = fit(MLP(2, [1], seed=0), X, Y, epochs=300, snapshots=True, engine=engine)
    A = np.c_[X, np.ones(10)]
    assert history.snapshots[-1].epoch == 300 and len(history.snapshots) < 50
    for _, theta, grads in history.snapshots:
        assert grads == pytest.approx(2 * A.T @ (A @ theta - Y) / 10, abs=1e-12)


def test_an_interrupt_leaves_the_weights_of_a_finished_step():
    class Impatient(MLP):
        calls = 0

        def forward(self, x):
            self.calls += 1
            if self.calls == 35:
                raise KeyboardInterrupt
            return super().forward(x)

    model, reference = Impatient(2, [2, 1], seed=0).eval(), MLP(2, [2, 1], seed=0)
    with pytest.raises(KeyboardInterrupt):
        fit(model, X, Y)
    fit(reference, X, Y, epochs=3)
    assert (weights(model) == weights(reference)).all() and not model.training


def test_a_custom_loss_can_compare_its_target():
    def loss(p, target):
        return -p.log() if target == 1 else -(1 - p).log()

    own, built_in = (
        fit(MLP(2, [1], output="sigmoid", seed=0), X, Y, f, epochs=3) for f in (loss, "bce")
    )
    assert own.loss == pytest.approx(built_in.loss)


def test_evolution_estimates_the_gradient_and_learns():
    a, b = Value(1), Value(-2)
    EvolutionStrategies([a, b], population=8000).estimate(lambda: a * a + 3 * b + 100)
    assert (a.data, b.data, a.grad, b.grad) == pytest.approx((1, -2, 2, 3), abs=0.2)
    model = MLP(1, [1], seed=0)
    fit(model, [0, 1], [1, 3], optimizer=EvolutionStrategies(model.parameters()), epochs=200)
    assert weights(model) == pytest.approx([2, 1], abs=0.01)


@pytest.mark.parametrize(("loss", "name"), [("cross_entropy", "blobs"), ("kl", "moons")])
def test_the_defaults_learn(loss, name):
    inputs, labels = getattr(datasets, name)(30)
    model = MLP(2, [6, max(labels) + 1], output="softmax", seed=0)
    fit(model, inputs, labels, loss)
    assert np.argmax(model.predict(inputs), axis=1).tolist() == labels


@pytest.mark.parametrize("terminal", [True, False])
def test_the_bar_shows_on_a_terminal_and_not_in_a_pipe(monkeypatch, terminal):
    class Stream(io.StringIO):
        def isatty(self):
            return terminal

    monkeypatch.setattr(sys, "stderr", Stream())
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    fit(MLP(2, [1]), X, Y, epochs=7)
    assert "7/7" in sys.stderr.getvalue() if terminal else not sys.stderr.getvalue()


def test_a_module_with_no_forward_says_so():
    with pytest.raises(NotImplementedError, match="forward"):
        Module()([1])


@pytest.mark.parametrize(
    "weight", [lambda t: {0: 1, 1: 5}.get(t, 1), lambda t: [1, 5][t], lambda t: 1 + 4 * (t in {1})]
)
def test_a_target_can_look_things_up(weight):
    model = MLP(2, [1], seed=0)
    expected = np.mean(np.subtract(model.predict(X), Y) ** 2 * (1 + 4 * np.array(Y)))
    assert fit(model, X, Y, lambda p, t: weight(t) * (p - t) ** 2, epochs=1).loss == pytest.approx(
        [expected]
    )


def test_an_embedding_and_an_array_output(engine):
    class Lookup(Module):
        def __init__(self):
            self.table = Layer(3, 2, "linear")

        def forward(self, x):
            return np.array(self.table(one_hot(x[0], 3)))

    model, rows = Lookup(), np.array([[1, 2], [3, 4], [5, 6]])
    fit(model, [0, 1, 2], rows, optimizer=SGD(model.parameters(), 0.5), epochs=200, engine=engine)
    assert model.predict([2, 0], engine) == pytest.approx(rows[[2, 0]])
    with pytest.raises(ValueError, match="index 3"):
        model.predict([0, 3], engine)


def test_a_pure_schedule_sets_the_rate_of_each_epoch(engine):
    def schedule(epoch):
        return 0.25 / (epoch + 1)

    schedule.pure, model = True, MLP(1, [1], bias=False)
    model.layers[0].set_weights([[1]])
    fit(model, [1], [0], "mse", SGD(model.parameters()), 3, schedule=schedule, engine=engine)
    assert weights(model) == pytest.approx([(1 - 1 / 2) * (1 - 1 / 4) * (1 - 1 / 6)])


def test_a_schedule_can_build_on_the_last_rate(engine):
    model = MLP(2, [1], seed=0)
    sgd = SGD(model.parameters(), lr=0.25)
    fit(model, X, Y, "mse", sgd, 4, 3, schedule=lambda epoch: sgd.lr / 2, engine=engine)
    assert sgd.lr == 0.25 / 16


def test_a_bad_class_number_is_named_with_its_row():
    with pytest.raises(ValueError, match=r"11.*class index 7"):
        fit(MLP(1, [2], output="softmax"), [1, 2], pd.Series([0, 7], [10, 11]), "cross_entropy")


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("outputs", [1, 2])
def test_a_loss_that_favours_low_outputs_gets_no_accuracy_and_no_class_names(sign, outputs):
    def loss(p, t):
        if outputs == 1:
            return (sign * p).softplus() - t * sign * p
        return nn.cross_entropy(nn.softmax([sign * z for z in p]), t)

    model, labels = MLP(1, [outputs], seed=0), ["no", "no", "yes", "yes"]
    history = fit(model, [-2, -1, 1, 2], labels, loss, epochs=300)
    expected = (1, ("no", "yes")) if sign == 1 else (None, None)
    assert (history.accuracy, model.class_names) == expected


def test_a_data_frame_is_matched_by_name(engine, tmp_path):
    frame, model = pd.DataFrame(X, columns=["hours", "naps"]), MLP(2, [2, 1], seed=0)
    swapped = frame[["naps", "hours"]]
    history = fit(model, frame, Y, epochs=3, validation=(swapped, Y), engine=engine)
    expected = model.predict(X)
    assert history.val_loss[-1] == pytest.approx(np.mean(np.subtract(expected, Y) ** 2))
    nn.save(model, tmp_path / "m.json")
    for same in (model, nn.load(tmp_path / "m.json"), nn.load(tmp_path / "m.json", MLP(2, [2, 1]))):
        assert same.predict(swapped, engine) == pytest.approx(expected)
        assert [same(swapped.iloc[0]).data, *same.predict([swapped.iloc[0]])] == expected[:1] * 2
        with pytest.raises(ValueError, match=r"hours, snacks.*fitted on hours, naps"):
            same.predict(frame.rename(columns={"naps": "snacks"}))


def test_rows_whose_indexes_disagree_are_refused():
    frame = pd.DataFrame(X)
    with pytest.raises(ValueError, match="different indexes"):
        fit(MLP(2, [1]), frame, pd.Series(Y).sort_values())


@pytest.mark.parametrize(
    "test",
    [
        lambda x: x[0] == x[1],
        lambda x: abs(x[0]) + 1 == 2 * x[1],
        lambda x: core.tanh(x[0]) != core.tanh(x[1]),
        lambda x: len({x[0], 1.0}) == 1,
        lambda x: x[0] - x[1] in {0},
    ],
)
def test_inputs_compare_the_same_way_in_a_call_and_in_predict(test):
    class Comparing(Module):
        def forward(self, x):
            return Value(test(x))

    rows = [[1.0, 1.0], [1.0, 2.0]]
    assert Comparing().predict(rows) == [float(test(row)) for row in rows]


@pytest.mark.parametrize(
    ("ambiguous", "fix", "expected"),
    [
        (lambda x: core.gradients(2 * x[0] + 3 * x[1] * x[0], x), Value.detach, [5, 3]),
        (lambda x: [len(set(x))], lambda v: v.data, [1]),
    ],
)
def test_equal_inputs_as_keys_are_refused_with_a_fix_that_works(ambiguous, fix, expected):
    def predict(forward):
        return type("Own", (Module,), {"forward": staticmethod(forward)})().predict([[1, 1]])

    with pytest.raises(TypeError, match=r"v\.data for v in x.*v\.detach\(\) for v in x"):
        predict(ambiguous)
    assert predict(lambda x: ambiguous(list(map(fix, x)))) == [expected]


@pytest.mark.parametrize(
    ("loss", "turn"),
    [
        (lambda z, t: z.softplus() - t * z, 0),
        (lambda z, t: (1 - (2 * t - 1) * z).relu(), 0),
        (lambda p, t: abs(p - t), 0.5),
        (lambda z, t: (1 + 2 * t) * (z.softplus() - t * z), None),
    ],
)
def test_the_accuracy_under_a_loss_of_your_own_is_right_or_absent(engine, loss, turn):
    rows, numbers = datasets.moons(30)
    labels, model = [("cat", "dog")[number] for number in numbers], MLP(2, [1], seed=0)
    history = fit(model, rows, labels, loss, epochs=30, engine=engine)
    if turn is None:
        assert history.accuracy is None
    else:
        guesses = [("cat", "dog")[output > turn] for output in model.predict(rows)]
        assert model.classify(rows) == guesses
        assert history.accuracy == np.mean(np.equal(guesses, labels))


@pytest.mark.parametrize(
    "change",
    [
        lambda model, sgd: setattr(model.layers[0].neurons[0].w[0], "data", 2),
        lambda model, sgd: setattr(model.layers[0].neurons[1], "activation", "relu"),
        lambda model, sgd: model.layers[0].neurons.reverse(),
        lambda model, sgd: setattr(model.dropout, "rate", 0.5),
        lambda model, sgd: setattr(model, "dropout", nn.Dropout(0.1, seed=1)),
        lambda model, sgd: model.eval(),
        lambda model, sgd: setattr(sgd, "momentum", 0.9),
        lambda model, sgd: setattr(sgd, "lr", 0.01),
    ],
)
def test_a_compiled_run_follows_what_a_callback_changes(change):
    def run(engine):
        sgd = SGD((model := MLP(2, [3, 1], dropout=0.2, seed=0)).parameters())

        def callback(epoch, history):
            if epoch == 1:
                change(model, sgd)

        return fit(model, X, Y, "mse", sgd, 4, 4, callback=callback, engine=engine).loss

    assert run("numpy") == pytest.approx(run("eager"), abs=1e-12)


@pytest.mark.parametrize("engines", [("eager", "eager"), ("eager", "compiled"), ("compiled",) * 2])
def test_threads_get_the_predictions_of_one_thread(engines):
    model = MLP(2, [6, 1], dropout=0.5, seed=0)
    expected, interval = model.predict(X, engines[1]), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(2) as pool:
            found = list(pool.map(lambda engine: model.predict(X, engine), engines * 60))
    finally:
        sys.setswitchinterval(interval)
    assert np.allclose(found, expected) and model.training


def test_divergence_on_large_targets_says_to_scale_them():
    model = MLP(2, [4, 1], "relu", seed=0)
    with pytest.raises(NumericError, match="scale the targets"):
        fit(model, X, 250_000 + 9000 * np.array(Y), optimizer=SGD(model.parameters()))


def test_a_textbook_net_with_no_biases(engine, tmp_path):
    model = MLP(2, [2, 1], "linear", bias=False)
    model.layers[0].set_weights([[0.11, 0.21], [0.12, 0.08]])
    model.layers[1].set_weights([[0.14, 0.15]])
    assert str(explain_network(model, [2, 3], 1, "half_squared_error", 0.05)).endswith("→ 0.277")
    nn.save(model, tmp_path / "m.json")
    model = nn.load(tmp_path / "m.json")
    sgd = SGD(model.parameters(), 0.05)
    history = fit(model, [[2, 3]], [1], "half_squared_error", sgd, 2, engine=engine)
    assert history.loss == pytest.approx([(1 - 0.191) ** 2 / 2, 0.2770], abs=5e-5)
    assert len(model.parameters()) == 6
    with pytest.raises(ValueError, match="bias=False"):
        model.layers[0].set_weights([[1, 2], [3, 4]], biases=1)


@pytest.mark.parametrize("hook", ["schedule", "callback"])
def test_a_hook_that_is_no_function_is_named(hook):
    with pytest.raises(TypeError, match=f"{hook} must be a function"):
        fit(MLP(2, [1], seed=0), [[0, 1]], [1], **{hook: 0.1})
