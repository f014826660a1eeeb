"""`Picture`: what `draw` and `draw_network` return."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from nn.files import FilePath

from ..canvas.diagram import Box, Diagram, Wire
from ..canvas.scene import Inset, Scene, legend, stacked
from ..canvas.typesetting import typeset
from ..formats.plain import plain
from ..formats.svg import svg
from ..text.blocks import Block
from .saving import save_as

if TYPE_CHECKING:
    from graphviz import Digraph

LAYOUTS = ("gradwalk", "dot")


class Picture:
    """It shows itself in a notebook, and `save` writes it to a file."""

    def __init__(
        self,
        diagram: Diagram,
        paint: Callable[[], Scene],
        caption: Sequence[Block] = (),
        layout: str = "gradwalk",
    ) -> None:
        if layout not in LAYOUTS:
            raise ValueError(f'layout must be "gradwalk" or "dot", not {layout!r}')
        self._diagram, self._paint, self._caption, self._layout = diagram, paint, caption, layout

    @cached_property
    def scene(self) -> Scene:
        return self._paint()

    @cached_property
    def graphviz(self) -> Digraph:
        """The same graph, to restyle and `render`. With layout="dot", `save` shows your changes."""
        from ..formats.dot import digraph

        return digraph(self._diagram, plain(self._caption))

    @property
    def source(self) -> str:
        """The same graph as DOT text."""
        return str(self.graphviz.source)

    def save(self, path: FilePath) -> Path:
        """Write one file: .svg, .png, .pdf or .dot."""
        writers = {f".{kind}": partial(self._rendered, kind) for kind in ("svg", "png", "pdf")}
        return save_as(path, {**writers, ".dot": lambda: self.source})

    def _rendered(self, kind: str) -> bytes:
        # Each writer loads only when it is needed, since the libraries are slow to import.
        if self._layout == "dot":
            from ..formats.dot import rendered

            return rendered(self.graphviz, kind)
        if kind == "png":
            from ..formats.raster import png

            return png(self.scene)
        if kind == "pdf":
            from ..formats.pdf import pdf

            return pdf([self.scene])
        return svg(self.scene).encode()

    def _repr_html_(self) -> str:
        """An image, and not inline SVG, which a notebook that is not trusted would take apart."""
        data = b64encode(self._rendered("svg")).decode()
        words = escape(plain(self._caption) or f"A graph of {len(self._diagram.boxes)} nodes")
        return f'<img src="data:image/svg+xml;base64,{data}" alt="{words}" style="max-width:100%">'

    def _repr_svg_(self) -> str:
        return self._rendered("svg").decode()

    def _repr_pdf_(self) -> bytes:
        """For an export to LaTeX, which would otherwise need Inkscape."""
        return self._rendered("pdf")

    def __repr__(self) -> str:
        return f"<Picture of {len(self._diagram.boxes)} nodes: save it with .save('name.svg')>"


def side_by_side(*pictures: Picture) -> Picture:
    """The pictures in one row, as one."""
    boxes: list[Box] = []
    wires: list[Wire] = []
    for diagram in (picture._diagram for picture in pictures):
        shift = len(boxes)
        wires += [
            w._replace(source=w.source + shift, target=w.target + shift) for w in diagram.wires
        ]
        boxes += diagram.boxes

    def paint() -> Scene:
        row = Scene(0, max(picture.scene.height for picture in pictures))
        for scene in (picture.scene for picture in pictures):
            row.add(Inset(scene, row.width, (row.height - scene.height) / 2))
            row.width += scene.width
        return row

    caption = [block for picture in pictures for block in picture._caption]
    layout = "dot" if any(picture._layout == "dot" for picture in pictures) else "gradwalk"
    return Picture(Diagram(boxes, wires), paint, caption, layout)


def captioned(
    graph: Scene,
    key: Sequence[tuple[str, str, str]],
    caption: Sequence[Block] = (),
    margin: float = 20,
) -> Scene:
    """A graph with its legend and any caption beneath."""
    parts = [graph, legend(key)] if key else [graph]
    if caption:
        parts.append(typeset(caption, min(1400, max(graph.width, 760)), 17, centred=True))
    return stacked(parts, gap=16, margin=margin)
