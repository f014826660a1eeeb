"""Each lesson's claim, on computed results and over several seeds."""

import pytest

from demos.cli import main
from demos.lessons.basics import chain_rule, derivative, xor
from demos.lessons.beyond import blocks, evolution, through_time
from demos.lessons.inside import classics, untangle
from demos.lessons.training import approximate, losses, momentum, overfitting, vanishing
from demos.report import Report
from nn import MLP, Adam, binary_cross_entropy, fit, mse


@pytest.fixture
def seeds():
    return range(10)


def mostly(claims):
    return sum(claims) >= 0.8 * len(claims)


def test_a_run_that_fails_says_so(tmp_path, capsys, monkeypatch):
    train = xor.train
    monkeypatch.setattr(xor, "train", lambda sizes, seed, watch=False: train([1], seed, watch))
    assert main(["demo", "xor", "-o", str(tmp_path)]) == 1
    assert "FAILED" in capsys.readouterr().out
    assert (tmp_path / "xor.html").read_text("utf-8").count("FAILED") == 1


def test_the_rates_to_try_land_hop_and_fly_off():
    assert derivative.descend(0.125)[1:3] == [3, 3]
    assert derivative.descend(0.25)[:4] == [1, 5, 1, 5]
    assert derivative.loss(derivative.descend(0.3)[-1]) > 1000


def test_a_gradient_through_time_is_a_power_of_the_weight():
    assert through_time.memory(1.5, 7) == pytest.approx(1.5**7)


def test_xor_is_learnt_for_98_of_100_seeds_and_never_by_one_neuron():
    def errors(sizes, seed):
        outputs = xor.train(sizes, seed).model.predict(xor.X)
        return [abs(p - y) for p, y in zip(outputs, xor.Y, strict=True)]

    assert sum(max(errors([6, 1], seed)) < 0.1 for seed in range(100)) >= 98
    assert all(errors([1], seed) == pytest.approx([0.5] * 4, abs=0.005) for seed in range(10))


def test_without_an_order_backprop_is_wrong_or_exponential():
    assert chain_rule.push_eagerly(*chain_rule.ladder(8), once=True) == (2, 16)
    assert chain_rule.push_eagerly(*chain_rule.ladder(8), once=False) == (2**8, 2**9 - 2)


def test_mazurs_published_numbers():
    for _, published, ours in classics.mazur_rows():
        assert ours == pytest.approx(float(published), abs=1e-9)


def test_momentum_needs_fewer_steps_and_a_high_rate_diverges():
    for seed in range(20):
        wild, plain, quick = (momentum.descend(seed, *run) for run in momentum.RUNS.values())
        assert len(quick) < len(plain) / 2 and abs(wild[-1, 1]) > 100
        assert momentum.last_bounce(plain) == 24  # the first n with (40 × 0.047 − 1)ⁿ < 1/20


def test_momentum_lengthens_steps_as_a_geometric_series_says():
    assert momentum.speed_up(0.75) == pytest.approx(1 / (1 - 0.75))


def test_the_net_untangles_its_data(seeds):
    assert mostly([untangle.train(*untangle.two_waves(seed), seed)[1] == 1 for seed in seeds])


def test_no_line_parts_the_two_waves():
    X, y = untangle.two_waves(0)
    line = MLP(2, [1], output="sigmoid", seed=0)
    fit(line, X, y, "bce", Adam(line.parameters(), lr=0.2), 100)
    assert 0.5 < line.accuracy(X, y) < 0.9


def test_a_wider_layer_fits_better(seeds):
    errors = [[approximate.train(width, seed)[1] for width in approximate.WIDTHS] for seed in seeds]
    assert mostly([narrow > middle > wide for narrow, middle, wide in errors])


def test_cross_entropy_frees_a_saturated_neuron_and_softmax_classifies(seeds):
    assert losses.recover(binary_cross_entropy)[50] < 0.2 and losses.recover(mse)[50] > 0.9
    assert mostly([losses.classify(seed)[1] > 0.9 for seed in seeds])


def test_every_guard_beats_none_on_new_points(seeds):
    claims = []
    for seed in seeds:
        unguarded, *guarded = (
            overfitting.loss_on_new_points(overfitting.train(g, seed), seed)
            for g in overfitting.GUARDS
        )
        claims.append(max(guarded) < unguarded)
        assert overfitting.travel(seed, 0.03)[-1] <= 20 * 0.03 < overfitting.travel(seed, None)[-1]
    assert mostly(claims)


def test_sigmoid_gradients_vanish_and_long_steps_kill_relus(seeds):
    def fade(activation, seed):
        sizes = vanishing.gradient_by_layer(activation, seed)
        return sizes[0] / sizes[-1]

    assert mostly([fade("sigmoid", seed) < fade("relu", seed) / 1000 for seed in seeds])
    assert mostly([0 in vanishing.open_shares(vanishing.overdriven(seed)) for seed in seeds])


def test_skips_keep_a_gradient_alive(seeds):
    assert all(blocks.arriving(False, seed) < 0.01 < blocks.arriving(True, seed) for seed in seeds)


def test_xors_whole_loss_shows_every_gradient_and_none_is_tiny(tmp_path, monkeypatch):
    report, pictures = Report("xor", tmp_path), {}
    monkeypatch.setattr(report, "save", lambda thing, name: pictures.update({name: thing}))
    xor.one_graph(report)
    shown = pictures["whole-loss.png"].save(tmp_path / "loss.svg").read_text("utf-8")
    net = xor.small_net()
    binary_cross_entropy([net(x) for x in xor.X], xor.Y).backward()
    grads = [p.grad for p in net.parameters()]
    assert all(f"{grad:.2f}".replace("-", "−") in shown for grad in grads)
    assert min(map(abs, grads)) > 0.05


def test_evolution_pays_for_each_parameter_and_backprop_does_not():
    for seed in range(5):
        assert evolution.by_evolution(64, seed) > 5 * evolution.by_evolution(2, seed)
        assert evolution.by_backprop(64, seed) <= 18
