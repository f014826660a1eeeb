"""Themes, and the formats that go into a teacher's own slides and notes."""

import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

from autograd_core import Value
from nn import MLP
from viz import draw, draw_network, explain, palette
from viz.canvas.scene import Scene, Text
from viz.formats.svg import svg

from ..lecture_graphs import GRAPHS


def luminance(code):
    """As WCAG 2 defines it."""
    parts = np.array(list(bytes.fromhex(code[1:]))) / 255
    linear = np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
    return linear @ (0.2126, 0.7152, 0.0722)


@pytest.mark.parametrize("theme", palette.THEMES)
def test_text_has_contrast_on_every_fill(theme):
    def shade(colour):
        return luminance(palette.THEMES[theme].get(colour, colour)) + 0.05

    for ink in (palette.INK, palette.MUTED, palette.VALUE, palette.GRADIENT, palette.LOCAL):
        for fill in (*palette.FILLS.values(), palette.PANEL, palette.FOCUS_FILL):
            assert max(shade(ink), shade(fill)) / min(shade(ink), shade(fill)) > 4.5, (ink, fill)


def test_print_is_grey_and_tells_things_apart_by_weight_and_dashes(tmp_path):
    picture = draw(GRAPHS["cs231n"], theme="print")
    pixels = np.array(Image.open(picture.save(tmp_path / "y.png")).convert("RGB"), dtype=int)
    assert np.ptp(pixels, axis=2).max() == 0
    bold = re.findall(r'font-weight="bold">([^<]*)', picture._repr_svg_())
    assert "0.1966" in bold and "0.7311" not in bold  # a gradient, and a value
    model = MLP(2, [1])
    model.layers[0].set_weights([[1, -1]], biases=0)
    assert draw_network(model, theme="print")._repr_svg_().count("dasharray") == 2  # with the key


def test_dark_reaches_the_page_and_the_slides(olah, visit, tmp_path):
    walk = explain(olah[0], theme="dark")
    visit(walk.save(tmp_path / "w.html")).screenshot(path=tmp_path / "page.png")
    for path in (tmp_path / "page.png", walk.save_frames(tmp_path / "frames")[5]):
        assert np.array(Image.open(path).convert("L")).mean() < 60
    with pytest.raises(ValueError, match="dark"):
        draw(olah[0], theme="night")


def test_svg_frames(olah, tmp_path):
    frames = explain(olah[0]).save_frames(tmp_path, "svg")
    words = ["".join(ElementTree.parse(frame).getroot().itertext()) for frame in frames]
    assert ["∂e/∂b = 2 + 3 = 5" in text for text in words] == [False] * 9 + [True] * 3


@pytest.mark.parametrize("name", ["cs231n", "xor"])
def test_tikz_goes_into_a_document_of_ones_own(pdflatex, tmp_path, name):
    draw(GRAPHS[name]).save(tmp_path / "figure.tex")
    head = r"\documentclass{article}\usepackage{amsmath,tikz}"
    (tmp_path / "notes.tex").write_text(head + r"\begin{document}\input{figure}\end{document}")
    subprocess.run(
        [pdflatex, "-halt-on-error", "notes"], cwd=tmp_path, check=True, capture_output=True
    )
    [page] = PdfReader(tmp_path / "notes.pdf").pages
    text = page.extract_text()
    assert ("0.1966" if name == "cs231n" else "sample 4") in text and "U+" not in text


def test_tikz_has_accents_and_dashes_in_place_of_code_points(tmp_path):
    picture = draw(Value(1, "x̂") * Value(2, "rows 2–9")).save(tmp_path / "p.tex").read_text("utf-8")
    assert r"\hat{x}" in picture and "2--9" in picture and r"\glyph{" not in picture


@pytest.mark.parametrize("words", [" a", "a  b", "a "])
def test_a_browser_keeps_the_spaces_in_an_svg(words, visit, tmp_path):
    scene = Scene(100, 40)
    scene.add(Text(50, 20, words))
    (path := tmp_path / "spaces.svg").write_text(svg(scene))
    assert visit(path).evaluate("document.querySelector('text').getNumberOfChars()") == len(words)
