"""A `Handout` has blocks to print or to hand out."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path

from autograd_core import naming
from autograd_core.files import FilePath

from ..canvas.scene import Scene
from ..canvas.typesetting import paginate
from ..formats.latex import latex
from ..formats.markdown import markdown
from ..formats.plain import plain
from ..formats.web import framed, html, page
from ..text.blocks import Block, Heading
from .saving import Writers, save_as


class Handout:
    """`write(pictures)` gives the blocks. Plain text has no pictures, and so needs no layout."""

    def __init__(self, title: str, write: Callable[[bool], list[Block]], reader: str = "") -> None:
        """`reader` is whom it is for, and is on every page."""
        self.title, self.reader, self._write = title, reader, write

    def blocks(self, pictures: bool = True) -> list[Block]:
        reader = [Heading(self.reader)] if self.reader else []
        return [Heading(self.title, 1), *reader, *self._write(pictures)]

    def pages(self, paper: str = "a4") -> list[Scene]:
        return paginate(self.blocks(), " · ".join(filter(None, (self.title, self.reader))), paper)

    def __repr__(self) -> str:
        return naming.printable(self._text())

    def _text(self) -> str:
        return plain(self.blocks(pictures=False))

    def save(self, path: FilePath, paper: str = "a4") -> Path:
        """Write it as .pdf, .md, .tex, .html or .txt. A PDF's `paper` can also be "letter"."""
        return save_as(path, self.writers(Path(path).name, paper))

    def writers(self, name: str, paper: str = "a4") -> Writers:
        return {
            ".pdf": lambda: one_pdf([self], paper),
            ".md": lambda: markdown(self.blocks(), name),
            ".tex": lambda: latex(self.blocks()),
            ".html": self._page,
            ".txt": lambda: self._text() + "\n",
        }

    def _page(self) -> str:
        return page(self.title, f"<article>\n{html(self.blocks())}\n</article>")

    def _repr_html_(self) -> str:
        return framed(self._page(), 640, self.title, self._text())


def one_pdf(handouts: Iterable[Handout], paper: str = "a4") -> bytes:
    """Join the handouts. Each starts a new page."""
    from ..formats.pdf import pdf

    return pdf(page for handout in handouts for page in handout.pages(paper))
