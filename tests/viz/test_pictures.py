import math
import os
import re
import subprocess
import sys
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader

from autograd_core import NumericError, Value, affine, define_op, gradients, parse, total
from nn import MLP, Layer, Module, binary_cross_entropy, cross_entropy, datasets, mse, softmax
from viz import TooLargeError, draw, draw_network, palette
from viz.notation import number
from viz.routing import Routing


def texts(picture):
    root = ElementTree.fromstring(picture._repr_svg_())
    return ["".join(text.itertext()) for text in root.findall(".//{*}text")]


def test_the_picture_of_olahs_example_before_and_after_backward(olah):
    e, _, b = olah
    expected = {"c = a + b", "6", "∂e/∂a = 2", "∂e/∂b = 2 + 3 = 5", "∂e/∂c = d = 2", "∂d/∂b = 1"}
    for passes in range(3):
        assert expected <= set(texts(draw(e))) and b.grad == 5 * passes
        e.backward()
        b.data = 99
    assert "99" not in texts(draw(e))
    assert not any("∂" in text for text in texts(draw(e, grads=False)))


@pytest.mark.parametrize(
    ("formula", "label"),
    [
        ("tanh(x)", "1 − y²"), ("sigmoid(x)", "y · (1 − y)"), ("x^3", "3 · x²"), ("x^2", "2 · x"),
        ("3/x", "−3/x²"), ("sqrt(x)", "1/(2 · y)"), ("cos(x)", "−sin(x)"), ("2^x", "y · ln(2)"),
        ("ln(x)", "1/x"), ("relu(x)", "1 as x > 0"), ("max(x, 2)", "0.5 as x = 2"),
    ],
)  # fmt: skip
def test_local_derivatives_are_written_as_in_a_textbook(formula, label):
    assert any(t.startswith(f"∂y/∂x = {label}") for t in texts(draw(parse(formula, {"x": 2}))))


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (3.5e-7, "3.5e-7"),
        (0.0, "0"),
        (-0.0, "0"),
        (-4.0, "−4"),
        (123456.0, "123456"),
        (2 / 3, "0.6667"),
        (1e21, "1e21"),
    ],
)
def test_numbers(value, text):
    assert number(value).text == text


def test_a_square_has_one_box_and_two_edges_and_a_constant_has_none():
    x = Value(3)
    source = draw(x * x + 1).source
    assert (source.count("<table"), source.count("n0 -> n1")) == (3, 2)


def test_names_come_from_labels_then_variables_and_never_clash():
    width, w = Value(1), [Value(2), Value(3, "x")]
    area = width * w[0] + w[1] * Value(4, "x") + Value(5)
    shown = texts(draw(area, names=locals()))
    assert {"v₁ = width · w[0]", "v₂ = x · x#2", "area = v₃ + x₁"} <= set(shown)


def test_a_neuron_is_shown_as_products_or_as_one_box():
    w, x = [Value(2, "w", parameter=True), Value(3, "u")], [Value(5, "x"), 7]
    z = affine(w, x, 1).named("z")
    assert {"v₁ = w · x", "v₂ = u · 7", "z = v₁ + v₂ + 1", "∂z/∂u = 7", "parameter"} <= set(
        texts(draw(z))
    )
    assert {"z = w·x + u·7 + 1", "∂z/∂u = 7"} <= set(texts(draw(z, expand=False)))


def test_cross_entropy_is_shown_as_p_minus_y():
    z = Value(60, "z")
    assert "∂L/∂z = σ(z) − 0 = 1" in texts(draw(binary_cross_entropy(z.sigmoid(), 0).named("L")))
    loss = cross_entropy(softmax([z, Value(0, "u")]), 1).named("L")
    assert "∂L/∂u = softmax₂(z, u) − 1 = −1" in texts(draw(loss))


def test_undefined_slopes_custom_ops_and_gradient_graphs_can_be_drawn():
    x = Value(0, "x")
    assert "∂y/∂x = undefined" in texts(draw(x.sqrt()))
    erf = define_op("erf", math.erf, lambda out, a: (math.exp(-a * a),))
    assert {"y = erf(x)", "∂y/∂x = 1"} <= set(texts(draw(erf(x))))
    assert "y = cos(x)" in texts(draw(gradients(x.sin(), [x], create_graph=True)[0]))


def test_focus_lights_the_node_and_what_is_downstream(olah):
    e, _, b = olah
    picture = draw(e, focus=b)
    assert picture.source.count(palette.ORANGE) == 1
    assert len(re.findall(f'-> .*color="{palette.BLUE}"', picture.source)) == 4
    with pytest.raises(ValueError, match="does not depend"):
        draw(e, focus=Value(1))


def test_too_large_a_graph_is_refused_with_a_way_out_that_works():
    model, (X, y) = MLP(2, [16, 16, 1], seed=0), datasets.moons()
    loss, weight = mse([model(x) for x in X], y), model.parameters()[0]
    with pytest.raises(TooLargeError, match=r"[\d,]+ nodes.*depth=.*draw_network"):
        draw(loss)
    shown = texts(draw(loss, focus=weight, depth=1))
    assert any(text.endswith(f"= {number(gradients(loss, [weight])[0]).text}") for text in shown)


def test_an_error_is_drawn_with_only_its_neighbourhood():
    y = Value(1)
    for _ in range(50_000):
        y = y * 1
    with pytest.raises(NumericError) as caught:
        (y - 1).named("gap").log()
    picture = draw(caught.value)
    assert picture.source.count("<table") == 4 and picture.source.count(palette.ALARM_FILL) == 1
    assert {"y = ln(gap)", "undefined"} <= set(texts(picture))


def test_saving_writes_exactly_that_file(olah, tmp_path):
    picture, folder = draw(olah[0]), tmp_path / "é new"
    names = ["NET.PNG", "net.dot", "net.pdf", "net.svg"]
    for name in names:
        picture.save(folder / name)
    with pytest.raises(ValueError, match=r"\.svg"):
        picture.save(folder / "net.jpg")
    assert sorted(path.name for path in folder.iterdir()) == names
    assert len(Image.open(folder / "NET.PNG").getcolors(10**6)) > 100
    assert "∂e/∂b = 2 + 3 = 5" in PdfReader(folder / "net.pdf").pages[0].extract_text()
    assert "max-width:100%" in picture._repr_html_()


def test_every_process_gives_the_same_picture():
    code = (
        "import nn, viz; p = viz.draw(nn.MLP(2, [3, 1], seed=0)([1, 2])); print(ascii(p.source + "
        "p._repr_svg_()))"
    )
    runs = [
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": s}
        )
        for s in "12"
    ]
    assert runs[0] == runs[1] and b"digraph" in runs[0]


def overlap(a, b):
    return all(a[i] < b[i] + b[i + 2] - 0.5 and b[i] < a[i] + a[i + 2] - 0.5 for i in (0, 1))


@given(
    st.lists(st.lists(st.integers(0, 99), max_size=3), min_size=1, max_size=22),
    st.sampled_from(["LR", "RL", "TB", "BT"]),
    st.sampled_from([(600, 500), (9000, 9000)]),
)
def test_in_any_layout_nothing_overlaps_and_no_wire_crosses_a_box(inputs, direction, page):
    edges = [(pick % node, node) for node, picks in enumerate(inputs, 1) for pick in picks]
    boxes = [(60 + 17 * (node % 5), 70) for node in range(len(inputs) + 1)]
    routing = Routing(boxes, edges, [50] * len(edges), direction, page, 18)
    labels = [(x - 25, y - 8, 50, 16) for x, y in (route.label_at for route in routing.routes)]
    assert not any(overlap(a, b) for a, b in combinations(routing.rects + labels, 2))
    for x, y, width, height in routing.rects + labels:
        assert min(x, y) >= 0 and x + width <= routing.size[0] and y + height <= routing.size[1]
    for curve in (route.curve for route in routing.routes):
        points = [curve.start, *(segment[-1] for segment in curve.segments)]
        for (x0, y0), (x1, y1) in pairwise(points):
            hull = min(x0, x1), min(y0, y1), abs(x1 - x0), abs(y1 - y0)
            assert not any(overlap(hull, rect) for rect in routing.rects)


def test_a_tree_is_laid_out_with_no_crossing():
    from viz.layout import Layout

    edges = [(node, 7 + (node * 3) % 4) for node in range(7)] + [
        (7, 12),
        (8, 11),
        (9, 12),
        (10, 11),
        (11, 13),
        (12, 13),
    ]
    assert Layout([10] * 14, [1] * 14, edges, 5)._crossings() == 0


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
    assert "(w²₁₂·δ²₁) · g′(z¹₂) = ((−1)·(−8)) · 1 = 8" in shown
    with pytest.raises(ValueError, match="counted from 0"):
        draw_network(small_net(), focus=(0, 2))


def test_a_wide_net_is_elided_but_keeps_its_focus():
    model = MLP(784, [128, 10], seed=0)
    shown = texts(draw_network(model, focus=(0, 60)))
    assert {"⋮", "x₇₈₄", "a¹₆₁"} <= set(shown) and len(shown) < 60
    assert "W¹: 128 × 784,  b¹: 128" in texts(draw_network(model, level="layer"))


def test_only_layers_in_a_row_get_a_layer_view():
    class Net(Module):
        def __init__(self, skip):
            self.first, self.second, self.skip = Layer(2, 2), Layer(2, 1), skip

        def forward(self, x):
            return self.second(self.first(x))[0] + self.skip * total(x)

    assert "Layer 2" in texts(draw_network(Net(skip=0)))
    with pytest.raises(ValueError, match="not just Layers"):
        draw_network(Net(skip=1))


def test_a_long_sum_runs_level():
    x = Value(1)
    scene = draw(sum(x * Value(i) for i in range(3)) + sum([x] * 150)).scene
    assert scene.width * scene.height < 150 * 400 * 200
