"""`Story`: frames of explanation over one picture. The player and the slides are made from it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..text.blocks import Frame

if TYPE_CHECKING:
    from .scene import Point, Scene


@dataclass(repr=False, eq=False)
class Story:
    title: str
    frames: Sequence[Frame]
    film: Callable[[Point], Scene]  # the picture with all its frames, to suit a page of this size
    boxes: int = 0
    extras: Callable[[], dict[str, Any]] = dict  # for the player
