"""The compiled engine must never differ from the eager one in silence."""

import math
import os
import shutil
import signal
import subprocess
import sys
import threading
import tracemalloc
import warnings
from functools import partial
from pathlib import Path
from random import Random

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import autograd_core as core
import nn
from autograd_core import NumericError, Value, affine, define_op, gradients, total
from nn import MLP, SGD, Adam, CompileError, Dropout, Layer, Module, datasets, fit, softmax
from nn.training.eager import EagerEngine

X, Y = datasets.moons(13)
swish = define_op(
    "swish", lambda a: a * core.sigmoid(a), lambda out, a: (out + core.sigmoid(a) * (1 - out),)
)
# Its stated slope is not its true one, and the stated one must be used.
straight_through = define_op("straight", core.tanh, lambda out, a: (1.0,))
float_only = define_op("erf", math.erf, lambda out, a: (math.exp(-a * a),))


class Net(Module):
    pure = True

    def __init__(self, body, width=3):
        self.body, self.scale = body, Value(0.7)
        self.first, self.square = Layer(2, width, seed=0), Layer(width, width, seed=1)
        self.last, self.dropout = Layer(width, 2, "linear", seed=2), Dropout(0.3)

    def forward(self, x):
        return self.last(self.body(self, self.first(x), x))


def each(function):
    return lambda net, h, x: [function(value) for value in h]


BLOCKS = [
    lambda net, h, x: net.square(h),
    lambda net, h, x: net.square(h[::-1]),
    lambda net, h, x: [a + b for a, b in zip(h, net.square(h), strict=True)],
    lambda net, h, x: net.dropout(h),
    lambda net, h, x: softmax(h),
    lambda net, h, x: [net.scale * a - x[0] for a in h],
    lambda net, h, x: [*h[1:], net.square.neurons[0]([*h[1:], 0.5])],
    lambda net, h, x: [affine(h, h[::-1], net.scale).tanh(), *h[1:]],
    lambda net, h, x: [affine(h, net.square.neurons[-1].w, 0.25), *h[:-1]],
    lambda net, h, x: [a / (2 + total(h) ** 2) for a in h],
    lambda net, h, x: [core.maximum(a, x[1]) - core.minimum(a, net.scale) for a in h],
    each(lambda a: a * a.detach() * Value(0.5)),
    each(lambda a: (1 + abs(a)).log() + (2 + a.sin()).sqrt() * (-a).cos()),
    each(lambda a: a.relu() + a.leaky_relu(0.1) - a.softplus() + a.tanh().tan()),
    each(lambda a: (1 + a.sigmoid()) ** a.tanh().exp()),
    each(swish),
    lambda net, h, x: [affine([a], [x[1]], 0.0) + a * x[1] for a in h],
    lambda net, h, x: [(total([a, x[0]]) * (0.0 + a + x[0])).tanh() for a in h],
    each(straight_through),
]
LOSSES = [
    lambda p, t: nn.mse(p, [t, 1 - t]),
    lambda p, t: nn.cross_entropy(softmax(p), t),
    lambda p, t: nn.binary_cross_entropy(p[0].sigmoid(), t),
    lambda p, t: nn.binary_cross_entropy(0.5 + p[1].tanh() / 3, t),
    lambda p, t: nn.kl_divergence([0.2 + t / 2, 0.8 - t / 2], softmax(p)),
]


def outcome(model, engine, adam=False, data=(X, Y), momentum=0.5, **options):
    parameters = model.parameters()
    optimizer = Adam(parameters, eps=1e-4) if adam else SGD(parameters, 0.02, momentum)
    history = fit(model, *data, optimizer=optimizer, engine=engine, **options)
    assert (history.backend or history.engine) == engine
    state = [number for p in model.parameters() for number in (p.data, p.grad)]
    predictions = np.ravel(model.predict(data[0], engine))
    return [*history.loss, *history.val_loss, *state, *optimizer.first, *predictions]


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(BLOCKS), max_size=4),
    st.sampled_from(LOSSES),
    st.sampled_from([1, 3, 9]),
    st.sampled_from([1, 3, 8, None]),
    st.booleans(),
)
def test_random_modules_agree(backends, blocks, loss, width, batch_size, adam):
    def body(net, h, x):
        for block in blocks:
            h = block(net, h, x)
        return h

    options = {"loss": loss, "batch_size": batch_size, "epochs": 4, "validation": (X[:3], Y[:3])}
    eager, *others = (outcome(Net(body, width), e, adam, **options) for e in ("eager", *backends))
    assert others == [pytest.approx(eager, abs=1e-9)] * len(backends)


def tied(net, h, x):
    columns = zip(*(neuron.w for neuron in net.square.neurons), strict=True)
    return [affine(column, net.square(h)) for column in columns]


def constant_logits(net, h, x):
    return [nn.binary_cross_entropy(softmax([a, Value(0), 1])[0], 1) for a in h]


@pytest.mark.parametrize("block", [*BLOCKS, tied, constant_logits])
def test_each_block_agrees_over_fifty_steps(block, backends):
    options = {"loss": LOSSES[1], "batch_size": 3, "epochs": 10, "l1": 0.01, "l2": 0.01}
    eager, *others = (outcome(Net(block), e, True, **options) for e in ("eager", *backends))
    assert others == [pytest.approx(eager, abs=1e-9)] * len(backends)


@pytest.mark.parametrize(("rows", "inverted"), [(131, False), (300, True)])
def test_a_batch_of_several_blocks_agrees(rows, inverted, backends, monkeypatch):
    monkeypatch.setattr("nn.backends.numpy.tape._NUMBERS_IN_A_BLOCK", 0)

    def run(engine):
        model = MLP(2, [19, 9, 3], "relu", "softmax", 0.2, 0, inverted)
        model.layers[1].neurons[2].freeze()
        options = {"data": datasets.blobs(rows), "loss": "cross_entropy", "epochs": 2}
        return outcome(model, engine, **options) + outcome(model, engine, **options)

    assert list(map(run, backends)) == [pytest.approx(run("eager"), abs=1e-9)] * len(backends)


@pytest.mark.parametrize(
    "body",
    [
        each(lambda a: (a - 5).log().relu()),
        lambda net, h, x: [(x[0] - X[7][0]) ** -1, h][1],  # never used, and bad in one row only
        each(lambda a: (a * 0).sqrt()),
        lambda net, h, x: [(800 * x[0]).exp().tanh() * a for a in h],
    ],
)
def test_both_engines_raise_the_same_error(body, backend):
    errors = []
    for engine in ("eager", backend):
        net = Net(body)
        with pytest.raises(NumericError) as caught:
            outcome(net, engine, loss=LOSSES[0], batch_size=2)
        errors.append(
            (str(caught.value).split("(")[0], [round(p.data, 9) for p in net.parameters()])
        )
    assert errors[0] == errors[1]


@pytest.mark.parametrize("batch_size", [1, 2, 5, 12, 19, 29, 64, None])
def test_every_size_of_tile_agrees(batch_size, backends):
    def run(engine):
        model = MLP(2, [15, 11, 7, 1], seed=0)
        options = {"data": datasets.moons(70), "epochs": 2, "batch_size": batch_size}
        return outcome(model, engine, momentum=0, **options)

    assert list(map(run, backends)) == [pytest.approx(run("eager"), abs=1e-9)] * len(backends)


@pytest.mark.parametrize("batch_size", [1, 5, None])
@pytest.mark.parametrize("momentum", [0, 0.5])
def test_a_step_that_fails_late_spoils_nothing(batch_size, momentum, backend, monkeypatch):
    def climbing(p, t):
        return (3 - p[0]).log() + p[1] * t / 100

    def run(engine):
        net = Net(lambda net, h, x: net.dropout(h))
        sgd = SGD(net.parameters(), 0.05, momentum)
        with pytest.raises(NumericError):
            fit(net, X, Y, climbing, sgd, 500, batch_size, engine=engine)
        assert sgd.steps > 5
        return [sgd.steps, *sgd.first, *(n for p in net.parameters() for n in (p.data, p.grad))]

    expected, eager_steps, step = run("eager"), [], EagerEngine.step
    monkeypatch.setattr(EagerEngine, "step", lambda self: (eager_steps.append(1), step(self)))
    assert run(backend) == pytest.approx(expected, rel=1e-7)
    assert len(eager_steps) == 1


@pytest.mark.parametrize("batch_size", [1, None])
def test_an_overflow_that_an_activation_hides_is_an_error(batch_size, backend):
    model = MLP(1, [1, 1], "relu", seed=0)
    model.layers[0].set_weights([[-1e300]])
    with pytest.raises(NumericError):
        fit(model, [1, 1e10], [0, 1], epochs=1, batch_size=batch_size, engine=backend)


def test_a_bad_number_in_the_validation_rows_is_an_error(backend):
    model = MLP(1, [1, 1], "relu", seed=0)
    model.layers[0].set_weights([[-1e300]])
    with pytest.raises(NumericError, match="overflows"):
        fit(model, [1], [0], epochs=1, validation=([1e10], [1]), engine=backend)


@pytest.mark.parametrize(
    "model",
    [
        MLP(2, [5, 3], "relu", "softmax", dropout=0.3, seed=0),
        MLP(2, [4, 4, 1], ["leaky_relu", "softplus"], "sigmoid", seed=0, bias=False),
        Layer(2, 1, seed=0),
    ],
)
def test_predictions_agree(model, backend):
    assert np.array(model.predict(X, backend)) == pytest.approx(
        np.array(model.predict(X, "eager")), abs=1e-14
    )
    with pytest.raises(NumericError, match="above 0"):
        MLP(2, [3, 1], core.log, seed=0).predict(X, backend)


def test_both_engines_refuse_outputs_that_are_not_probabilities(backend):
    for engine in ("eager", backend):
        with pytest.raises(ValueError, match="sigmoid"):
            fit(MLP(2, [1], seed=0), X, Y, "bce", engine=engine)


def swallow(a):
    try:
        return a * a.data
    except Exception:
        return a


@pytest.fixture
def eager_to_compile(monkeypatch):
    monkeypatch.setattr("nn.training.engines._RECORDING", 0)


def pure_loss(prediction, target):
    return LOSSES[0](prediction, target)


pure_loss.pure = True


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda a: a if a > 0 else -a, "branches"),
        (lambda a: a if a else -a, "branches"),
        (lambda a: max(a, Value(0)), "branches|.data"),
        (lambda a: a * a.data, r"\.data"),
        (swallow, r"\.data"),
        (lambda a: a * (a != 0), "=="),
        (lambda a: {a: a}[a], "hashes"),
        (lambda a: gradients(a * a, [a], create_graph=True)[0], "graph|hashes"),
        (float_only, "'erf'.*floats"),
    ],
)
def test_what_a_recording_cannot_see_is_caught(eager_to_compile, function, reason):
    net = Net(each(function))
    with pytest.raises(CompileError, match=reason):
        fit(net, X, Y, pure_loss, epochs=1, engine="compiled")
    assert {type(p) for p in net.parameters()} == {Value}
    assert fit(net, X, Y, pure_loss, epochs=1).engine == "eager"


def test_auto_compiles_only_what_is_known_to_be_pure(eager_to_compile):
    class Renamed(MLP):
        pass

    class Overriding(MLP):
        def forward(self, x):
            return super().forward(x)

    def engine(model, loss="mse", **options):
        return fit(model, X, Y, loss, epochs=1, **options).engine

    unmarked, evolving = Net(BLOCKS[0]), MLP(2, [1])
    unmarked.pure = False
    assert {engine(MLP(2, [1])), engine(Renamed(2, [1])), engine(Net(BLOCKS[0]), pure_loss)} == {
        "compiled"
    }
    assert {
        engine(Overriding(2, [1])),
        engine(unmarked, pure_loss),
        engine(MLP(2, [1]), lambda p, t: p * t),
        engine(MLP(2, [2, 1], lambda z: z * z)),
        engine(MLP(2, [2, 1], swish)),
        engine(evolving, optimizer=nn.EvolutionStrategies(evolving.parameters())),
    } == {"eager"}


def test_a_long_eager_run_of_your_own_code_says_how_to_speed_it_up():
    def train(epochs):
        fit(
            MLP(2, [1]),
            *datasets.moons(100),
            lambda p, t: p * t,
            epochs=epochs,
            callback=lambda *_: True,
        )

    with warnings.catch_warnings(action="error"):
        train(10)
    with pytest.warns(UserWarning, match='engine="compiled"'):
        train(10**6)


def noisy(net, value):
    return value + net.random.gauss(0, 0.1)


class Helped(Net):
    pure = True

    def forward(self, x):
        return [self.helper(value) for value in super().forward(x)]

    def helper(self, value):
        return value


def with_own_method():
    net = Helped(BLOCKS[0])
    net.helper = partial(noisy, net)
    return net


class Decaying(SGD):
    def settings(self):
        return 0.9 / (1 + self.steps), 0.0, 0.0


class Slowing(Adam):
    lr = property(lambda self: 0.1 / (1 + self.steps), lambda self, rate: None)


def patched(parameters):
    optimizer = SGD(parameters)
    optimizer.step = lambda: (SGD.step(optimizer), SGD.step(optimizer))
    return optimizer


def freezing(optimizer, epoch):
    optimizer.parameters[epoch].frozen = True
    return 0.1


@pytest.mark.parametrize(
    "case",
    [
        {"model": lambda: type("Noisy", (Helped,), {"helper": noisy})(BLOCKS[0])},
        {"model": lambda: type("Mixed", (type("M", (), {"helper": noisy}), Helped), {})(BLOCKS[0])},
        {"model": with_own_method},
        {"optimizer": Decaying},
        {"optimizer": Slowing},
        {"optimizer": patched},
        {"schedule": lambda optimizer, epoch: 0.3 * 0.98**optimizer.steps},
        {"schedule": lambda optimizer, epoch: abs(optimizer.parameters[0].data) / 5},
        {"schedule": freezing},
    ],
)
def test_auto_is_a_matter_of_speed_alone(eager_to_compile, case):
    def run(engine):
        model = case.get("model", lambda: Net(BLOCKS[0]))()
        model.random = Random(0)
        optimizer = case.get("optimizer", SGD)(model.parameters())
        schedule = partial(case["schedule"], optimizer) if "schedule" in case else None
        rows = datasets.moons(40)
        history = fit(model, *rows, pure_loss, optimizer, 5, 16, schedule=schedule, engine=engine)
        assert history.engine == ("compiled" if schedule and engine == "auto" else "eager")
        return [*history.loss, *(parameter.data for parameter in model.parameters())]

    assert run("auto") == pytest.approx(run("eager"), abs=1e-10)


def test_a_schedule_that_goes_wrong_does_so_at_its_own_epoch():
    for engine in ("eager", "compiled"):
        sgd = SGD((model := MLP(2, [1])).parameters())
        with pytest.raises(ValueError, match=r"schedule\(5\)"):
            fit(
                model,
                X,
                Y,
                optimizer=sgd,
                schedule=lambda epoch: 0.045 - epoch / 100,
                engine=engine,
            )
        assert sgd.steps == 5


def test_the_first_sample_gives_a_false_promise_away(eager_to_compile):
    random = Random(0)
    net = Net(each(lambda a: a + random.random()))
    for run in (partial(fit, net, X, Y, pure_loss), partial(net.predict, X)):
        with pytest.raises(CompileError, match="first row"):
            run(engine="compiled")
    assert fit(net, X, Y, pure_loss, epochs=1).engine == "eager"


def test_a_value_kept_by_forward_is_real_afterwards():
    def keep(net, h, x):
        net.kept = h[0]
        return h

    net = Net(keep)
    fit(net, X, Y, pure_loss, epochs=1, engine="compiled")
    assert abs(net.kept.data) < 1


def test_the_vector_exp_and_tanh_are_good_to_a_few_ulps():
    numba = pytest.importorskip("numba")
    from nn.backends.numba.elementary import exp, tanh

    both = numba.njit(lambda x: (exp(x), tanh(x)))
    sizes = np.geomspace(1e-300, 709, 300).tolist() + np.linspace(0, 25, 500).tolist()
    for x in [*sizes, *(-size for size in sizes), -744.0, -1e9]:
        with mp.workdps(40):
            expected = float(mp.exp(x)), float(mp.tanh(x))
        assert all(abs(a - b) <= 4 * math.ulp(b) for a, b in zip(both(x), expected, strict=True))
    assert both(710.0) == both(1e9) == (math.inf, 1)


def test_ctrl_c_stops_a_long_run_on_a_finished_step(backend):
    model, again = MLP(2, [16, 1], seed=0), MLP(2, [16, 1], seed=0)
    fit(MLP(2, [1]), X, Y, epochs=1, engine=backend)
    optimizer = Adam(model.parameters())
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        fit(model, X, Y, optimizer=optimizer, epochs=10**9, engine=backend)
    fit(again, X, Y, epochs=optimizer.steps, engine=backend)
    assert optimizer.steps and model.predict(X) == again.predict(X)


def python(code, **options):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True, **options
    )


def test_memory_does_not_grow_with_the_batch():
    rows, model = np.random.default_rng(0).normal(size=(100_000, 2)), MLP(2, [50, 1], seed=0)
    expected = np.mean(np.square(model.predict(rows, "numpy") - rows[:, 0]))
    tracemalloc.start()
    history = fit(model, rows, rows[:, 0], epochs=1, engine="numpy")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert history.loss == pytest.approx([expected])
    assert peak < 100_000 * 50 * 8  # less than one copy of the hidden layer


@pytest.mark.parametrize("rows", [900, 9000])
def test_a_large_batch_has_the_textbook_gradient(rows, backend):
    random, model = np.random.default_rng(0), MLP(40, [60, 1], "relu", seed=0)
    x, y = random.normal(size=(rows, 40)), random.normal(size=(rows, 1))
    W, V = (np.array(layer.get_weights()) for layer in model.layers)
    fit(model, x, y, epochs=1, engine=backend)
    hidden = (x @ W.T).clip(0)
    delta = 2 * (hidden @ V.T - y) / rows @ V * (hidden > 0)
    grads = [[w.grad for w in neuron.w] for neuron in model.layers[0].neurons]
    np.testing.assert_allclose(grads, delta.T @ x, atol=1e-12)


def test_a_wide_softmax_under_squared_error_has_the_textbook_gradient(backend):
    model, target = Layer(1, 100, "softmax", seed=0), np.eye(100)[7]
    p = np.exp(np.ravel(model.get_weights()))
    p /= p.sum()
    fit(model, [[1.0]], [target], epochs=1, engine=backend)
    upstream = 2 * (p - target) / 100
    assert [n.b.grad for n in model.neurons] == pytest.approx(p * (upstream - upstream @ p))


def test_a_small_job_imports_only_the_standard_library():
    code = "import sys, nn; nn.fit(nn.MLP(2, [6, 1]), *nn.datasets.xor(), epochs=50)"
    code += "; print(*sys.modules)"
    assert {"numba", "numpy", "tqdm", "viz"}.isdisjoint(python(code).stdout.split())


def test_the_default_install_compiles_and_says_how_to_get_numba():
    code = """
import sys, nn
sys.modules["numba"] = None
run = lambda *args, **options: nn.fit(nn.MLP(2, [8, 1]), *nn.datasets.moons(200), **options).backend
print(run(), run(engine="compiled"))
try: run(engine="numba")
except ImportError as error: print(error)"""
    run = python(code)
    assert run.stdout.startswith("numpy numpy\n") and "[fast]" in run.stdout and not run.stderr


def test_numpy_takes_its_slopes_from_the_op_table(monkeypatch):
    monkeypatch.setattr(core.ops.sin, "partials", (lambda out, a: 3.0 if a < 1 else a,))
    model = Layer(1, 1, "sin", bias=False)
    model.set_weights([[0]])
    fit(model, [1], [1], epochs=1, engine="numpy")
    assert model.parameters()[0].grad == 2 * (0 - 1) * 3


def test_the_cache_is_used_and_an_edited_rule_renews_it(tmp_path):
    pytest.importorskip("numba")
    code = (
        "import nn; from nn.backends.numba.kernels import train; m = nn.MLP(1, [1], output='sin'); "
        "m.layers[0].set_weights([[0]]); nn.fit(m, [1], [1], epochs=1, engine='compiled'); "
        "m.predict([1], 'compiled'); print(m.parameters()[0].grad, len(train.stats.cache_hits))"
    )
    root = Path(nn.__file__).parents[1]
    python(code, cwd=root)
    assert python(code, cwd=root).stdout.split() == ["-2.0", "1"]
    for package in ("autograd_core", "nn"):
        shutil.copytree(root / package, tmp_path / package)
    table = tmp_path / "autograd_core" / "ops.py"
    table.write_bytes(table.read_bytes().replace(b"a: cos(a))", b"a: 3 * cos(a))"))
    environment = os.environ | {"NUMBA_OPT": "0"}  # compiles sooner
    assert python(code, cwd=tmp_path, env=environment).stdout.split() == ["-6.0", "0"]


def test_a_damaged_cache_is_made_again_and_compiling_is_announced(tmp_path):
    pytest.importorskip("numba")
    (tmp_path / "kernel.py").write_text("def double(x): return 2 * x")
    code = (
        "from nn.backends.numba.caching import *; import kernel\n"
        "with loading_kernels(may_compile=True): print(cached(kernel.double)(4))"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    python(code, env=environment)
    for suffix in ("nbi", "nbc"):
        [file] = tmp_path.rglob(f"*.{suffix}")
        file.write_bytes(b"")
        runs = [python(code, env=environment) for _ in range(2)]
        assert [(r.stdout, "compiling" in r.stderr) for r in runs] == [
            ("8\n", True),
            ("8\n", False),
        ]


@pytest.mark.parametrize("trouble", ["a cold cache", "no JIT", "a broken Numba"])
def test_auto_runs_on_numpy_when_numba_would_not_help(trouble, tmp_path):
    (tmp_path / "numba.py").write_text("raise OSError('libllvmlite.so is missing')")
    changes = {
        "a cold cache": {"NUMBA_CACHE_DIR": str(tmp_path)},
        "no JIT": {"NUMBA_DISABLE_JIT": "1"},
        "a broken Numba": {"PYTHONPATH": str(tmp_path)},
    }
    code = (
        "import nn.training; nn.training.engines._IMPORTING_NUMBA = 0; "
        "print(nn.fit(nn.MLP(2, [8, 1]), *nn.datasets.moons(200)).backend)"
    )
    run = python(code, env=os.environ | changes[trouble])
    assert (run.stdout, run.stderr) == ("numpy\n", "")
