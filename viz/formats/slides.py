"""A Story as 16:9 slides: a PDF, a GIF or numbered pictures."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from nn.files import write_whole

from .. import palette
from ..canvas.scene import Inset, Rect, Scene, Text
from ..canvas.story import Story
from ..canvas.typesetting import typeset
from ..limits import TooLargeError

WIDTH, HEIGHT = 1280, 720
MAX_BOXES, MAX_SLIDES = 80, 400
_MARGIN, _TOP, _SIDE = 32, 52, 440


def slides(walk: Story) -> Iterator[Scene]:
    """One slide for each frame. The picture has the same place and size on all of them."""
    if walk.boxes > MAX_BOXES or len(walk.frames) > MAX_SLIDES:
        raise TooLargeError(
            f"too much for slides: {walk.boxes} nodes in {len(walk.frames)} steps, where the "
            f"limits are {MAX_BOXES} and {MAX_SLIDES}. Save it as .html, show a part with depth=2, "
            "or go layer by layer with explain_network(...)"
        )
    film, place, panel, captions = _arranged(walk)
    for index, (frame, caption) in enumerate(zip(walk.frames, captions, strict=True)):
        slide, count = Scene(WIDTH, HEIGHT), len(walk.frames)
        slide.add(
            Rect(0, 0, WIDTH, 5, 0, palette.FAINT),
            Rect(0, 0, WIDTH * (index + 1) / count, 5, 0, palette.BLUE),
            Text(_MARGIN, 30, frame.phase, 21, palette.INK, 0, len(frame.phase)),
            Text(WIDTH - _MARGIN, 30, f"Step {index + 1} of {count}", 16, palette.MUTED, 1),
            Inset(film.still(index), *place[1:]),
            panel,
            caption.fitted(panel.x + 20, panel.y + 4, panel.width - 40, panel.height - 12),
        )
        yield slide


def _arranged(walk: Story) -> tuple[Scene, Inset, Rect, list[Scene]]:
    """The picture, its place, and the panel with its captions: below it, or beside a tall net."""
    inner = WIDTH - 2 * _MARGIN
    captions = [typeset(frame.caption(), inner, 21, centred=True) for frame in walk.frames]
    height = min(max(caption.height for caption in captions), 130 if walk.boxes else 240) + 16
    stage = inner, HEIGHT - height - _TOP - 4
    film = walk.film(stage)
    above = film.fitted(_MARGIN, _TOP, *stage, most=1.7)
    beside = film.fitted(8, _TOP, WIDTH - _SIDE - 16, HEIGHT - _TOP - 8)
    if beside.scale < 1.1 * above.scale:
        return film, above, Rect(0, HEIGHT - height, WIDTH, height, 0, palette.PANEL), captions
    captions = [typeset(frame.caption(), _SIDE - 40, 17) for frame in walk.frames]
    return film, beside, Rect(WIDTH - _SIDE, _TOP, _SIDE, HEIGHT - _TOP, 0, palette.PANEL), captions


def as_pdf(walk: Story) -> bytes:
    from .pdf import pdf

    return pdf(slides(walk))


def as_gif(walk: Story) -> bytes:
    from .raster import gif, images

    pauses = [2600 if frame.flows or not walk.boxes else 1400 for frame in walk.frames]
    return gif(images(slides(walk), 1), [*pauses[:-1], 4000])


def save_frames(walk: Story, folder: Path) -> list[Path]:
    from .raster import pngs

    paths = [folder / f"step-{number:03}.png" for number in range(1, MAX_SLIDES + 1)]
    for content, path in zip(pngs(slides(walk), 1.5), paths, strict=False):
        write_whole(path, content)
    for path in paths[len(walk.frames) :]:  # these would pass for more steps of this walkthrough
        path.unlink(missing_ok=True)
    return paths[: len(walk.frames)]
