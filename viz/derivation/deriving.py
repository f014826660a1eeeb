"""`derive` gives the gradients of a computation as formulas, and as code."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from autograd_core import Array, Value, spelling

from .. import palette
from ..algebra.terms import Term, in_order
from ..canvas.scene import Scene
from ..documents.deck import Deck
from ..documents.handout import Handout
from ..documents.saving import Writers
from ..graph.foreign import foreign_graph
from ..graph.record import Record
from ..text.notation import clean
from ..text.style import Style
from .code import CodeWriter
from .forward import Forward
from .lines import Lines
from .sizes import input_shapes
from .slides import slides
from .unknowns import parsed


class Derivation(Handout):
    """Print it, show it in a notebook, or save it: as a handout, as .pptx, or its code as .py."""

    def __init__(self, title: str, lines: Lines) -> None:
        super().__init__(title, lambda pictures: lines.blocks())
        self._lines, self._theme = lines, palette.theme_named(lines.style.theme)

    def code(self) -> str:
        """Return the source of a function `gradients`, which gives a dict by name."""
        return CodeWriter(self._lines).module()

    def slides(self) -> Iterator[tuple[Scene, str]]:
        """Give 1280 × 720 slides, each with its text for the speaker's notes."""
        for slide, notes in slides(self.title, self._lines.sections()):
            yield slide.recoloured(self._theme), notes

    def pages(self, paper: str = "a4") -> list[Scene]:
        return [page.recoloured(self._theme) for page in super().pages(paper)]

    def writers(self, name: str, paper: str = "a4") -> Writers:
        return Deck([self]).writers() | super().writers(name, paper) | {".py": self.code}


def derive(
    output: Any,
    values: Mapping[str, Any] | None = None,
    *,
    names: Mapping[str, Any] | None = None,
    wrt: Any = None,
    notation: str = "partial",
    title: str = "",
    theme: Any = "light",
) -> Derivation:
    """Write the gradients of `output`, which is a Value or a formula, with no numbers in them.

    >>> print(derive("a = σ(w*x + b); L = (a - y)^2", wrt="w"))  # doctest: +ELLIPSIS
    The gradient of L
    ...
        ∂L/∂w = 2(a - y) · a(1 - a) · x

    values    for a formula. Only their shapes matter, and any or all may be left out
    names     as for `draw`, such as `locals()`
    wrt       the inputs whose gradients are wanted, or their names; by default, all
    notation  "partial" (∂L/∂w), "d" (dw), "bar" (w̄) or "grad" (w.grad)
    theme     the colours of its slides and its PDF
    """
    style = Style(notation=notation, theme=theme)
    is_one = isinstance(wrt, str | Array) or not isinstance(wrt, Iterable)
    wanted = [] if wrt is None else [wrt] if is_one else list(wrt)
    lacks_values = False
    if isinstance(output, str):
        output, inputs = parsed(output.strip(), values or {})
        names, lacks_values = {**inputs, **(names or {})}, len(inputs) > len(values or {})
    elif values is not None:
        raise TypeError("values are for a formula. To name a graph's nodes, give names=")
    elif isinstance(output, list | tuple | Array):
        raise TypeError("a gradient is that of one number: pick one, or add them up with .sum()")
    elif foreign := foreign_graph(output):
        foreign.require_understood()
        output, names = foreign.output, foreign.names(names)
        wanted = [own if isinstance(own, str) else foreign.ours(own) for own in wanted]
    # With all its digits, a record is the graph as it was built, and not as it rounds on paper.
    record = Record(output, names, expand=False, digits=17, name_inputs=True)
    forward = Forward(record, names or {})
    shapes = input_shapes(forward.output, forward.inputs).values() if lacks_values else ()
    if any(isinstance(size, int) and size > 1 for shape in shapes for size in shape):
        raise ValueError(
            "indexing, reshaping, joining, convolution and pooling depend on the sizes, so every "
            "name needs a value"
        )
    if not wanted:
        terms = [term for term in forward.inputs if term.default is None]
    else:
        terms = _found(forward, wanted)
    lines = Lines(forward, terms, style)
    heading = f"The gradient{'' if len(terms) == 1 else 's'} of {record.names[record.output].text}"
    return Derivation(clean(title, 200) if title else heading, lines)


def _found(forward: Forward, wanted: list[Any]) -> list[Term]:
    present = in_order([forward.output])
    named = [term for term in present if term.name]
    by_name = {
        spelling(text): t for t in named if t.name for text in (t.name.text, t.typed) if text
    }
    terms: list[Term | None] = []
    for own in wanted:
        if not isinstance(own, str | Value | Array):
            raise TypeError(f"wrt takes Values, Arrays or their names, and not {own!r:.40}")
        found = [by_name.get(spelling(own))] if isinstance(own, str) else forward.find(own)
        if not found or not set(found).issubset(present):
            inputs = ", ".join(term.name.text for term in forward.inputs[:20] if term.name)
            raise ValueError(f"wrt has {own!r:.40}, which the output does not use: it has {inputs}")
        terms += found
    return [term for term in dict.fromkeys(terms) if term is not None]
