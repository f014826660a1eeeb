"""What all the Matplotlib plots share: their look, their legend, and text that stays text."""

from __future__ import annotations

from collections.abc import Sequence
from colorsys import hsv_to_rgb
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import to_hex

from .. import palette

_LONGEST = 60  # characters in a name


def styled(ax: Axes | None = None) -> Axes:
    """Give `ax` or a new Axes the look of the other pictures. No global setting is changed."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(palette.LINE)
    ax.tick_params(color=palette.LINE, labelcolor=palette.MUTED)
    return ax


def nth_colour(index: int, first: Sequence[str] = palette.SERIES) -> str:
    if index < len(first):
        return first[index]
    return to_hex(hsv_to_rgb(index * 0.618 % 1, 0.7, 0.75))


def legend_below(ax: Axes, **options: Any) -> None:
    """Put the legend under the x axis, where it hides no data, in as many columns as fit."""
    labels = ax.get_legend_handles_labels()[1]
    inches = ax.bbox.width / ax.figure.dpi
    fitting = int(1.1 * inches / (0.5 + 0.075 * max(map(len, labels))))
    ax.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=3.4 + 1.2 * ax.get_xlabel().count("\n"),  # in heights of the font
        ncols=max(1, min(len(labels), fitting)),
        columnspacing=1.2,
        handletextpad=0.4,
        frameon=False,
        **options,
    )


def literal(label: object) -> str:
    """Matplotlib reads $ as maths, and hides a label that starts with _."""
    text = "".join(" " if letter < " " and letter != "\n" else letter for letter in str(label))
    text = text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"
    text = text.replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text
