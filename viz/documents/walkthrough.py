"""A `Walkthrough` has frames of explanation over one picture, in each form a teacher needs."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from autograd_core import gc_paused, naming
from autograd_core.files import FilePath, write_whole

from ..canvas.scene import Scene
from ..canvas.story import Story
from ..formats.plain import plain
from ..text.blocks import Block, Figure, Heading, sections

_MAX_GIF_FRAMES = 400


class Walkthrough(Story):
    """Print it, show it in a notebook, or save it."""

    def __repr__(self) -> str:
        return naming.printable(self._text())

    @gc_paused()
    def _text(self) -> str:
        title = [Heading(self.title, 1)] if self.has_own_title else []
        return plain([*title, *sections(self.steps())])

    @gc_paused()
    def save(self, path: FilePath) -> Path:
        """Write one file: .html (a player), .pdf or .pptx (slides), .gif, .md, .tex or .txt."""
        # The writers load only now, so that printing a walkthrough stays instant.
        from ..formats.latex import latex
        from ..formats.markdown import markdown
        from .deck import Deck
        from .saving import Writers, save_as

        def handout() -> list[Block]:
            return [Heading(self.title, 1), Figure(self.picture()), *sections(self.steps())]

        formats: Writers = {
            ".html": self._player,
            **Deck([self]).writers(),
            ".gif": self._gif,
            ".md": lambda: markdown(handout(), Path(path).name),
            ".tex": lambda: latex(handout()),
            ".txt": lambda: self._text() + "\n",
        }
        return save_as(path, formats)

    def slides(self) -> Iterator[tuple[Scene, str]]:
        from ..formats.slides import Slides

        slides = Slides(self)
        return zip(slides, (plain(frame.caption()) for frame in slides.frames), strict=True)

    def save_frames(self, folder: FilePath, format: str = "png") -> list[Path]:
        """Write the slides as step-001.png, step-002.png, …, at 1920 × 1080, or as "svg"."""
        from ..formats.raster import png
        from ..formats.slides import MAX_SLIDES, Slides
        from ..formats.svg import svg

        if format not in ("png", "svg"):
            raise ValueError(f'format must be "png" or "svg", not {format!r}')
        slides = Slides(self)
        paths = [Path(folder, f"step-{n:03}.{format}") for n in range(1, MAX_SLIDES + 1)]
        for slide, path in zip(slides, paths, strict=False):
            write_whole(path, png(slide, 1.5) if format == "png" else svg(slide).encode())
        for path in paths[len(slides.frames) :]:  # these would pass for more steps of this one
            path.unlink(missing_ok=True)
        return paths[: len(slides.frames)]

    def _gif(self) -> bytes:
        from ..formats.raster import gif, image
        from ..formats.slides import Slides

        slides = Slides(self, _MAX_GIF_FRAMES)
        pauses = [1400 if frame.cue else 2600 for frame in slides.frames]
        return gif(map(image, slides), [*pauses[:-1], 4000])

    @gc_paused()
    def _player(self) -> str:
        from ..formats.player import walkthrough_page

        return walkthrough_page(self)

    def _repr_html_(self) -> str:
        from ..formats.web import framed

        return framed(self._player(), 640, self.title, self._text())
