"""What other programs make of our files: Graphviz, GitHub's Markdown and Jupyter."""

import base64
import re
import subprocess
from urllib.parse import unquote

import graphviz
import pytest
from IPython.core.formatters import DisplayFormatter
from PIL import Image
from pypdf import PdfReader

from demos.cli import main
from nn import MLP
from viz import draw, draw_network, explain, explain_network, worksheet


def test_dot_places_and_renders_a_picture_that_can_be_restyled(olah, dot, tmp_path):
    picture = draw(olah[0], layout="dot", focus=olah[2])
    assert isinstance(picture.graphviz, graphviz.Digraph)
    picture.graphviz.attr(bgcolor="#123456")
    assert Image.open(picture.save(tmp_path / "g.png")).getpixel((1, 1))[:3] == (0x12, 0x34, 0x56)
    assert "used in 2 places" in PdfReader(picture.save(tmp_path / "g.pdf")).pages[0].extract_text()
    net = draw_network(MLP(2, [2, 1]), layout="dot").save(tmp_path / "n.svg").read_text("utf-8")
    assert "graphviz" in net and net.count('class="edge"') == 6


def test_without_dot_only_that_layout_fails(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    assert main(["draw", "2x", "x=1", "-o", "g.dot"]) == main(["draw", "2x", "x=1"]) == 0
    assert main(["draw", "2x", "x=1", "--layout", "dot", "-o", "h.svg"]) == 1
    message = capsys.readouterr().err
    assert all(f"{program} install" in message for program in ("apt", "brew", "winget"))
    assert not (tmp_path / "h.svg").exists()


@pytest.mark.parametrize("make", [explain, lambda y: worksheet(y).key, None])
def test_a_handout_reads_on_github(make, cmark_gfm, tmp_path):
    model = MLP(2, [2, 1], seed=0)
    handout = make(model([1, 2])) if make else explain_network(model, [1, 2], 1)
    path = handout.save(tmp_path / "week (1).md")
    html = subprocess.check_output([cmark_gfm, "-e", "table", path], encoding="utf-8")
    assert html.count('class="language-math"') > 10 and "<em>" not in html
    [picture] = re.findall(r'<img src="([^"]+)"', html)
    assert (tmp_path / unquote(picture)).read_text("utf-8").startswith("<svg")


def test_a_notebook_gets_forms_that_need_no_trust_and_no_inkscape(olah):
    bundle, _ = DisplayFormatter().format(draw(olah[0]))
    [data] = re.fullmatch(
        r'<img src="data:image/svg\+xml;base64,([^"]+)"[^<>]*>', bundle["text/html"]
    ).groups()
    assert "∂e/∂b" in base64.b64decode(data).decode() and "application/pdf" in bundle
    assert re.search(
        r'"><pre>Forward pass.*</pre></iframe>', explain(olah[0])._repr_html_(), re.DOTALL
    )
