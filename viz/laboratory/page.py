"""The lab's page. It is the same everywhere, but for how it reaches `answer`."""

from __future__ import annotations

from typing import Any

from ..formats.player import player_page
from ..formats.web import asset, data_script, page
from ..training.page import SCRIPTS

_PARTS = ("asking", "state", "formula", "network", "lab")


def lab_page(way: str, **settings: Any) -> str:
    """`way` is "server", "worker" or "widget". See `Setup` in asking.js for the settings."""
    empty_player = player_page("Walkthrough", {"views": [], "cards": [], "pause": 0})
    data = {"way": way, "player": empty_player, **settings}
    body = asset("laboratory/assets/lab.html").replace(
        "<!-- training -->", asset("training/assets/training.html")
    )
    body = body.replace("<!-- tools -->", asset("laboratory/assets/tools.html"))
    body += data_script(data, [*SCRIPTS, *(f"laboratory/assets/{name}.js" for name in _PARTS)])
    return page("gradwalk lab", body, "training/assets/training.css", "laboratory/assets/lab.css")
