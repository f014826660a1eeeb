"""The training page in Chromium, held to the eager engine."""

import copy
import math

import pytest

import nn
from autograd_core import BUILT_IN, Value, affine, define_op, exp, total
from nn import MLP, SGD, Adam, CompileError, Layer, Module, Optimizer, datasets, fit
from viz import explain_network, live, replay

from ..test_legibility import FAULTS, PHONE, ROOM

TRAJECTORY = """epochs => Array.from({length: epochs}, (_, epoch) => {
    while (page.trainer.epochs() <= epoch) if (page.trainer.step()) throw Error("it diverged");
    return [...page.trainer.look().weights];
})"""
MOONS = datasets.moons(14)


@pytest.fixture(scope="module")
def tab(browser):
    """The tests share it, since to open a tab takes longer than most of them do."""
    with browser.new_context(offline=True) as context:
        context.set_default_timeout(10_000)
        yield context.new_page()


@pytest.fixture
def show(tab, tmp_path):
    """Afterwards, no script may have failed and nothing may have been fetched."""
    problems = []

    def note_request(request):
        if not request.url.startswith(("file:", "data:")):
            problems.append(request.url)

    def note_error(error):
        problems.append(error)

    def open_page(page, size=(1280, 720)):
        tab.set_viewport_size({"width": size[0], "height": size[1]})
        tab.goto(page.save(tmp_path / "page.html").as_uri())
        return tab

    tab.on("request", note_request)
    tab.on("pageerror", note_error)
    yield open_page
    tab.remove_listener("request", note_request)
    tab.remove_listener("pageerror", note_error)
    assert not problems


def eager(model, X, y, loss="mse", optimizer=None, epochs=4, **options):
    history = fit(model, X, y, loss, optimizer, epochs, snapshots=1, engine="eager", **options)
    return [pytest.approx(s.weights, rel=1e-9, abs=1e-12) for s in history.snapshots[1:]]


def agree(show, model, X, y, loss="mse", optimizer=None, **options):
    before = [p.data for p in model.parameters()]
    steps = show(live(model, X, y, loss, optimizer, **options)).evaluate(TRAJECTORY, 4)
    assert [p.data for p in model.parameters()] == before != steps[0]
    assert steps == eager(model, X, y, loss, optimizer, **options)


class EveryOp(Module):
    """Each op has weights of its own, so that no slope can hide behind another."""

    def __init__(self):
        gelu = define_op("gelu", lambda a: a / (1 + exp(-a)), lambda out, a: (out + 0.25 * a,))
        engine = [
            op
            for op in BUILT_IN.values()
            if op.partials and "autograd_core" in op.partials[0].__module__
        ]
        self.ops = [(op, len(op.partials)) for op in engine] + [(gelu, 1)]
        self.w = [[Value(0.4 + i / 50), Value(0.9 - i / 70)] for i in range(len(self.ops))]

    def forward(self, x):
        terms = []
        for (op, count), (a, b) in zip(self.ops, self.w, strict=True):
            first = abs(a * x[0]) + 0.1 if op.domain else a * x[0]
            terms.append(op(*[first, abs(b * x[1]) + 0.2][:count]))
        return 0.05 * total(terms) + affine(x, self.w[0], self.w[1][0].detach())


def test_every_op(show):
    model = EveryOp()
    assert len(model.ops) > 20
    agree(show, model, *MOONS, optimizer=SGD(model.parameters(), 0.05), batch_size=5)


@pytest.mark.parametrize(
    ("output", "size", "loss"),
    [
        ("linear", 1, "mse"), ("tanh", 1, "half_squared_error"), ("sigmoid", 1, "bce"),
        ("softmax", 2, "cross_entropy"), ("softmax", 2, "kl"),
        ("linear", 1, lambda p, y: nn.binary_cross_entropy(p.tanh() * 0.4 + 0.5, y)),
        ("softmax", 2, lambda p, y: abs(p[1] - y) ** 1.5),
    ],
)  # fmt: skip
def test_every_loss(show, output, size, loss):
    agree(show, MLP(2, [3, size], "softplus", output, seed=1), *MOONS, loss, batch_size=4, l1=0.01)


class Recurrent(Module):
    def __init__(self):
        self.cell, self.scale = Layer(3, 3, seed=0, bias=False), Value(0.5)
        self.head = MLP(3, [4, 1], dropout=0.3, seed=1)

    def forward(self, x):
        _, *state = self.cell([*x, self.scale])
        return self.head(self.cell([*state, 1.0])) + state[0]


def test_the_layers_of_a_large_net_are_loops(show, monkeypatch):
    monkeypatch.setattr("nn.backends.javascript._MOST_WRITTEN_OUT", 0)
    agree(show, Recurrent(), *MOONS, batch_size=5)


class Sign(Optimizer):
    @staticmethod
    def rule(grad, first, second, step, settings):
        return (1.0 if grad > 0 else -1.0) / math.sqrt(step), grad, 0.0


@pytest.mark.parametrize("make", [SGD, Adam, lambda p: SGD(p, 0.05, 0.9), lambda p: Sign(p, 0.02)])
@pytest.mark.parametrize("inverted", [False, True])
def test_every_optimizer_with_dropout_penalties_and_a_past(show, make, inverted):
    model = MLP(2, [4, 3, 1], "relu", dropout=0.3, inverted_dropout=inverted, seed=2)
    model.layers[1].neurons[0].freeze()
    optimizer = make(model.parameters())
    fit(model, *MOONS, optimizer=optimizer, epochs=2, engine="eager")
    agree(show, model, *MOONS, optimizer=optimizer, batch_size=3, l2=0.01, seed=5)


class TwoDropouts(Module):
    def __init__(self):
        self.parts = [Layer(2, 3, seed=0), nn.Dropout(0.2, seed=1), Layer(3, 3, seed=2)]
        self.parts += [nn.Dropout(0.4, seed=3), Layer(3, 1, seed=4)]

    def forward(self, x):
        for part in self.parts:
            x = part(x)
        return x


def test_each_dropout_returns_to_its_own_rate_and_each_weight_names_its_layer(show):
    page = show(live(TwoDropouts(), *MOONS))
    page.select_option("#dropout", "0.5")
    page.click("#reset")
    assert page.inner_text("#dropout :checked") == "0.2, 0.4"
    assert page.evaluate(TRAJECTORY, 4) == eager(TwoDropouts(), *MOONS)
    labels = page.locator("#weight option").all_text_contents()
    assert len(set(labels)) == len(labels) and {"w⁽³⁾₁₁", "w⁽²⁾₃₃"} <= set(labels)


def test_the_controls_do_what_the_arguments_of_fit_do(show):
    page = show(live(MLP(2, [4, 1], seed=0), *MOONS))
    chosen = {"optimizer": "SGD", "rate": "0.3", "batch": "5", "momentum": "0.5", "dropout": "0.2"}
    for name, value in (chosen | {"l1": "0.001", "l2": "0.01"}).items():
        page.select_option(f"#{name}", value)
    for _ in range(4):
        page.click("#step")
    assert page.inner_text("#epoch") == "1.36"  # 14 rows, and then 5 more
    page.click("#reset")
    model = MLP(2, [4, 1], dropout=0.2, seed=0)
    expected = eager(
        model, *MOONS, "mse", SGD(model.parameters(), 0.3, 0.5), batch_size=5, l1=0.001, l2=0.01
    )
    assert page.evaluate(TRAJECTORY, 4) == expected


def test_a_weight_shows_its_numbers_and_can_be_edited(show):
    model = MLP(2, [1])
    model.layers[0].set_weights([[2, -1]], biases=0)
    page = show(live(model, [[1, 0], [0, 1]], [1, 1], validation=([[1, 1]], [4])))
    assert (page.inner_text("#training-loss"), page.inner_text("#validation-loss")) == ("2.5", "9")
    source, _, target = (tile.bounding_box() for tile in page.locator(".tile canvas").all())
    middle = [(source[at] + target[at] + source["width"]) / 2 for at in "xy"]
    page.mouse.click(*middle)
    assert (page.input_value("#value"), page.inner_text("#gradient")) == ("2", "1")
    page.fill("#value", "4")
    assert (page.inner_text("#gradient"), page.inner_text("#training-loss")) == ("3", "6.5")


def test_divergence_stops_and_says_why(show):
    page = show(
        live(model := MLP(2, [4, 1], "relu", seed=0), *MOONS, "mse", SGD(model.parameters(), 10))
    )
    page.click("#run")
    page.wait_for_selector("#fault:has-text('lower the learning rate')")
    assert page.inner_text("#run") == "Train"
    assert all(map(math.isfinite, page.evaluate("[...page.moment().weights]")))


class Skip(Module):
    def __init__(self):
        self.first, self.second = Layer(3, 2, seed=0), Layer(5, 1, "linear", seed=0)
        self.gain = Value(1.0, "</script>")

    def forward(self, x):
        return self.gain * self.second([*self.first(x), *x])[0]


def test_a_module_of_ones_own_on_two_columns_of_three(show):
    X = [[a, b, a * b] for a, b in MOONS[0]]
    page = show(live(Skip(), X, MOONS[1], columns=(2, 0)))
    assert page.locator(".tile").count() == 6 and page.input_value("#axis0") == "2"
    assert page.inner_text("#loose-rows td") == "</script>"
    with pytest.raises(ValueError, match="picks x₂ twice"):
        live(Skip(), X, MOONS[1], columns=(1, 1))


def test_what_cannot_run_in_a_page_is_refused():
    model = MLP(2, [2, 1], lambda z: z if z > 0 else 0.1 * z)
    with pytest.raises(CompileError, match="branches"):
        live(model, *MOONS)
    assert model.dropout is None and "forward" not in vars(model.layers[0])
    with pytest.raises(CompileError, match="EvolutionStrategies"):
        live(model := MLP(2, [1]), *MOONS, "mse", nn.EvolutionStrategies(model.parameters()))


@pytest.mark.parametrize("activation", ["relu", lambda z: z if z > 0 else 0 * z])
def test_a_replay_shows_the_net_and_the_losses_of_its_epoch(show, activation):
    model, held_out = MLP(2, [4, 1], activation, dropout=0.2, seed=0), datasets.moons(6, seed=1)
    history = fit(model, *MOONS, epochs=30, batch_size=4, validation=held_out, snapshots=10)
    page = show(replay(history))
    page.fill("#scrubber", "2")
    nn.assign((then := copy.deepcopy(model)).parameters(), history.snapshots[2].weights)
    for name, (X, y) in {"training": MOONS, "validation": held_out}.items():
        shown = float(page.inner_text(f"#{name}-loss"))
        assert shown == pytest.approx(nn.mse(then.predict(X), y).data, rel=5e-3)
    assert page.inner_text("#epoch") == "20 of 30"
    assert f"at epoch {history.best_epoch + 1}" in page.inner_text("#best")
    output = page.evaluate("""() => {
        const model = JSON.parse(byId("data").textContent), out = [];
        const { weights, rates } = page.moment();
        compiled(model.code.outputs)([0.3, -0.4], weights, rates, out);
        return out[0];
    }""")
    assert output == pytest.approx(then.predict([[0.3, -0.4]])[0], abs=1e-4)


def test_a_long_replay_stays_small_and_keeps_its_early_epochs(tmp_path):
    model = MLP(2, [3, 1], seed=0)
    history = fit(model, *datasets.xor(), "mse", Adam(model.parameters(), 0.1), 1500, snapshots=1)
    page = replay(history, tmp_path / "r.html")
    assert (tmp_path / "r.html").stat().st_size < 150_000
    assert sum(frame[0] < 100 for frame in page.data["run"]["frames"]) > 30
    with pytest.raises(ValueError, match="snapshots=True"):
        replay(fit(model, *datasets.xor(), epochs=1))


@pytest.mark.parametrize(("size", "limits"), [((1280, 720), ROOM), ((390, 1500), PHONE)])
def test_it_is_legible_and_small(show, tmp_path, size, limits):
    training, held_out = datasets.split(*datasets.circles(500))
    page = show(
        live(MLP(2, [8, 8, 1], output="sigmoid"), *training, "bce", validation=held_out), size
    )
    page.click("#step")
    assert page.evaluate(FAULTS, limits) == []
    assert (tmp_path / "page.html").stat().st_size < 500_000


def test_text_labels_name_the_classes(show):
    model, labels = MLP(2, [2], output="softmax", seed=0), ["up" if y else "down" for y in MOONS[1]]
    agree(show, model, MOONS[0], labels, "cross_entropy")
    page = show(replay(fit(model, MOONS[0], labels, "cross_entropy", epochs=1, snapshots=True)))
    assert page.locator("#plane-key span").all_inner_texts() == ["down", "up"]
    page.click("#step")
    assert page.inner_text("#accuracy") == f"{int(100 * model.accuracy(MOONS[0], labels))}% right"
    as_text, as_number = (explain_network(model, [1, 2], y, "cross_entropy") for y in ("up", 1))
    assert str(as_text) == str(as_number)


def test_the_map_has_room_for_a_held_out_row_beyond_the_others(show):
    page = show(live(MLP(2, [1]), [[0, 0], [1, 1]], [0, 1], validation=([[0, 10]], [1])))
    assert page.inner_text("#end3") == "11"  # with a margin of a tenth
