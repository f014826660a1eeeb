"""`explain`: a computation, one chain-rule step at a time."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from autograd_core import Value

from ..documents.walkthrough import Walkthrough
from .foreign import ForeignGraph, is_foreign
from .narration import narrate
from .record import Record

if TYPE_CHECKING:
    from ..canvas.scene import Point, Scene


def explain(
    output: Any,
    names: Mapping[str, Any] | None = None,
    mode: str = "reverse",
    wrt: Value | None = None,
    expand: bool = True,
    focus: Value | None = None,
    depth: int | None = None,
    digits: int = 4,
) -> Walkthrough:
    """The forward pass to `output`, then the backward pass. Nothing in the graph is changed.

    With `mode="forward"`, the second pass carries ∂/∂`wrt` forwards instead. The other
    arguments are those of `draw`.
    """
    if mode not in ("reverse", "forward"):
        raise ValueError(f'mode must be "reverse" or "forward", not {mode!r}')
    if (mode == "forward") != (wrt is not None):
        raise ValueError('forward mode follows one input: give both mode="forward" and wrt=x')
    if is_foreign(output):
        foreign = ForeignGraph(output)
        for node in foreign.unknown[:1]:
            raise ValueError(f"gradwalk does not know the op {node.op!r}, so it cannot explain it")
        for node in foreign.stale[:1]:
            raise ValueError(
                f"the value of a {node.op} does not follow from its inputs: a .data has changed "
                "since, so compute the expression again, or else that op is wrong"
            )
        output, names = foreign.output, foreign.names(names)
        wrt, focus = foreign.ours(wrt), foreign.ours(focus)
    record = Record(output, names, expand, focus, depth, wrt, digits)
    frames = narrate(record)

    def film(page: Point) -> Scene:
        from .animation import graph_film

        return graph_film(record, frames, page)

    def extras() -> dict[str, Any]:
        from .path_cards import path_cards
        from .practice import questions

        return {"cards": path_cards(record), "questions": questions(record, frames)}

    title = f"Backprop through {record.names[record.output].text}"
    if record.wrt is not None:
        title = f"Forward mode from {record.names[record.wrt].text}"
    return Walkthrough(title, frames, film, len(record.nodes), extras)
