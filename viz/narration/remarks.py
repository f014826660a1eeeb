"""The teacher's own words and choices, which `draw` and `explain` share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypedDict

from autograd_core import Array, Value, require_values, values_of

from ..graph.arrays import nodes_of
from ..text.blocks import Block, Frame, Paragraph
from ..text.notation import clean

_LONGEST_TITLE, _LONGEST_REMARK = 60, 400


class Choices(TypedDict, total=False):
    """These are the options that `draw` and `explain` both take by name.

    title      words above the picture, the slides or the handout
    caption    a sentence under the picture, or on the first step
    highlight  nodes or arrays to outline, which also stay in sight in a large graph
    notation   "partial" (∂L/∂w), "d" (dw), "bar" (w̄) or "grad" (w.grad)
    decimals   so many places after the point for every number, in place of `digits`
    """

    title: str
    caption: str
    highlight: Any
    notation: str
    decimals: int | None


def nodes_in(chosen: Any, ours: Callable[[Any], Any]) -> list[Value]:
    """List the nodes of a Value, an Array or a list of those. `ours` takes another engine's."""
    is_several = isinstance(chosen, Iterable) and not isinstance(chosen, Array | str)
    nodes = values_of(*map(ours, chosen if is_several else [] if chosen is None else [chosen]))
    require_values(*nodes)
    return nodes


def _checked(text: object, what: str, longest: int) -> str:
    if len(words := " ".join(str(text).split())) > longest:
        raise ValueError(f"{what} has {len(words)} characters, and a slide has room for {longest}")
    return clean(words, longest)


class Remarks:
    """Remarks are a title, a caption and notes at nodes. They all stay plain text."""

    def __init__(self, choices: Choices | None = None, forward: bool = True) -> None:
        choices = choices or {}
        if unknown := sorted(choices.keys() - Choices.__annotations__):
            raise TypeError(f"there is no option {unknown[0]!r}: help() lists them")
        self.title = _checked(choices.get("title") or "", "the title", _LONGEST_TITLE)
        words = _checked(choices.get("caption") or "", "the caption", _LONGEST_REMARK)
        self.caption: list[Block] = [Paragraph(words)] if words else []
        self.forward = forward  # whether a walkthrough tells the forward pass
        self.notes: list[tuple[set[Value], Paragraph]] = []

    def add_notes(self, notes: Mapping[Any, str], shown: Callable[[Any], list[Value]]) -> None:
        for thing, words in notes.items():
            note = Paragraph(_checked(words, "a note", _LONGEST_REMARK))
            self.notes.append((set(shown(thing)), note))

    def added_to(self, frames: Sequence[Frame], is_whole: bool = True) -> list[Frame]:
        """Put the remarks into the steps of a whole graph, or of the inside of a group."""
        kept = [frame for frame in frames if self.forward or frame.phase != frames[0].phase]
        for nodes, note in self.notes:
            if (at := _step_of(nodes, kept, is_whole)) is not None:
                kept[at] = kept[at]._replace(blocks=[*kept[at].blocks, note])
        if is_whole and self.caption:
            kept[0] = kept[0]._replace(blocks=[*kept[0].blocks, *self.caption])
        return kept


def _step_of(nodes: set[Value], frames: Sequence[Frame], or_last: bool) -> int | None:
    """Find the first step back through their op, or else the last step that reaches them."""
    for at, frame in enumerate(frames):
        made = nodes_of(getattr(frame.node, "result", None)) or [f.step.node for f in frame.flows]
        if frame.flows and not nodes.isdisjoint(made):
            return at
    reaching = (at for at, f in enumerate(frames) if any(o.step.input in nodes for o in f.flows))
    return max(reaching, default=len(frames) - 1 if or_last else None)
