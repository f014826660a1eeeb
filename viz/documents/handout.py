"""`Handout`: blocks to print or to hand out."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from autograd_core import naming
from nn.files import FilePath

from ..canvas.typesetting import paginate
from ..formats.latex import latex
from ..formats.markdown import markdown
from ..formats.plain import plain
from ..formats.web import framed, html, page
from ..text.blocks import Block, Heading
from .saving import Content, save_as


class Handout:
    """`write(pictures)` gives the blocks. Plain text has no pictures, and so needs no layout."""

    def __init__(self, title: str, write: Callable[[bool], list[Block]]) -> None:
        self.title, self._write = title, write

    def blocks(self, pictures: bool = True) -> list[Block]:
        return [Heading(self.title, 1), *self._write(pictures)]

    def __repr__(self) -> str:
        return naming.printable(self._text())

    def _text(self) -> str:
        return plain(self.blocks(pictures=False))

    def save(self, path: FilePath) -> Path:
        """Write it as .pdf, .md, .tex, .html or .txt."""
        return save_as(path, self.writers(Path(path).name))

    def writers(self, name: str) -> dict[str, Callable[[], Content]]:
        return {
            ".pdf": self._pdf,
            ".md": lambda: markdown(self.blocks(), name),
            ".tex": lambda: latex(self.blocks()),
            ".html": self._page,
            ".txt": lambda: self._text() + "\n",
        }

    def _pdf(self) -> bytes:
        from ..formats.pdf import pdf

        return pdf(paginate(self.blocks()))

    def _page(self) -> str:
        return page(self.title, f"<article>\n{html(self.blocks())}\n</article>")

    def _repr_html_(self) -> str:
        return framed(self._page(), 640, self.title, self._text())
