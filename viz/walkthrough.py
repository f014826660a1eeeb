"""`Walkthrough`: frames of explanation over one picture, in every form that a teacher needs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .blocks import Block, Figure, Heading
from .narration import Frame, sections
from .plain import plain

if TYPE_CHECKING:
    from nn.files import FilePath

    from .scene import Point, Scene


class Walkthrough:
    """Print it, show it in a notebook, or save it.

    `film(page)` gives the picture, with all its frames, arranged to suit a page of that size.
    """

    def __init__(
        self,
        title: str,
        frames: Sequence[Frame],
        film: Callable[[Point], Scene],
        boxes: int = 0,
        extras: Callable[[], dict[str, Any]] = dict,
    ) -> None:
        self.title, self.frames, self.film = title, frames, film
        self.boxes, self.extras = boxes, extras

    def __repr__(self) -> str:
        return plain(sections(self.frames))

    def save(self, path: FilePath) -> Path:
        """Write one file: .html (a player), .pdf (slides), .gif, .md, .tex or .txt."""
        # The writers load only now, so that printing a walkthrough stays instant.
        from . import slides
        from .latex import latex
        from .markdown import markdown
        from .saving import save_as

        def handout() -> list[Block]:
            picture = Figure(self.film((1150, 900)).still(len(self.frames) - 1))
            return [Heading(self.title, 1), picture, *sections(self.frames)]

        formats: dict[str, Callable[[], str | bytes]] = {
            ".html": self._player,
            ".pdf": lambda: slides.as_pdf(self),
            ".gif": lambda: slides.as_gif(self),
            ".md": lambda: markdown(handout()),
            ".tex": lambda: latex(handout()),
            ".txt": lambda: f"{self}\n",
        }
        return save_as(path, formats)

    def save_frames(self, folder: FilePath) -> list[Path]:
        """Write the slides as step-001.png, step-002.png, …, at 1920 × 1080."""
        from .slides import save_frames

        return save_frames(self, Path(folder))

    def _player(self) -> str:
        from .player import walkthrough_page

        return walkthrough_page(self)

    def _repr_html_(self) -> str:
        from .web import framed

        return framed(self._player(), 560, self.title)
