import pytest

from autograd_core import Value
from nn import MLP, Adam, Layer, Module, datasets, fit
from viz import diagnose, palette

X, Y = datasets.moons(40)


def kinds(model, inputs=X):
    return {finding.kind for finding in diagnose(model, inputs, Y).findings}


def changed(model, change):
    for parameter in model.parameters():
        parameter.data = change(parameter.data)
    return model


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("kind", "make"),
    [
        ("saturated units", lambda s: changed(MLP(2, [8, 1], seed=s), lambda w: 40 * w)),
        ("vanishing gradients", lambda s: MLP(2, [6] * 7 + [1], "sigmoid", seed=s)),
        (
            "exploding gradients",
            lambda s: changed(MLP(2, [8] * 5 + [1], "relu", seed=s), lambda w: 5 * w),
        ),
        ("identical neurons", lambda s: changed(MLP(2, [4, 1]), lambda w: 0.1 * s)),
    ],
)
def test_a_planted_fault_is_found(kind, make, seed):
    assert kind in kinds(make(seed))


def test_a_dead_relu_is_named_and_marked_and_nothing_changes(tmp_path):
    model = MLP(2, [20, 1], "relu", dropout=0.5, seed=0)
    model.layers[0].neurons[11].b.data = -50
    before = [(p.data, p.grad) for p in model.parameters()], model.dropout.drawn
    diagnosis = diagnose(model, X, Y)
    [finding] = diagnosis.findings
    assert (finding.kind, finding.neurons) == ("dead ReLUs", ((0, 11),))
    assert "number 12" in finding.evidence and "leaky_relu" in str(diagnosis)
    assert diagnosis.save(tmp_path / "d.svg").read_text("utf-8").count(palette.ALARM_FILL) == 1
    assert (
        [(p.data, p.grad) for p in model.parameters()],
        model.dropout.drawn,
    ) == before and model.training


@pytest.mark.parametrize(
    "rescale", [lambda a, b: [a, 500 * b], lambda a, b: [a + 90, b], lambda a, b: [a, b / 1e4]]
)
def test_badly_scaled_inputs(rescale):
    assert "badly scaled inputs" in kinds(MLP(2, [4, 1], seed=0), [rescale(*row) for row in X])


def test_parameters_that_the_loss_does_not_reach():
    class Forgetful(Module):
        def __init__(self):
            self.layer, self.spare = Layer(2, 1, seed=0), Value(1, "spare")

        def forward(self, x):
            return self.layer(x)[0] * self.spare.data + x[0]

    [finding] = diagnose(Forgetful(), X, Y).findings
    assert (
        finding.kind == "unreached parameters" and "1 of 4 parameters (spare)" in finding.evidence
    )


def test_a_bad_number_is_a_finding():
    assert kinds(MLP(2, [2, 1], Value.log, seed=0)) == {"a bad number"}


@pytest.mark.parametrize("activation", ["tanh", "relu", "sigmoid"])
def test_healthy_nets_get_no_findings(activation):
    for seed in range(10):
        model = MLP(2, [8, 8, 1], activation, seed=seed)
        assert not kinds(model)
    fit(model, X, Y, epochs=150)
    assert not kinds(model)


def test_nets_that_no_training_could_help():
    assert kinds(MLP(2, [4, 1], seed=0).freeze()) == {"frozen parameters"}
    assert "linear hidden layers" in kinds(MLP(2, [4, 1], "linear", seed=0))
    assert "50 to 150" in str(diagnose(MLP(2, [1], output="tanh"), X[:2], [50, 150]))


def test_large_targets_are_blamed_and_nothing_else():
    model, prices = MLP(2, [8, 1], seed=0), [250_000 + 40_000 * a for a, _ in X]
    for _ in range(2):
        assert [f.kind for f in diagnose(model, X, prices).findings] == ["badly scaled targets"]
        fit(model, X, prices, epochs=200)


@pytest.mark.parametrize("penalty", [{"l2": 3}, {"l1": 1}])
def test_a_penalty_that_takes_every_weight_to_0_is_named(penalty):
    fit(model := MLP(2, [6, 6, 1], seed=0), X, Y, epochs=250, **penalty)
    assert kinds(model) == {"collapsed weights"}


def test_xor_needs_a_hidden_layer():
    model, xor = MLP(2, [1], output="sigmoid", seed=0), datasets.xor()
    fit(model, *xor, "bce", epochs=100)
    assert [f.kind for f in diagnose(model, *xor, "bce").findings] == ["no hidden layer"]
    assert not kinds(MLP(2, [1], seed=0))  # a line does well on the moons


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_a_net_gets_a_finding_just_if_it_is_stuck_on_xor(activation):
    xor, stuck = datasets.xor(), 0
    for seed in range(25):
        model = MLP(2, [2, 1], activation, "sigmoid", seed=seed)
        loss = fit(model, *xor, "bce", Adam(model.parameters(), 0.05), 300).loss[-1]
        assert bool(diagnose(model, *xor, "bce").findings) == (loss > 0.2)
        stuck += loss > 0.2
    assert stuck > 3


def test_a_slow_net_that_is_still_descending_is_not_stuck():
    model, curve = MLP(1, [4, 1], "sigmoid", seed=102), datasets.curve()
    adam = Adam(model.parameters())
    before = fit(model, *curve, optimizer=adam).loss[-1]
    assert not diagnose(model, *curve).findings
    assert fit(model, *curve, optimizer=adam).loss[-1] < 2 / 3 * before


def test_a_net_that_is_sure_and_often_wrong_has_not_learnt():
    X = [[k + i / 100] for k in (-1, 0, 1) for i in range(1, 11)]
    y = [k for k in range(3) for _ in range(10)]
    model = MLP(1, [1, 3], output="softmax", seed=0)
    model.layers[0].set_weights([[500]], biases=[250])
    model.layers[1].set_weights([[-40], [40], [40]], biases=[0, 10, 0])
    assert "saturated units" in [f.kind for f in diagnose(model, X, y, "cross_entropy").findings]
