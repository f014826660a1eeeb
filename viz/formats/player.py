"""The HTML player, for walkthroughs and training replays. Its script only shows and hides."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from ..canvas.scene import Scene
from ..canvas.story import Story
from ..text.blocks import Block
from .svg import svg
from .web import asset, html, page


def walkthrough_page(walk: Story) -> str:
    count = len(walk.frames)
    labels = [f"{frame.phase} · step {i} of {count}" for i, frame in enumerate(walk.frames, 1)]
    captions = [frame.caption() for frame in walk.frames]
    pause = 1800 if walk.boxes else 3200
    return player_page(walk.title, walk.film((900, 620)), labels, pause, captions, **walk.extras())


def player_page(
    title: str,
    film: Scene,
    labels: Sequence[str],
    pause: int,
    captions: Sequence[Sequence[Block]] = (),
    cards: Sequence[Sequence[Block]] = (),
    questions: Mapping[int, Any] | None = None,
) -> str:
    """`labels` and `captions` go with the frames, `cards` with the nodes. `pause` is in ms."""

    def sections(name: str, contents: Sequence[Sequence[Block]]) -> str:
        return "\n".join(f'<section class="{name}" hidden>{html(c)}</section>' for c in contents)

    data = {"labels": labels, "pause": pause, "questions": questions or {}}
    body = asset("player.html").format(
        title=escape(title),
        picture=svg(film, ' role="group" aria-label="The picture"'),
        captions=sections("caption", captions),
        cards=sections("card", cards),
        last=len(labels),
        no_aside="" if captions else " hidden",
        no_practice="" if questions else " hidden",
        no_cards="" if cards else " hidden",
        data=json.dumps(data, ensure_ascii=False, allow_nan=False).replace("<", "\\u003c"),
        script="\n".join(map(asset, ("viewport.js", "practice.js", "player.js"))),
    )
    return page(title, body, "player.css")
