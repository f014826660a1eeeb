"""`Show`: frames of explanation over one picture. The player and the slides are made from it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..text.blocks import Frame

if TYPE_CHECKING:
    from .scene import Point, Scene


@dataclass(eq=False)
class Show:
    frames: Sequence[Frame]
    film: Scene  # the picture, with all its frames
    title: str = ""  # of the group that it looks into
    extras: Callable[[], dict[str, Any]] = dict  # for the player
    # By group, what a click on it leads to. With `inside` that is the group alone.
    inside: Callable[[], dict[str, Show]] = field(default=dict)
    closed: Callable[[], dict[str, Show]] = field(default=dict)


@dataclass(repr=False, eq=False)
class Story:
    title: str
    steps: Callable[[], Sequence[Frame]]  # all of them, as a text tells them
    show: Callable[[Point], Show]  # as much as is legible in this much room, with its arithmetic
    picture: Callable[[], Scene]  # for a handout
    theme: str = "light"
    cards: Callable[[], list[Any]] = list  # for each node, what the player says on a click
