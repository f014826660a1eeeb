"""The player and the replay, in a real browser."""

import math
import re

import pytest

from autograd_core import Value, group, total
from nn import MLP
from viz import explain, explain_network

from ..lecture_graphs import GRAPHS, mazur


@pytest.fixture
def walk(olah, tmp_path):
    return explain(olah[0]).save(tmp_path / "walk.html")


def visible(page, selector):
    return page.locator(f"{selector} >> visible=true").all_text_contents()


def step(page):
    return int(page.input_value("#scrubber"))


def test_gradients_are_blank_then_partial_then_finished(visit, walk):
    page = visit(walk)
    assert visible(page, "[data-state=value]") == ["2", "1"]
    assert not visible(page, "[data-state=finished]")
    for _ in range(7):
        page.click("#next")
    assert visible(page, "[data-state=partial]") == ["∂e/∂b = 3 + …"]
    assert len(visible(page, ".lit rect")) == len(visible(page, ".lit[data-tails]")) == 1
    assert "3 × 1 = 3" in visible(page, ".caption")[0]
    page.keyboard.press("End")
    assert "∂e/∂b = 2 + 3 = 5" in visible(page, "[data-state=finished]")
    assert not visible(page, "[data-state=partial]")


def test_buttons_keys_scrubber_and_links(visit, walk):
    page = visit(walk, "#step=5")
    page.click("#back")
    page.wait_for_url("**#step=4")
    assert step(page) == 4
    for key, expected in [("ArrowRight", 5), ("Home", 1), ("ArrowLeft", 1), ("End", 12)]:
        page.keyboard.press(key)
        assert step(page) == expected
    page.fill("#scrubber", "9")
    page.keyboard.press("ArrowRight")  # while the scrubber has the focus
    assert step(page) == 10
    page.clock.install()
    page.click("#play")
    page.clock.run_for(10_000)
    assert (step(page), page.inner_text("#play")) == (12, "Play")


def test_pan_and_zoom(visit, walk):
    page = visit(walk)
    box = page.locator("[data-name=c]").bounding_box
    start = box()
    page.mouse.move(300, 150)
    page.mouse.down()
    page.mouse.move(350, 180, steps=2)
    page.mouse.up()
    assert box()["x"] == pytest.approx(start["x"] + 50, abs=1)
    page.keyboard.press("+")
    assert box()["width"] == pytest.approx(1.3 * start["width"], abs=1)
    page.click("#fit")
    assert box() == pytest.approx(start)


def test_a_node_shows_its_paths_by_mouse_or_keyboard(visit, walk):
    page = visit(walk)
    page.click("[data-name=b]")
    [card] = visible(page, ".card")
    assert all(part in card for part in ("2 paths", "b → c → e", "b → d → e", "2 + 3 = 5"))
    assert page.locator(".on-path").count() == 4
    page = visit(walk)
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert "1 path from a to e" in visible(page, ".card")[0]


def test_practice_asks_before_it_shows(visit, walk):
    page = visit(walk)
    page.click("#practice")

    def answer(text):
        if not page.is_visible("#answer"):
            page.keyboard.press("End")
        page.fill("#answer", text)
        page.keyboard.press("Enter")
        return page.inner_text("#hint")

    assert "swapped" in answer("3") and visible(page, "[data-state=finished]") == ["∂e/∂e = 1"]
    assert "sign" in answer("−2") and "point" in answer("2,0") and "number" in answer("two")
    assert [answer(text) for text in ("4/2", " 3.0 ", ".2e1")] == ["Right."] * 3
    assert "path is missed" in answer("2") and answer("+5") == "Right."


@pytest.mark.parametrize("size", [(360, 640), (1024, 768), (1920, 1080)])
def test_it_fits_phones_and_projectors(visit, tmp_path, size):
    path = explain_network(MLP(2, [3, 1], seed=0), [1, 2], 1).save(tmp_path / "net.html")
    page = visit(path, "#step=2", size)
    assert page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]") == list(size)
    assert page.locator("#stage").bounding_box()["height"] > size[1] / 3
    assert page.locator(".matrix >> visible=true").count() == 4


def test_two_in_one_notebook_keep_apart(visit, olah, tmp_path):
    (tmp_path / "notebook.html").write_text(
        '<meta charset="utf-8">' + explain(olah[0])._repr_html_() * 2, "utf-8"
    )
    first, second = visit(tmp_path / "notebook.html").frames[1:]
    first.click("#next")
    first.click("#link")
    assert (step(first), step(second)) == (2, 1)


def test_a_group_opens_on_a_click_and_its_ends_lead_out_again(visit, tmp_path):
    page = visit(explain(GRAPHS["layer_norm"]).save(tmp_path / "walk.html"), "#step=2")
    assert page.get_attribute("#scrubber", "max") == "7" and "√" not in visible(page, "text")
    page.click("[data-name='layer norm']", force=True)
    assert "√" in page.text_content("#stage") and page.inner_text("#out") == "‹ Close layer norm"
    page.wait_for_url("**&in=*")
    page.reload()
    assert page.is_visible("#out")
    while page.is_visible("#out"):
        page.keyboard.press("ArrowRight")
    assert step(page) == 3
    page.fill("#scrubber", "6")
    page.click("#into")
    assert page.inner_text("#link").startswith("Backward")
    page.keyboard.press("Escape")
    assert step(page) == 6 and not page.is_visible("#out")


def test_an_open_group_closes_on_a_click(visit, tmp_path):
    page = visit(explain(GRAPHS["rnn"], expand="step 1").save(tmp_path / "walk.html"))
    count = int(page.get_attribute("#scrubber", "max"))
    page.click("[data-close]", position={"x": 30, "y": 12}, force=True)
    assert int(page.get_attribute("#scrubber", "max")) < count
    assert page.locator("[data-close]").count() == 0
    page.click("[data-name='step 1']", force=True)
    assert int(page.get_attribute("#scrubber", "max")) == count


def test_practice_on_a_phone_keeps_its_hint_in_sight_and_its_progress(visit, walk):
    page = visit(walk, size=(390, 664))
    page.keyboard.press("p")
    page.keyboard.press("End")
    asked = page.inner_text("#ask")
    page.fill("#answer", "77")
    page.click("#next")  # it checks the answer, and does not skip it
    hint, panel = (page.locator(part).bounding_box() for part in ("#hint", "#panel"))
    assert page.input_value("#answer") == "77" and "Not yet" in page.inner_text("#hint")
    assert hint["y"] + hint["height"] <= panel["y"] + panel["height"]
    page.fill("#answer", "2")
    page.keyboard.press("PageDown")
    assert page.inner_text("#hint") == "Right."
    page.wait_for_function("/practice=[1-9]/.test(location.hash)")
    page.reload()
    page.keyboard.press("End")
    assert page.get_attribute("#practice", "aria-pressed") == "true"
    assert page.is_visible("#answer") and page.inner_text("#ask") != asked
    assert all(
        min(button.bounding_box()[side] for side in ("width", "height")) >= 44
        for button in page.locator("footer button >> visible=true").all()
    )


def test_rings_do_not_linger_and_space_always_plays(visit, walk):
    page = visit(walk)
    page.click("[data-name=b]")
    assert page.locator(".chosen").count() == 1
    page.click("#next")
    page.click("#back")
    assert page.locator(".chosen, #stage :focus-visible").count() == 0
    page.keyboard.press(" ")
    assert (step(page), page.inner_text("#play")) == (2, "Pause")


def test_a_large_graph_is_one_tab_stop_and_its_address_changes_seldom(visit, tmp_path):
    page = visit(explain(GRAPHS["long_chain"]).save(tmp_path / "walk.html"))
    for _ in range(6):
        page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.id") == "practice"
    changes = page.evaluate("""() => {
        let count = 0;
        history.replaceState = () => count++;
        const start = performance.now();
        for (let i = 0; i < 80; i++) document.getElementById("next").click();
        return count - (performance.now() - start) / 300;
    }""")
    assert changes <= 1


@pytest.mark.parametrize("name", ["net", "zoomed"])
def test_a_nets_walkthrough_follows_its_step(visit, tmp_path, name):
    size = (390, 664) if name == "net" else (1280, 720)
    page = visit(explain_network(*mazur()).save(tmp_path / "net.html"), size=size)
    for _ in range(4 * (name == "zoomed")):
        page.keyboard.press("+")
    seen = set()
    for _ in range(14):
        page.keyboard.press("ArrowRight")
        seen |= set(visible(page, "#stage text"))
    assert {"0.0822", "0.000439", "L = 0.2984"} <= seen  # from Mazur's post


def test_the_picture_keeps_its_room_from_step_to_step(visit, tmp_path):
    page = visit(explain_network(*mazur()).save(tmp_path / "walk.html"))
    heights = set()
    for _ in range(15):
        heights.add(round(page.locator("#panel").bounding_box()["height"]))
        page.keyboard.press("ArrowRight")
    assert len(heights) == 1


def test_a_look_into_groups_returns_to_the_step_that_was_left(visit, tmp_path):
    page = visit(explain(GRAPHS["xor"]).save(tmp_path / "walk.html"), "#step=9")
    for _ in range(2):
        page.locator("[data-open]").first.click(force=True)
    assert "in=" in page.get_attribute("#link", "href")
    for _ in range(2):
        page.keyboard.press("Escape")
    assert page.get_attribute("#link", "href") == "#step=9"


def test_practice_says_where_its_questions_are(visit, tmp_path):
    with group("square"):
        y = Value(3, "x") ** 2 + 1
    page = visit(explain(y, expand=[]).save(tmp_path / "walk.html"))
    page.click("#practice")
    assert "inside the groups" in page.text_content("#hint")


def test_practice_in_one_group_leaves_the_questions_of_another(visit, tmp_path):
    page = visit(explain(GRAPHS["rnn"], expand=[]).save(tmp_path / "walk.html"))
    page.click("#practice")

    def questions_in(title):
        page.click(f"[data-name='{title}']", force=True)
        page.keyboard.press("End")
        if "earlier question" in page.inner_text("#hint"):
            page.click("#next")
            page.keyboard.press("End")
        count = 0
        while page.is_visible("#reveal"):
            assert page.locator(".lit.asked").count() == 1
            assert not visible(page, "[data-state=local]")
            page.click("#reveal")
            page.keyboard.press("End")
            count += 1
        page.click("#out")
        return count

    # Step 1 comes last in the backward pass, and completes w and u.
    assert [questions_in(f"step {n}") for n in (1, 3, 1)] == [7, 5, 0]


def test_the_overview_has_every_shape(visit, tmp_path):
    y = Value(0.5, "x")
    for _ in range(15):
        y = y.tanh()
    page = visit(explain(y).save(tmp_path / "walk.html"), size=(390, 664))
    assert page.locator("#map rect").count() == 17  # with the input, and the output's name


def test_practice_holds_back_a_group_s_results(visit, tmp_path):
    page = visit(
        explain(GRAPHS["rnn"], expand=[]).save(tmp_path / "walk.html"), "#step=6&practice=0"
    )
    seeded = visible(page, "[data-state=finished]")
    page.click("#next")
    assert (visible(page, "[data-state=finished]"), visible(page, "#caption")) == (seeded, [])
    page.click("#next")
    assert step(page) == 7 and "Back through step 4" in page.inner_text("#caption")
    page.click("[data-name='step 2']", force=True)  # which backprop has yet to reach
    assert not visible(page, "[data-state=partial], [data-state=finished]")
    page.click("#next")
    assert "Backward pass" in page.inner_text("#link")
    assert len(visible(page, "[data-state=partial]")) == 2  # what steps 3 and 4 give w and u


@pytest.mark.parametrize("sizes", [(2, 3, 1), (4, 8, 3), (5, 2), (3, 6, 3, 8), (3, 8)])
def test_a_net_is_whole_beside_its_longest_step(visit, tmp_path, sizes):
    walk = explain_network(MLP(sizes[0], sizes[1:], seed=1), [0.37] * sizes[0], [1] * sizes[-1])
    assert not visit(walk.save(tmp_path / "net.html"), size=(1280, 720)).is_visible("#overview")


def test_an_entry_of_a_vector_shows_its_own_paths(visit, tmp_path):
    x = [Value(n, f"x{n}") for n in (1, 2, 3, 4)]
    windows = []
    for start in range(3):
        with group(f"window {start + 1}"):
            windows.append((x[start] * x[start + 1]).tanh())
    walk = explain(total(windows).named("L"), expand=[])
    page = visit(walk.save(tmp_path / "walk.html"), "#step=99")
    # The wire into a window, the one out of it, and the one to L.
    for name, paths, wires in (("x1", "1 path", 3), ("x3", "2 paths", 5)):
        page.locator(f"[data-name={name}][data-state=finished]").click()
        assert f"{paths} from {name} to L" in page.inner_text("#card")
        assert page.locator(".on-path").count() == wires
    page.keyboard.press("Escape")
    assert page.locator(".on-path, .chosen").count() == 0
    page.locator("[data-name=x2][data-state=value]").focus()
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert "from x3" in page.inner_text("#card")


def test_titles_and_hints_have_true_scripts_and_keep_a_label_as_text(visit, tmp_path):
    y = (Value(0.5, "w¹₂₁") * Value(3, "<i>x")).tanh().named("a²₁")
    page = visit(explain(y).save(tmp_path / "walk.html"), "#step=99&practice=0")
    assert page.locator("#title .scripts > *").all_text_contents() == ["2", "1"]
    page.click("#reveal")
    page.keyboard.press("End")
    hints = []
    while page.is_visible("#answer"):
        page.fill("#answer", "77")
        page.keyboard.press("Enter")
        assert page.locator("#hint .scripts").count() and not page.locator("#hint i").count()
        hints.append(page.inner_text("#hint"))
        page.click("#reveal")
        page.keyboard.press("End")
    assert "<i>x" in hints[-1] and not set("¹²₁₂") & set("".join(hints))


def test_a_letter_keeps_its_scripts_on_its_line(visit, tmp_path):
    page = visit(explain(GRAPHS["net"], expand=True).save(tmp_path / "walk.html"), "#step=99")
    page.locator("[data-name^=w]").first.press("Enter")
    gaps = page.evaluate("""() => Array.from({ length: 150 }, (_, extra) => {
        document.getElementById("card").style.cssText = `display:block;width:${150 + extra}px`;
        return [...document.querySelectorAll("#card p .scripts")].map((stack) => {
            const letter = new Range();
            letter.selectNode(stack.previousSibling);
            return stack.getBoundingClientRect().left - [...letter.getClientRects()].at(-1).right;
        });
    }).flat()""")
    assert gaps and max(map(abs, gaps)) < 1


def test_a_group_s_backward_pass_starts_with_its_results_lit(visit, tmp_path):
    page = visit(explain(GRAPHS["rnn"], expand=[]).save(tmp_path / "walk.html"), "#step=8")
    page.click("#into")
    assert "This much has reached step 3" in page.inner_text("#caption")
    assert page.get_attribute(".lit", "data-name") == "h₃"


def test_symbols_take_a_line_if_that_saves_a_row_of_matrices(visit, tmp_path):
    walk = explain_network(MLP(3, [4, 4], seed=1), [0.37] * 3, [1] * 4)
    page = visit(walk.save(tmp_path / "net.html"), "#step=4")
    widths = [side.bounding_box()["width"] for side in page.locator(".equation > div").all()]
    # There is room for all but the result.
    page.set_viewport_size({"width": round(sum(widths[:-1]) + 70), "height": 720})
    page.reload()
    boxes = [matrix.bounding_box() for matrix in page.locator(".matrix").all()]
    assert len({round(box["y"] + box["height"] / 2) for box in boxes}) == 1


def test_xor_s_samples_show_their_inputs_and_its_result_lists_weights(visit, tmp_path):
    page = visit(explain(GRAPHS["xor"]).save(tmp_path / "walk.html"), "#step=99")
    inputs = re.findall(r"\(\d, \d\)", page.text_content("#stage"))
    assert inputs == ["(0, 0)", "(0, 1)", "(1, 0)", "(1, 1)"]
    assert "x" not in page.inner_text("#caption")


def test_the_keyboard_stays_in_the_picture_when_it_opens_a_group(visit, tmp_path):
    page = visit(explain(GRAPHS["rnn"], expand=[]).save(tmp_path / "walk.html"))
    page.locator("[data-open]").first.press("Enter")
    assert page.is_visible("#out") and page.locator("#stage :focus").count() == 1


def test_forward_mode_ends_with_the_output_in_sight(visit, tmp_path):
    y = x = Value(0.5, "x")
    for _ in range(30):
        y = y.tanh()
    page = visit(explain(y.named("L"), mode="forward", wrt=x).save(tmp_path / "walk.html"))
    page.keyboard.press("End")
    assert page.is_visible("#overview") and "L" in visible(page, "#stage text")


def test_a_cards_numbers_multiply_out_and_add_up(visit, tmp_path):
    y = x = Value(2, "x")
    for _ in range(12):
        y = y + 1
    y = y / 4
    for _ in range(3):
        y = y + 0.5 * y
    page = visit(explain(y.named("L")).save(tmp_path / "walk.html"))
    page.locator(f"[data-name={x.label}]").press("Enter")
    lines = page.locator("#card .equation").all_text_contents()
    *paths, whole = ([re.findall(r"[\d.]+", side) for side in line.split("=")] for line in lines)
    assert len(paths) == 4
    for factors, (product, *_) in paths:
        assert math.prod(map(float, factors)) == float(product)
    assert sum(map(float, whole[1])) == pytest.approx(1.5**3 / 4, abs=1e-4)


def test_a_step_s_link_is_copied_or_shown_or_not_offered(visit, olah, walk, tmp_path):
    page = visit(walk, "#step=2")
    page.evaluate("navigator.clipboard.writeText = async (text) => window.copied = text; 0")
    page.click("#link")
    assert page.evaluate("copied") == walk.as_uri() + "#step=2"
    page.evaluate("delete Navigator.prototype.clipboard")  # as on plain http
    page.click("#link")
    assert page.input_value("#hint input") == walk.as_uri() + "#step=2"
    (notebook := tmp_path / "notebook.html").write_text(explain(olah[0])._repr_html_(), "utf-16")
    inside = visit(notebook).frames[1]
    inside.click("#link")
    assert (inside.get_attribute("#link", "href"), inside.text_content("#hint")) == (None, "")


@pytest.mark.parametrize("size", [(844, 340), (568, 300)])
def test_a_phone_on_its_side_has_room_for_the_picture(visit, tmp_path, size):
    page = visit(explain(GRAPHS["rnn"]).save(tmp_path / "walk.html"), "#step=9", size)
    assert page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]") == list(size)
    assert page.locator("#stage").bounding_box()["height"] > 0.6 * size[1]


def test_a_swipe_on_an_embedded_player_scrolls_the_lesson(visit, walk):
    (lesson := walk.with_name("lesson.html")).write_text(
        '<body style="height:3000px"><iframe src="walk.html" width="370" height="600"></iframe>'
    )
    page = visit(lesson, size=(390, 664))
    view_box = page.frames[1].get_attribute("#stage svg", "viewBox")
    touch = page.context.new_cdp_session(page)
    touch.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    for kind, y in [("Start", 250), *(("Move", y) for y in range(240, 100, -10)), ("End", None)]:
        points = [{"x": 200, "y": y}] if y else []
        touch.send("Input.dispatchTouchEvent", {"type": "touch" + kind, "touchPoints": points})
    page.wait_for_function("scrollY > 50")
    assert page.frames[1].get_attribute("#stage svg", "viewBox") == view_box
