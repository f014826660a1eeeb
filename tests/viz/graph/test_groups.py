"""Groups as boxes: what is opened, what is shown at their borders, and that no number changes."""

import pickle
import re
from threading import Thread

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograd_core import Value, current_group, gradients, group, topological_order, total
from nn import MLP, datasets, mse, softmax
from viz import draw, explain, palette, plain
from viz.formats.slides import Slides
from viz.text.notation import number

from ..lecture_graphs import GRAPHS, leaves
from ..reading import placed, texts


def test_a_group_ends_with_its_block_and_stays_in_its_thread():
    found = []
    with pytest.raises(ZeroDivisionError), group("outer"), group("inner"):
        inside = Value(1) + 1
        (thread := Thread(target=lambda: found.append((Value(1) + 1).group))).start()
        thread.join()
        raise ZeroDivisionError
    assert (inside.group.name, inside.group.parent.name) == ("inner", "outer")
    assert found == [None] and current_group() is None


def test_groups_survive_pickling():
    y = GRAPHS["rnn"]
    assert texts(draw(pickle.loads(pickle.dumps(y)))) == texts(draw(y))


def test_a_batch_reads_as_its_samples_with_named_inputs():
    assert {f"sample {i}" for i in range(1, 9)} <= set(texts(draw(GRAPHS["batch"])))
    assert {"x#1 = (0, 0)", "x#4 = (1, 1)", "sample 4", "MSE"} <= set(texts(draw(GRAPHS["xor"])))
    assert "w⁽¹⁾₁₁ · x₁" in str(explain(GRAPHS["net"], expand=True))


def test_a_closed_group_shows_what_crosses_its_border():
    y = GRAPHS["layer_norm"]
    given_ = [node for node in topological_order(y) if not node.op]
    shown = set(texts(draw(y)))
    assert {"layer norm", "23 ops"} <= shown and "√" not in shown
    assert {number(slope).text for slope in gradients(y, given_)} <= shown
    assert len(list(Slides(explain(y)))) == 7


def test_expand_chooses():
    y = GRAPHS["rnn"]
    for expand, count in (
        ("step 2", 1),
        (["step 1", "step 4"], 2),
        ("step", 4),
        (True, 4),
        ([], 0),
    ):
        assert texts(draw(y, expand=expand)).count("tanh") == count
    with pytest.raises(ValueError, match=r"no group 'stop'.*step 1, step 2"):
        explain(y, expand="stop")


def test_a_list_of_outputs_gets_the_gradients_of_their_sum():
    x = Value(3, "x")
    shown = texts(draw([(x * x).named("a"), (2 * x).named("b")]))
    assert "∂Σ/∂x = 3 + 3 + 2 = 8" in shown


def test_a_long_picture_is_folded_with_named_connectors():
    shown = texts(draw(GRAPHS["plain_rnn"]))
    assert shown.count("h₂") == shown.count("w") == 3


@st.composite
def grouped_graphs(draw):
    """Groups that nest, repeat a name, share inputs and hand out several results."""
    t = Value(0.3, "t", parameter=True)
    nodes = [t.sin(), t * 2, *leaves("x", 2), *leaves("w", 1, parameter=True)]

    def pick():
        return nodes[draw(st.integers(0, len(nodes) - 1))]

    def build(depth):
        for _ in range(draw(st.integers(1, 4))):
            kind = draw(st.sampled_from("+*tsmgg"))
            if kind == "g" and depth < 2:
                with group(draw(st.sampled_from(["step", "Block", "a <b>"]))):
                    build(depth + 1)
            elif kind == "s":
                nodes.extend(softmax([pick(), pick()]))
            elif kind == "m":
                nodes.append(MLP(2, [2, 1], seed=0)([pick(), 0.5]))
            else:
                nodes.append({"+": pick() + pick(), "*": pick() * pick()}.get(kind, pick().tanh()))

    build(0)
    return (sum(nodes[5:]) + nodes[0]).named("L"), t


@settings(max_examples=30)
@given(grouped_graphs(), st.sampled_from([None, True, False, []]), st.booleans())
def test_any_grouping_ends_on_the_true_derivative(graph, expand, forward):
    y, x = graph
    options = {"mode": "forward", "wrt": x} if forward else {"focus": x}
    last = Slides(explain(y, expand=expand, digits=6, **options)).frames[-1]
    [said] = re.findall(r"∂L/∂t = ([^\s,]+)", plain(last.caption()))
    assert float(said) == pytest.approx(gradients(y, [x])[0], rel=1e-5, abs=1e-12)
    assert draw(y, expand=expand).scene.width > 0


def test_inside_a_group_only_what_has_arrived_is_said_to_have():
    x = Value(3, "x")
    with group("cell"):
        c = (x * 2).named("c")
        h = (c * 9).named("h")
    [inside] = explain((6 * c + h).named("L"), expand=[]).show((1264, 604)).inside.values()
    [entry] = [frame for frame in inside().frames if "has reached" in plain(frame.caption())]
    assert "∂L/∂c = 6 + …" in plain(entry.blocks) and "∂L/∂h = 1" in plain(entry.blocks)


def test_a_summary_shows_the_focus_and_the_nodes_that_its_sum_names():
    nodes = [Value(0.5, "x")]
    for _ in range(150):
        nodes.append(nodes[-1].sin())
    y = (nodes[-1] * nodes[40]).cos().exp()
    picture = draw(y, focus=nodes[40])
    assert {"v₄₀", "v₄₁", "v₁₅₁", "39 ops", "109 ops"} <= set(texts(picture))
    assert picture.scene.width <= 1280 and picture.scene.height <= 720


def test_a_batch_shows_every_weight_s_gradient_and_a_step_adds_its_shares():
    y = GRAPHS["xor"]
    weights = [node for node in topological_order(y) if node.parameter]
    shown = set(texts(draw(y)))
    for slope in gradients(y, weights):
        assert any(number(slope, digits).text in shown for digits in (2, 3, 4))
    said = [plain(frame.caption()) for frame in Slides(explain(y)).frames]
    assert sum("its shares add up" in words for words in said) == 4  # W and b, of two layers


@pytest.mark.parametrize("label", ["x{}", "x_{}", "x"])
def test_a_long_vector_is_not_taken_for_a_matrix(label):
    x = [Value(i, label.format(i)) for i in range(40)]
    shown = texts(draw(total(x)))
    assert "40 inputs" in shown and "⋮" in shown and "⋯" not in shown


def test_a_large_batch_is_its_first_and_last_samples_and_one_box():
    model, (X, y) = MLP(2, [4, 1], seed=0), datasets.moons(40)
    loss = mse([model(x) for x in X], y)
    assert {"sample 1", "samples 2–39", "sample 40"} <= set(texts(draw(loss)))
    assert len(Slides(explain(loss)).frames) <= 20


@pytest.mark.parametrize(
    ("name", "box"),
    [("step", "steps 2–39"), ("step {}", "steps 2–39"), ("h{}", "h2–h39"), ("", "2–39")],
)
def test_a_long_run_of_groups_has_one_box_for_its_middle(name, box):
    w, h = Value(0.5, "w"), Value(0.1)
    for t in range(1, 41):
        with group(name.format(t)):
            h = (w * h + Value(t / 9)).tanh()
    assert box in texts(draw(h))


def test_a_row_of_groups_is_folded_before_it_is_summarised_or_cropped():
    assert {"residual block 1", "residual block 2", "MSE"} <= set(texts(draw(GRAPHS["residual"])))
    last = {words for words, *_ in placed(list(Slides(explain(GRAPHS["batch_norm"])))[-1])}
    assert {"mean", "scale and shift", "L"} <= last


def test_a_focus_says_which_group_hides_its_users():
    with group("encoder"):
        code = MLP(4, [3, 2], seed=1)(leaves("x", 4))
    with group("decoder"):
        y = MLP(2, [3, 4], seed=2)(code)
    shown = texts(draw(mse(y, [0] * 4), focus=code[0]))
    assert "decoder" in shown and shown[-1].endswith("are inside decoder.")
    assert not any("inside" in t for t in texts(draw(mse(y, [0] * 4), focus=code[0], grads=False)))


def test_a_summary_has_a_box_for_each_long_term():
    terms = leaves("x", 3)
    for _ in range(60):
        terms = [terms[0].sin(), terms[1].cos(), terms[2].tanh()]
    shown = texts(draw(total(terms)))
    assert {"sin", "cos", "tanh"} <= set(shown) and sum(t.endswith(" ops") for t in shown) == 3


def test_slides_go_into_a_lone_group_of_groups():
    with group("cell"):
        gates = []
        for w in leaves("w", 4, True):
            with group("gate"):
                gates.append((w * Value(1) + 0.5).sigmoid())
        h = (gates[0] * gates[1] + gates[2]).tanh() * gates[3]
    cues = [plain(frame.caption()[:1]) for frame in Slides(explain((h - 1) ** 2)).frames]
    assert "Compute gate 4." in cues


def test_depth_counts_from_each_of_several_outputs():
    x = Value(1, "x")
    outputs = [(x * 2).sin().named("p"), (x * 3).named("q")]
    assert repr(draw(outputs, depth=0)).startswith("<Picture of 2 nodes")
    assert {"p", "q"} <= {text.split()[0] for text in texts(draw(outputs, depth=0))}


def test_a_focus_deep_in_a_large_group_is_lifted_out():
    nodes = [Value(0.5, "x")]
    with group("chain"):
        for i in range(200):
            nodes.append(nodes[-1].sin().named(f"s{i}"))
    assert {"s99", "s100", "s199"} <= set(texts(draw(nodes[-1] * 2, focus=nodes[100])))


def test_a_lone_group_that_fits_only_in_bands_is_opened():
    y = Value(0.5, "x")
    with group("chain"):
        for _ in range(20):
            y = y.sin()
    assert texts(draw(y * 2)).count("sin") == 20


@pytest.mark.parametrize("expand", [None, "step 4"])
def test_boxes_with_groups(expand):
    walk = explain(GRAPHS["rnn"], style="boxes", expand=expand)
    shown = [words for words, *_ in placed(walk.show((1264, 604)).picture)]
    assert any(words.startswith("h₄ = tanh") for words in shown)
    assert ("step 1" in shown) == bool(expand)


def long_rnn():
    w, h = Value(0.9, "w", parameter=True), Value(0.3, "h0")
    for t in range(1, 21):
        with group(f"step {t}"):
            h = (w * h + Value(t / 50, f"x{t}")).tanh().named(f"h{t}")
    return h


@pytest.mark.parametrize(
    ("y", "expand", "wanted"),
    [
        (long_rnn(), "step 9", {"steps 1–8", "step 9", "tanh", "steps 10–20"}),
        (long_rnn(), ["step 1", "step 20"], {"steps 2–19", "Opened out: step 1, step 20."}),
        (GRAPHS["batch"], "sample 7", {"samples 1–6", "W⁽³⁾", "sample 7"}),
    ],
)
def test_a_chosen_group_among_many_is_legible(y, expand, wanted):
    picture = draw(y, expand=expand)
    assert wanted <= set(texts(picture))
    assert picture.scene.width <= 1280 and picture.scene.height <= 720


def test_a_slide_lights_its_step_alone():
    a, b = Value(2, "a"), Value(3, "b")
    slides = list(Slides(explain((a * b).tanh())))

    def lit(slide, colour):
        return sum(getattr(placed.item, "stroke", "") == colour for placed in slide.flattened())

    # Nothing at the start. Then the product with its two inputs, and the tanh with its one.
    assert [(lit(s, palette.ORANGE), lit(s, palette.BLUE)) for s in slides[:3]] == [
        (0, 0),
        (1, 2),
        (1, 1),
    ]


def test_a_few_weights_keep_their_numbers_where_inputs_cannot():
    w, b = Value(0.5, "w", parameter=True), Value(0.1, "b", parameter=True)
    outputs = []
    for i in range(9):
        with group("sample"):
            outputs.append((w * Value(i / 4) + Value(1) * b).tanh())
    assert {"w", "b", "0.5", "x₁, x₂"} <= set(texts(draw(total(outputs))))


def test_a_long_chain_in_a_window_runs_level():
    k, x, v = Value(2, "k"), Value(1, "x"), Value(0.1, "v")
    for _ in range(25):
        v = v - k * x.sin() * 0.1
        x = x + v * 0.1
    assert explain(x).show((1264, 604)).picture.height < 200
