"""Arrays in the player: an entry's sum, the inside of a gate, and practice."""

import numpy as np
import pytest

from autograd_core import Array
from nn import MLP, mse
from viz import explain

from ..matrix_graphs import norm, two_layers
from .test_player import visible

W, X = np.array([[0.13, 0.57], [-0.31, 0.83]]), np.array([0.23, 0.47])
# For each step that asks, what it asks. It asks to be told each answer.
ASKED = """() => {
    const get = (id) => document.getElementById(id), asked = [];
    while (!get("question").hidden) {
        asked.push(get("ask").textContent);
        get("reveal").click();
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "End", bubbles: true }));
    }
    return asked;
}"""


def skip_connection():
    w, x = Array(W, "W", parameter=True), Array(X, "x")
    y = (x + (w @ x).named("q")).named("y")
    return (y**2).sum().named("L"), w, x


def lit(page, where):
    return visible(page, f"{where} .maker")


def say(page, answer):
    page.fill("#answer", str(answer))
    page.keyboard.press("Enter")
    return page.inner_text("#hint")


def test_an_entry_lights_what_makes_it_in_the_picture_and_the_step(visit, tmp_path):
    page = visit(explain(*norm()).save(tmp_path / "walk.html"), "#step=9")
    page.click("#stage [data-state=finished][data-name=x₂]", force=True)
    assert "0.44 × 0.5 + 0.52 × 0.8 = 0.636" in " ".join(page.inner_text("#card").split())
    for where in ("#stage", "#caption"):
        assert sorted(lit(page, where)) == ["0.44", "0.5", "0.52", "0.8"]
        assert visible(page, f"{where} .chosen") == ["0.636"]
    page.locator("#caption .matrix").last.locator("span").last.press("ArrowUp")
    page.keyboard.press("Enter")
    assert sorted(lit(page, "#stage")) == ["0.1", "0.44", "0.52", "−0.3"]
    page.keyboard.press("Escape")
    assert not page.locator(".maker, .chosen, .mark").count() and page.is_hidden("#card")


def test_a_share_in_a_step_has_its_own_sum_and_the_picture_has_the_whole(visit, tmp_path):
    page = visit(explain(skip_connection()[0]).save(tmp_path / "walk.html"), "#step=99")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowLeft")
    upstream = 2 * (X + W @ X)
    page.locator("#caption .matrix").last.locator("span").first.click()
    assert page.inner_text("#card").endswith(f"{(W.T @ upstream)[0]:.4g}".replace("-", "−"))
    page.locator("#stage [data-state=value][data-name=x₁]").press("Enter")
    assert page.inner_text("#card").endswith(f"{(upstream + W.T @ upstream)[0]:.4g}")


def test_a_weight_of_a_net_called_on_a_list_has_its_sum(visit, tmp_path):
    net = MLP(2, [2, 1], seed=1)
    loss = mse([net([0.5, -1.0])], [1.0]).named("L")
    loss.backward()
    page = visit(explain(loss).save(tmp_path / "walk.html"), "#step=99")
    page.click("#back")  # the result takes two steps, and the first has the first layer
    page.locator("#caption .matrix").first.locator("span").nth(1).click()
    written = page.inner_text("#card").replace("−", "-")
    assert "(-1)" in written and written.endswith(f"{net.layers[0].neurons[0].w[1].grad:.4g}")


@pytest.mark.parametrize("make", [norm, two_layers])
def test_next_leads_out_of_a_gate_to_the_step_after_its_last(visit, tmp_path, make):
    page = visit(explain(*make()).save(tmp_path / "walk.html"), "#step=99")
    while page.get_attribute("#into", "aria-disabled") == "true":
        page.keyboard.press("ArrowLeft")
    last = int(page.input_value("#scrubber"))
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowDown")
    assert page.is_visible("#out")
    page.keyboard.press("End")
    page.keyboard.press("ArrowRight")
    assert page.is_hidden("#out") and int(page.input_value("#scrubber")) == last + 1


@pytest.mark.parametrize("options", [{}, {"forward": False, "notation": "d", "decimals": 2}])
def test_practice_asks_for_a_shape_and_entries_and_names_the_slips(visit, tmp_path, options):
    walk = explain(skip_connection()[0], **options).save(tmp_path / "walk.html")
    page, upstream = visit(walk, "#step=99&practice=0"), 2 * (X + W @ X)
    assert "shape" in page.inner_text("#ask") and "Type a shape" in say(page, "0.5")
    assert "Not yet" in say(page, "2 x 2")
    through_q = (W.T @ upstream)[0]
    for slips, right in [
        ({}, "(2,)"),
        ({}, upstream[0]),
        ({}, upstream[0]),
        ({}, upstream[0]),
        ({upstream[1] * X[0]: "transpose", X[1]: "upstream"}, upstream[0] * X[1]),
        (
            {through_q: "share", upstream[0] + (W @ upstream)[0]: "transpose is missing"},
            upstream[0] + through_q,
        ),
    ]:
        for wrong, word in slips.items():
            assert word in say(page, f"{wrong:.3g}")
        assert say(page, right if isinstance(right, str) else f"{right:.3g}") == "Right."
        page.keyboard.press("End")
    assert page.is_visible("#again")


def test_practice_asks_only_about_the_gradients_that_are_wanted(visit, tmp_path):
    f, names = norm()
    walk = explain(f, names, wrt=names["W"], notes={names["q"]: "Mind the shapes."}, notation="d")
    page = visit(walk.save(tmp_path / "walk.html"), "#step=99&practice=0")
    assert page.evaluate(ASKED) == ["the shape of du", "dq1", "dW12"]


def test_a_click_on_a_gradient_behind_a_relu_lights_its_mask(visit, tmp_path):
    z = Array([0.5, -1.0], "z")
    page = visit(explain((z.relu() * [3, 4]).sum()).save(tmp_path / "walk.html"), "#step=99")
    page.click("#back")
    page.locator("#caption .matrix").last.locator("span").nth(1).click()
    assert page.locator("#caption .maker").all_inner_texts() == ["4", "0"]


def test_a_zero_in_a_heat_map_can_be_clicked(visit, tmp_path):
    z = Array(np.eye(8) - 0.5, "Z")
    page = visit(explain(z.relu().sum().named("L")).save(tmp_path / "walk.html"), "#step=99")
    page.locator("#stage [data-name='Z₁₂'][data-state=finished]").click(force=True)
    assert "Z12" in "".join(page.inner_text("#card").split())
