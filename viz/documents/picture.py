"""A `Picture` is what `draw` and `draw_network` return."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from autograd_core import gc_paused
from autograd_core.files import FilePath

from .. import palette
from ..canvas.diagram import Diagram
from ..canvas.scene import Drawing, Inset, Point, Scene, Text, legend
from ..canvas.typesetting import caption
from ..formats.plain import plain
from ..formats.svg import svg
from ..text.blocks import Block
from .saving import save_as

if TYPE_CHECKING:
    from graphviz import Digraph

_SLIDE, _MARGIN, _GAP, _TITLE = (1280, 720), 10, 14, 46
LAYOUTS = ("gradwalk", "dot")


class Picture:
    """A Picture shows itself in a notebook, and `save` writes it to a file."""

    def __init__(
        self,
        diagram: Callable[[], Diagram],
        size: int,
        paint: Callable[[], Scene],
        caption: Sequence[Block] = (),
        layout: str = "gradwalk",
        theme: palette.Theme = "light",
        title: str = "",
    ) -> None:
        """`diagram` is what Graphviz gets, and `size` is its number of nodes."""
        if layout not in LAYOUTS:
            raise ValueError(f'layout must be "gradwalk" or "dot", not {layout!r}')
        self._diagram, self._size, self._paint = diagram, size, paint
        self._caption, self._layout, self._theme = caption, layout, theme
        self._title = title
        palette.theme_named(theme)

    @cached_property
    @gc_paused()
    def scene(self) -> Scene:
        return self._titled().recoloured(palette.theme_named(self._theme))

    def _titled(self) -> Scene:
        picture = self._paint()
        if not self._title:
            return picture
        words = Text(0, _TITLE / 2 + 4, self._title, 22, palette.INK, 0.5, True)
        whole = Scene(max(picture.width, words.width + 2 * _MARGIN), picture.height + _TITLE)
        whole.add(words._replace(x=whole.width / 2))
        picture.paint(whole, (whole.width - picture.width) / 2, _TITLE)
        return whole

    def slides(self) -> list[tuple[Scene, str]]:
        from ..formats.slides import still_slide

        slide = still_slide(self._paint(), self._title)
        return [(slide.recoloured(palette.theme_named(self._theme)), plain(self._caption))]

    @cached_property
    def graphviz(self) -> Digraph:
        """This is the graph to restyle and `render`. With layout="dot", `save` shows changes."""
        from ..formats.dot import digraph

        return digraph(self._diagram(), self._words(), palette.theme_named(self._theme))

    def _words(self) -> str:
        return "\n".join(filter(None, [self._title, plain(self._caption)]))

    @property
    def source(self) -> str:
        """This is the same graph as DOT text."""
        return str(self.graphviz.source)

    def save(self, path: FilePath) -> Path:
        """Write one file: .svg, .png, .pdf, .dot, or TikZ as .tex or .tikz."""
        writers = {f".{kind}": partial(self._rendered, kind) for kind in ("svg", "png", "pdf")}
        return save_as(
            path, {**writers, ".dot": lambda: self.source, ".tex": self._tikz, ".tikz": self._tikz}
        )

    def _tikz(self) -> str:
        from ..formats.latex import tikz

        return tikz(self.scene)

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
        """Give an image, since a notebook that is not trusted would take inline SVG apart."""
        data = b64encode(self._rendered("svg")).decode()
        words = escape(self._words() or f"A graph of {self._size} nodes")
        return f'<img src="data:image/svg+xml;base64,{data}" alt="{words}" style="max-width:100%">'

    def _repr_svg_(self) -> str:
        return self._rendered("svg").decode()

    def _repr_pdf_(self) -> bytes:
        """A notebook's export to LaTeX would otherwise need Inkscape."""
        return self._rendered("pdf")

    def __repr__(self) -> str:
        return f"<Picture of {self._size} nodes: save it with .save('name.svg')>"


def side_by_side(*pictures: Picture) -> Picture:
    """Put the pictures in one row, as one."""

    def diagram() -> Diagram:
        whole = Diagram([], [])
        for part in (picture._diagram() for picture in pictures):
            shift = len(whole.boxes)
            whole.wires.extend(
                w._replace(source=w.source + shift, target=w.target + shift) for w in part.wires
            )
            whole.boxes.extend(part.boxes)
        return whole

    def paint() -> Scene:
        scenes = [picture._titled() for picture in pictures]
        row = Scene(0, max(scene.height for scene in scenes))
        for scene in scenes:
            row.add(Inset(scene, row.width, (row.height - scene.height) / 2))
            row.width += scene.width
        return row

    notes = [block for picture in pictures for block in picture._caption]
    layout = "dot" if any(picture._layout == "dot" for picture in pictures) else "gradwalk"
    size = sum(picture._size for picture in pictures)
    return Picture(diagram, size, paint, notes, layout, pictures[0]._theme)


def room_under(notes: Sequence[Block], title: str = "") -> Point:
    """Give the room that a slide leaves for a graph, beside its legend and these notes."""
    used = caption(notes, _SLIDE[0] - 40).height + _GAP if notes else 0
    used += _TITLE if title else 0
    return _SLIDE[0] - 2 * _MARGIN, max(250, _SLIDE[1] - 2 * _MARGIN - 24 - _GAP - used)


def captioned(
    graph: Drawing,
    key: Sequence[tuple[str, str, str]],
    notes: Sequence[Block] = (),
    margin: float = _MARGIN,
) -> Scene:
    """Paint a graph with its legend and any notes beneath."""
    parts: list[Drawing] = [graph, legend(*key)] if key else [graph]
    if notes:
        parts.append(caption(notes, max(graph.width, _SLIDE[0] - 40)))
    if max(part.width for part in parts) < 1000 and sum(part.height for part in parts) < 560:
        margin *= 2  # there is room for it
    whole = Scene(max(part.width for part in parts) + 2 * margin, margin - _GAP)
    for part in parts:
        part.paint(whole, (whole.width - part.width) / 2, whole.height + _GAP)
        whole.height += _GAP + part.height
    whole.height += margin
    return whole
