"""This file sets a Story as 16:9 slides, for a PDF, a deck, a GIF or numbered pictures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .. import palette
from ..canvas.lights import with_lights
from ..canvas.scene import SIZE, Inset, Item, Point, Rect, Scene, Text, text_width
from ..canvas.story import Show, Story
from ..canvas.typesetting import caption
from ..canvas.window import Cropper, followed, overview, shrinkage, spots
from ..limits import TooLargeError
from ..text.tree import Line

WIDTH, HEIGHT = 1280, 720
MAX_SLIDES = 999
_MARGIN, _TOP, _LARGEST, _TITLE = 8, 56, 1.6, 22


def titled(title: Line) -> Scene:
    """Start a slide that has only its title."""
    slide = Scene(WIDTH, HEIGHT)
    slide.add(Text(28, 30, title, _TITLE, palette.INK, 0, True), role="title")
    return slide


def still_slide(picture: Scene, title: Line) -> Scene:
    slide, top = (titled(title), _TOP - 10) if title else (Scene(WIDTH, HEIGHT), 0)
    slide.add(picture.still(0).fitted(0, top, WIDTH, HEIGHT - top, _LARGEST))
    return slide


class Slides:
    """Each frame has a slide. A picture that is too large is seen through a window that moves."""

    def __init__(self, story: Story, most: int = MAX_SLIDES) -> None:
        self.theme = palette.theme_named(story.theme)
        self.show: Show = story.show((WIDTH - 2 * _MARGIN, HEIGHT - _TOP - _MARGIN))
        self.frames, self._title = self.show.frames, story.title if story.has_own_title else ""
        if len(self.frames) > most:
            raise TooLargeError(
                f"too much for this format: {len(self.frames):,} steps, where the limit is {most}. "
                "Save it as .html, put parts of it in groups, or show a part with depth=2"
            )

    def __iter__(self) -> Iterator[Scene]:
        captions = [caption(frame.caption(), WIDTH - 40) for frame in self.frames]
        height = min(max(text.height for text in captions) + 16, 430)
        panel = Rect(0, HEIGHT - height, WIDTH, height, 0, palette.PANEL)
        pictures = self._pictures((WIDTH - 2 * _MARGIN, panel.y - _TOP - 4))
        for index, (frame, text) in enumerate(zip(self.frames, captions, strict=True)):
            slide, count = titled(self._title or frame.phase), len(self.frames)
            progress = f"Step {index + 1} of {count}"
            progress = f"{frame.phase} · {progress}" if self._title else progress
            slide.add(
                Rect(0, 0, WIDTH, 5, 0, palette.FAINT),
                Rect(0, 0, WIDTH * (index + 1) / count, 5, 0, palette.BLUE),
                Text(WIDTH - 28, 30, progress, SIZE, palette.MUTED, 1),
                *next(pictures),
                panel,
                text.fitted(0, panel.y, WIDTH, height - 4),
            )
            yield slide.recoloured(self.theme)

    def _pictures(self, stage: Point) -> Iterator[Sequence[Item]]:
        picture = with_lights(self.show.picture)
        whole = picture.fitted(_MARGIN, _TOP, *stage, most=_LARGEST)
        if whole.scale >= 1:
            yield from ([whole._replace(scene=picture.still(i))] for i in range(len(self.frames)))
            return
        view = min(stage[0], picture.width), min(stage[1], picture.height)
        left, top = _MARGIN + (stage[0] - view[0]) / 2, _TOP + (stage[1] - view[1]) / 2
        start = max(330, 60 + text_width(self._title, _TITLE, True))
        across, down = shrinkage(picture, (max(60, WIDTH - 330 - start), 42))
        crop, small, corner = Cropper(picture), overview(picture, across, down), (0.0, 0.0)
        at = (start + WIDTH - 330 - small.width) / 2, 9 + (42 - small.height) / 2
        for index, places in enumerate(spots(picture, len(self.frames))):
            x, y = corner = followed(places, corner, view, (picture.width, picture.height))
            seen = Rect(at[0] + x * across, at[1] + y * down, view[0] * across, view[1] * down, 2)
            yield [
                Inset(crop(index, (x, y, x + view[0], y + view[1])), left - x, top - y),
                Inset(small, *at, is_unit=True),
                seen._replace(stroke=palette.ORANGE, thickness=2.5),
            ]
