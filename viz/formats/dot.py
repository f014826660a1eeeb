"""This file writes a Diagram as a Graphviz graph, to restyle or to have `dot` place."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape
from textwrap import wrap

import graphviz

from .. import palette
from ..canvas.diagram import Diagram
from ..canvas.wiring import Look, Span
from ..text.tree import BOLD, SENTENCE, Math, as_math, bold

_FONT = "DejaVu Sans"


def digraph(diagram: Diagram, caption: str, theme: Mapping[str, str]) -> graphviz.Digraph:
    def colour(role: str) -> str:
        return theme.get(role, role)

    def pen(look: Look) -> dict[str, str]:
        return {"color": colour(look.stroke), "penwidth": f"{look.thickness:.3g}"}

    def markup(span: Span) -> str:
        text = _with_bold(bold(span.line) if span.bold else as_math(span.line))
        return f'<font color="{colour(span.colour)}">{text}</font>'

    page = {"bgcolor": colour(palette.PAPER), "fontcolor": colour(palette.INK), "pad": "0.2"}
    graph = graphviz.Digraph(
        graph_attr={"rankdir": diagram.direction, "fontname": _FONT, **page},
        node_attr={"shape": "box", "style": "rounded,filled", "fontname": _FONT},
        edge_attr={"fontname": _FONT, "fontsize": "12"},
    )
    for index, (rows, looks, *_) in enumerate(diagram.boxes):
        cells = (" ".join(markup(span) for cell in row for span in cell) for row in rows)
        table = "".join(f"<tr><td>{cell}</td></tr>" for cell in cells)
        fill = next(look.fill for look in reversed(looks) if look.fill)
        label = f'<<table border="0" cellspacing="0">{table}</table>>'
        dashes = {"style": "rounded,filled,dashed"} if looks[0].dashed else {}
        graph.node(f"n{index}", label, fillcolor=colour(fill), **pen(looks[-1]), **dashes)
    for source, target, spans, looks, *_ in diagram.wires:
        text = f"<{markup(spans[0])}>" if spans else None
        graph.edge(
            f"n{source}",
            f"n{target}",
            text,
            **pen(looks[-1]),
            style="dashed" if looks[-1].dashed else None,
        )
    if lines := [line for paragraph in caption.splitlines() for line in wrap(paragraph, 90)]:
        graph.attr(label=f"<<br/>{'<br/>'.join(map(_literal, lines))}>")
    return graph


def rendered(graph: graphviz.Digraph, kind: str) -> bytes:
    """Return the "svg", "png" or "pdf" that `dot` makes of it."""
    if kind == "png":
        graph = graph.copy()
        graph.attr(dpi="192")
    try:
        return bytes(graph.pipe(format=kind, quiet=True))
    except graphviz.ExecutableNotFound:
        raise FileNotFoundError(
            'layout="dot" needs the dot program of Graphviz, which is not on PATH. Install it '
            "with apt install graphviz, brew install graphviz or winget install Graphviz.Graphviz. "
            "The default layout needs nothing."
        ) from None


def _with_bold(math: Math) -> str:
    if math.form == SENTENCE:
        return "".join(map(_with_bold, math.parts))
    return f"<b>{_literal(math.text)}</b>" if math.form == BOLD else _literal(math.text)


def _literal(text: str) -> str:
    # Graphviz reads \N and its kin even in a table, and its parser cannot take a bare ].
    return escape(text).replace("\\", "\\\\").replace("]", "&#93;")
