"""A Diagram as DOT text, for people who want to restyle it in Graphviz."""

from __future__ import annotations

from html import escape

from .diagram import Diagram, Span


def dot(diagram: Diagram) -> str:
    font = 'fontname="DejaVu Sans"'
    lines = [
        "digraph {",
        f"  rankdir={diagram.direction}",
        f'  node [shape=box style="rounded,filled" {font}]',
        f"  edge [{font} fontsize=12]",
    ]
    for index, (rows, looks) in enumerate(diagram.boxes):
        cells = (" ".join(_markup(span) for cell in row for span in cell) for row in rows)
        table = "".join(f"<tr><td>{cell}</td></tr>" for cell in cells)
        fill = next(look.fill for look in reversed(looks) if look.fill)
        lines.append(
            f'  n{index} [label=<<table border="0" cellspacing="0">{table}</table>> '
            f'fillcolor="{fill}" color="{looks[-1].stroke}" penwidth={looks[-1].thickness:.3g}]'
        )
    for source, target, label, looks in diagram.wires:
        text = f"label=<{_markup(label[0])}> " if label else ""
        stroke = f'color="{looks[-1].stroke}" penwidth={looks[-1].thickness:.3g}'
        lines.append(f"  n{source} -> n{target} [{text}{stroke}]")
    return "\n".join([*lines, "}\n"])


def _markup(span: Span) -> str:
    # Graphviz reads \N and its kin even in a table, and its parser cannot take a bare ].
    lead, rest = (
        escape(part).replace("\\", "\\\\").replace("]", "&#93;")
        for part in (span.text[: span.bold], span.text[span.bold :])
    )
    return f'<font color="{span.colour}">{f"<b>{lead}</b>" if lead else ""}{rest}</font>'
