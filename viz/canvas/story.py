"""`Show`: frames of explanation over one picture. The player and the slides are made from it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..text.blocks import Frame

if TYPE_CHECKING:
    from .scene import Point, Scene

Others = Mapping[str, Callable[[], "Show"]]
_NONE: Others = {}


# These are no dataclasses, whose import would be a tenth of the time that `gradwalk explain` takes.
class Show:
    def __init__(
        self,
        frames: Sequence[Frame],
        film: Scene,  # the picture, with all its frames
        title: str = "",  # of the group that it looks into
        extras: Callable[[], dict[str, Any]] = dict,  # for the player
        inside: Others = _NONE,  # by closed group, that group alone
        closed: Others = _NONE,  # by open group, this with it closed
    ) -> None:
        self.frames, self.film, self.title = frames, film, title
        self.extras, self.inside, self.closed = extras, inside, closed


class Story:
    def __init__(
        self,
        title: str,
        steps: Callable[[], Sequence[Frame]],  # all of them, as a text tells them
        show: Callable[[Point], Show],  # as much as is legible in this much room
        picture: Callable[[], Scene],  # for a handout
        theme: str = "light",
        cards: Callable[[], list[Any]] = list,  # for each node, what the player says on a click
    ) -> None:
        self.title, self.steps, self.show = title, steps, show
        self.picture, self.theme, self.cards = picture, theme, cards
