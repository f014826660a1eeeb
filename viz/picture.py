"""`Picture`: what `draw` and `draw_network` return."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from nn.files import FilePath

from .blocks import Block
from .diagram import Box, Diagram, Wire
from .dot import dot
from .saving import save_as
from .scene import Inset, Scene, legend, stacked
from .svg import fitting_svg, svg
from .typesetting import typeset


class Picture:
    """It shows itself in a notebook, and `save` writes it to a file."""

    def __init__(self, diagram: Diagram, paint: Callable[[], Scene]) -> None:
        self._diagram, self._paint = diagram, paint

    @cached_property
    def scene(self) -> Scene:
        return self._paint()

    @property
    def source(self) -> str:
        """The same graph as DOT text."""
        return dot(self._diagram)

    def save(self, path: FilePath) -> Path:
        """Write one file: .svg, .png, .pdf or .dot."""
        return save_as(
            path,
            {".svg": self._svg, ".png": self._png, ".pdf": self._pdf, ".dot": lambda: self.source},
        )

    def _svg(self) -> str:
        return svg(self.scene)

    def _png(self) -> bytes:
        from .raster import png

        return png(self.scene)

    def _pdf(self) -> bytes:
        from .pdf import pdf

        return pdf([self.scene])

    def _repr_html_(self) -> str:
        return fitting_svg(self.scene)

    def _repr_svg_(self) -> str:
        return fitting_svg(self.scene)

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

    return Picture(Diagram(boxes, wires), paint)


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
