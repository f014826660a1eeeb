import re

import pytest

from nn import MLP, datasets
from viz import diagnose, draw_network, palette

from ..reading import texts


def small_net():
    model = MLP(2, [2, 1], "relu")
    model.layers[0].set_weights([[1, -2], [3, 0.5]], biases=0)
    model.layers[1].set_weights([[4, -1]], biases=0)
    return model


def test_neurons_show_z_a_and_delta_and_weights_show_size_and_sign():
    picture = draw_network(small_net(), [1, 2], 0)
    assert {"z = −3", "a = 0", "z = 4", "δ = 8", "δ = −8", "L = 16"} <= set(texts(picture))
    lines = re.findall(r'>([−\d.]+)</font>> color="(#\w+)" penwidth=([\d.]+)', picture.source)
    assert {(text, colour) for text, colour, _ in lines} >= {
        ("4", palette.POSITIVE),
        ("−2", palette.NEGATIVE),
    }
    assert [text for text, *_ in sorted(lines, key=lambda line: float(line[2]))][-3:] == [
        "−2",
        "3",
        "4",
    ]


def test_focus_on_a_neuron_writes_out_its_sum():
    shown = " ".join(texts(draw_network(small_net(), [1, 2], 0, focus=(0, 1))))
    assert "(w⁽²⁾₁₂·δ⁽²⁾₁) · g′(z⁽¹⁾₂) = ((−1)·(−8)) · 1 = 8" in shown
    with pytest.raises(ValueError, match="counted from 0"):
        draw_network(small_net(), focus=(0, 2))


def test_a_wide_net_is_elided_but_keeps_its_focus():
    model = MLP(784, [128, 10], seed=0)
    shown = texts(draw_network(model, focus=(0, 60)))
    assert {"⋮", "x₇₈₄", "a⁽¹⁾₆₁"} <= set(shown) and len(shown) < 60
    assert "W⁽¹⁾: 128 × 784,  b⁽¹⁾: 128" in texts(draw_network(model, level="layer"))


def test_many_marked_neurons_do_not_make_the_picture_taller_than_a_slide():
    model = MLP(2, [20, 1], "relu", seed=0)
    for neuron in model.layers[0].neurons[1::2]:
        neuron.b.data = -50
    picture = diagnose(model, *datasets.moons(20)).picture
    assert picture.scene.height <= 720 and texts(picture).count("dead") > 1
