"""The lessons' Matplotlib figures, in panels that a phone can read."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from nn import MLP
from viz import palette, styled

PANEL = (3.9, 3.3)  # inches. Across a phone, its 10 pt text is then over 12 px
_DPI = 200


def panels(
    columns: int = 1, rows: int = 1, size: tuple[float, float] = PANEL, **shared: Any
) -> tuple[Figure, list[Any]]:
    """Make a figure and its axes, row by row. `size` is that of one panel, in inches."""
    figure = Figure((size[0] * columns, size[1] * rows), dpi=_DPI)
    figure.set_layout_engine("constrained", wspace=0)  # so that a slider can step evenly
    axes = list(map(styled, figure.subplots(rows, columns, squeeze=False, **shared).flat))
    for ax in axes:
        ax.tick_params(labelleft=True)  # on a phone, it has no neighbour whose scale it can share
        ax.set_prop_cycle(color=palette.SERIES)
    return figure, axes


def narrow_net(
    model: MLP, texts: Sequence[Sequence[str]], focus: tuple[int, int] | None = None
) -> Figure:
    """Draw a net for a phone. `texts` has a list for the inputs and one for each layer."""
    figure, [ax] = panels(size=(PANEL[0], 0.6 * max(5, *map(len, texts))))
    heights = [(len(column) - 1) / 2 - np.arange(len(column)) for column in texts]
    box = {"boxstyle": "round,pad=0.5", "facecolor": palette.PAPER, "edgecolor": palette.LINE}
    for x, layer in enumerate(model.layers):
        weights = np.array(layer.get_weights())
        for (j, i), weight in np.ndenumerate(weights):
            ends, marked = (heights[x][i], heights[x + 1][j]), focus == (x - 1, i)
            colour = palette.POSITIVE if weight > 0 else palette.NEGATIVE
            colour = palette.FAINT if focus and not marked else colour
            width = 0.5 + 2.5 * abs(weight) / np.abs(weights).max()
            ax.plot((x, x + 1), ends, "-" if weight > 0 else "--", color=colour, linewidth=width)
            if marked:
                label = f"{weight:.3g}".replace("-", "−")
                ax.text(x + 0.5, np.mean(ends) + 0.1, label, ha="center", va="bottom")
    for x, column in enumerate(texts):
        for j, text in enumerate(column):
            fill = {"facecolor": palette.FOCUS_FILL} if focus == (x - 1, j) else {}
            ax.text(x, heights[x][j], text, ha="center", va="center", bbox=box | fill)
    top = max(column[0] for column in heights) + 0.4
    ax.set(xlim=(-0.25, len(texts) - 0.65), ylim=(-top, top))
    ax.set_axis_off()
    return figure
