"""`Handout`: blocks to print or to hand out."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from nn.files import FilePath

from .blocks import Block, Heading
from .latex import latex
from .markdown import markdown
from .plain import plain
from .saving import save_as
from .typesetting import paginate
from .web import framed, html, page


class Handout:
    """`write(pictures)` gives the blocks. Plain text has no pictures, and so needs no layout."""

    def __init__(self, title: str, write: Callable[[bool], list[Block]]) -> None:
        self.title, self._write = title, write

    def blocks(self, pictures: bool = True) -> list[Block]:
        return [Heading(self.title, 1), *self._write(pictures)]

    def __repr__(self) -> str:
        return plain(self.blocks(pictures=False))

    def save(self, path: FilePath) -> Path:
        """Write one file: .pdf, .md, .tex, .html or .txt."""
        formats: dict[str, Callable[[], str | bytes]] = {
            ".pdf": self._pdf,
            ".md": lambda: markdown(self.blocks()),
            ".tex": lambda: latex(self.blocks()),
            ".html": self._page,
            ".txt": lambda: f"{self}\n",
        }
        return save_as(path, formats)

    def _pdf(self) -> bytes:
        from .pdf import pdf

        return pdf(paginate(self.blocks()))

    def _page(self) -> str:
        return page(self.title, f"<article>\n{html(self.blocks())}\n</article>")

    def _repr_html_(self) -> str:
        return framed(self._page(), 640, self.title)
