"""`slides` joins pictures, walkthroughs and derivations into one deck."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol

from autograd_core import kind_of
from autograd_core.files import FilePath

from ..canvas.scene import Scene
from ..formats.slides import MAX_SLIDES
from ..limits import TooLargeError
from .saving import Writers, save_as


class Part(Protocol):
    def slides(self) -> Iterable[tuple[Scene, str]]:
        """Give each slide, with the speaker's notes for it."""


class Deck:
    """A Deck is what `slides` returns. `save` writes it to a file."""

    def __init__(self, parts: Iterable[Part]) -> None:
        self._parts = list(parts)

    def slides(self) -> Iterator[tuple[Scene, str]]:
        every = (slide for part in self._parts for slide in part.slides())
        for count, slide in enumerate(every, 1):
            if count > MAX_SLIDES:
                raise TooLargeError(f"a deck holds {MAX_SLIDES} slides: save it in several parts")
            yield slide

    def save(self, path: FilePath) -> Path:
        """Write one file: .pdf or .pptx."""
        return save_as(path, self.writers())

    def writers(self) -> Writers:
        return {".pdf": self._pdf, ".pptx": self._powerpoint}

    def _pdf(self) -> bytes:
        from ..formats.pdf import pdf

        return pdf(scene for scene, _ in self.slides())

    def _powerpoint(self) -> bytes:
        from ..formats.powerpoint import powerpoint

        return powerpoint(self.slides())

    def __repr__(self) -> str:
        return f"<Deck of {len(self._parts)} parts: save it with .save('lecture.pdf')>"


def slides(*parts: Part) -> Deck:
    """Join what `draw`, `explain`, `derive` and their like return, as one deck of slides."""
    if not parts:
        raise ValueError("a deck needs something to show, as in slides(draw(y), explain(y))")
    for part in parts:
        if not callable(getattr(part, "slides", None)):
            raise TypeError(
                f"a {kind_of(part)} makes no slides: give draw(y), explain(y) or derive(y)"
            )
    return Deck(parts)
