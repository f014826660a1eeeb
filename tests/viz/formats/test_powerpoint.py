"""A deck can be edited: it has real titles, real text, and a group for each node and line."""

from zipfile import ZipFile

import pytest
from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE_TYPE

from autograd_core import Value
from nn import MLP
from viz import draw, explain, explain_network, slides


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    x = Value(3, "<a>&")
    return explain((x * x).named("y₁")).save(tmp_path_factory.mktemp("deck") / "w.pptx")


def groups(slide):
    """The texts in each group."""
    found = (shape for shape in slide.shapes if shape.shape_type == MSO_SHAPE_TYPE.GROUP)
    return [[shape.text_frame.text for shape in group.shapes] for group in found]


def test_each_step_is_a_slide_with_a_title_and_notes(path):
    slides = Presentation(path).slides
    titles = [slide.shapes.title.text for slide in slides]
    assert titles == ["Forward pass"] * 2 + ["Backward pass"] * 4 + ["Result"]
    assert "∂y₁/∂(<a>&) = 6" in slides[-1].notes_slide.notes_text_frame.text
    for slide in slides:
        ids = slide.element.xpath("//p:cNvPr/@id")
        assert len(set(ids)) == len(ids)


def test_a_node_is_one_group_and_so_is_a_line_of_maths(path):
    slide = Presentation(path).slides[-2]
    assert any({"<a>&", "3"} <= set(texts) and "9" not in texts for texts in groups(slide))
    assert any({"∂y1", "∂(<a>&)", "=", "6"} <= set(texts) for texts in groups(slide))
    assert "1" in slide.element.xpath("//a:r[a:rPr/@baseline < 0]/a:t/text()")


def test_a_neuron_is_one_group(tmp_path):
    walk = explain_network(MLP(2, [2, 1], seed=0), [1, 0], 1)
    slide = Presentation(walk.save(tmp_path / "n.pptx")).slides[-2]
    letters = ["".join(text[:1] for text in texts) for texts in groups(slide)]
    assert letters.count("zaδ") == 3


def test_the_file_is_wide_throughout_and_lists_its_notes_master(path):
    deck, file = Presentation(path), ZipFile(path)
    assert deck.slide_width / deck.slide_height == 16 / 9
    assert not [name for name in file.namelist() if b"4:3" in file.read(name)]
    assert deck.element.sldSz.get("type") == "screen16x9"
    title = deck.slide_master.placeholders[0]
    assert title.left + title.width / 2 == pytest.approx(deck.slide_width / 2, abs=2)
    [link] = deck.element.xpath("p:notesMasterIdLst/p:notesMasterId/@r:id")
    assert deck.part.related_part(link) is deck.notes_master.part


def test_a_bar_is_a_line_over_the_whole_name(tmp_path):
    deck = slides(draw(Value(1, "bias") * 2, notation="bar")).save(tmp_path / "bar.pptx")
    found = (s for s in Presentation(deck).slides[0].shapes if s.shape_type == MSO_SHAPE_TYPE.GROUP)
    node = next(g.shapes for g in found if any("bias = 2" in s.text_frame.text for s in g.shapes))
    [text] = [shape for shape in node if shape.text_frame.text == "bias = 2"]
    [bar] = [shape for shape in node if shape.name == "Line"]
    assert bar.left == text.left and 0.4 < bar.width / text.width < 0.55
    assert bar.top < text.top + text.height / 4
