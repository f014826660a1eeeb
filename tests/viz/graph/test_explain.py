import re

import pytest
from PIL import Image
from pypdf import PdfReader

from autograd_core import Value, parse, steps, total
from viz import TooLargeError, explain
from viz.formats.slides import Slides

from ..reading import placed, questions


def chain(length):
    y = Value(0.5, "x")
    for _ in range(length // 2):
        y = (y * 1.1).tanh()
    return y


def test_the_text_gives_each_step_in_symbols_and_numbers(olah):
    text = str(explain(olah[0]))
    in_order = [
        "c = a + b = 2 + 1 = 3",
        "∂e/∂e = 1",
        "∂e/∂a = ∂e/∂c × ∂c/∂a = 2 × 1 = 2",
        "∂e/∂b = ∂e/∂c × ∂c/∂b + ∂e/∂d × ∂d/∂b = 2 × 1 + 3 × 1 = 2 + 3 = 5",
    ]
    assert re.search(".*".join(map(re.escape, in_order)), text, re.DOTALL)
    told = [frame.flows[0].step for frame in explain(olah[0]).steps() if len(frame.flows) == 1]
    assert told == steps(olah[0])


def test_forward_mode_gives_baydins_trace():
    x = Value(2)
    y = parse("y = ln(x1) + x1*x2 - sin(x2)", {"x1": x, "x2": 5})
    text = str(explain(y, mode="forward", wrt=x))
    assert "= 0.5 + 5 = 5.5" in text and text.endswith("∂y/∂x1 = 5.5")
    with pytest.raises(ValueError, match="wrt"):
        explain(y, mode="forward")


@pytest.mark.parametrize("depth", [None, 0, 1])
def test_odd_graphs_are_explained(depth, tmp_path):
    x = Value(0, "x")
    for y, ending in [(x, "∂x/∂x = 1"), (x.sqrt(), "undefined"), ((x * x).exp() + x, "∂y/∂x = 1")]:
        walk = explain(y, depth=depth, focus=x)
        assert str(walk).endswith(ending)
        assert "<svg" in walk.save(tmp_path / "w.html").read_text(encoding="utf-8")


def test_slides_frames_and_gif_show_the_same_steps(olah, tmp_path):
    walk = explain(olah[0])
    pages = PdfReader(walk.save(tmp_path / "w.pdf")).pages
    frames = walk.save_frames(tmp_path / "frames")
    assert len(pages) == len(frames) == Image.open(walk.save(tmp_path / "w.gif")).n_frames == 12
    assert pages[0].mediabox.width / pages[0].mediabox.height == 16 / 9
    assert Image.open(frames[0]).size == (1920, 1080)
    assert ["∂e/∂b = 2 + 3 = 5" in page.extract_text() for page in pages] == [False] * 9 + [
        True
    ] * 3
    assert r"\frac{\partial e}{\partial b}" in walk.save(tmp_path / "w.md").read_text("utf-8")


def test_fewer_frames_do_not_leave_old_ones_behind(olah, tmp_path):
    (tmp_path / "notes.png").write_text("mine")
    explain(olah[0]).save_frames(tmp_path)
    frames = explain(Value(1)).save_frames(tmp_path)
    assert sorted(tmp_path.iterdir()) == [tmp_path / "notes.png", *frames]


def test_a_picture_that_fits_keeps_its_place_from_slide_to_slide():
    shown = [set(placed(slide)) for slide in Slides(explain(chain(8)))]
    gates = {entry for entry in shown[0] if entry[0] in ("tanh", "×1.1")}
    assert len(gates) == 8 and all(gates <= slide for slide in shown)


def test_the_page_grows_linearly_and_slides_have_a_limit(tmp_path):
    small, large = (explain(chain(n)).save(tmp_path / "w.html").stat().st_size for n in (100, 1000))
    assert large < 11 * small
    with pytest.raises(TooLargeError, match=r"\.html"):
        explain(chain(600)).save(tmp_path / "w.pdf")
    assert not (tmp_path / "w.pdf").exists()


def test_practice_hints_at_a_wide_fork_count_every_path():
    x = Value(1, "x")
    *_, question = questions(explain(total(x * k for k in range(1, 11))))
    slips = {number for number, *_ in question["slips"]}
    # A slip drops one of the ten paths, or keeps just one.
    assert question["sure"] == [55]
    assert slips <= {*range(45, 55), *range(1, 11)} and slips & {*range(1, 11)}
