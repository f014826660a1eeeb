"""The HTML player, for walkthroughs. Its script only shows and hides."""

from __future__ import annotations

from html import escape
from typing import Any

from .. import palette
from ..canvas.scene import Point, Scene
from ..canvas.story import Show, Story
from ..canvas.window import overview, spots
from .svg import svg
from .web import asset, data_script, html, page

_ROOM = 1264, 604  # at 1280 × 720, between the header and the buttons


def walkthrough_page(story: Story) -> str:
    return player_page(story.title, player_data(story), story.theme)


def player_data(story: Story, room: Point = _ROOM) -> dict[str, Any]:
    theme = palette.theme_named(story.theme)
    shows, views = [story.show(room)], []
    places = {shows[0]: 0}

    def place_of(show: Show) -> int:
        shows.extend([show] * (show not in places))
        return places.setdefault(show, len(places))

    for show in shows:  # it grows as it goes
        frames, count = show.frames, len(show.frames)
        inside = {key: place_of(other) for key, other in show.inside().items()}
        views.append(
            _view(show.film.recoloured(theme), count, theme)
            | show.extras()
            | {
                "title": show.title,
                "labels": [f"{f.phase} · step {i} of {count}" for i, f in enumerate(frames, 1)],
                "captions": [html(frame.caption()) for frame in frames],
                "when": [frame.when for frame in frames],
                "over": {
                    i: key
                    for i, f in enumerate(frames)
                    if (key := getattr(f.node, "key", None)) in inside
                },
                "inside": inside,
                "closed": {key: place_of(other) for key, other in show.closed().items()},
            }
        )
    cards = list(map(html, story.cards()))
    return {"title": story.title, "views": views, "cards": cards, "pause": 1800 if cards else 3200}


def _view(film: Scene, frames: int, theme: dict[str, str]) -> dict[str, Any]:
    small, scales = overview(film, (320, 36))
    return {
        "picture": svg(film, ' role="group" aria-label="The picture"'),
        "overview": svg(small.recoloured(theme)),
        "shrink": scales,
        "spots": [[list(map(round, place)) for place in places] for places in spots(film, frames)],
    }


def player_page(title: str, data: dict[str, Any], theme: str = "light") -> str:
    scripts = ("viewport.js", "answers.js", "practice.js", "paths.js", "player.js")
    body = asset("player.html").format(title=escape(title)) + data_script(data, scripts)
    return page(title, body, "player.css", theme=theme)
