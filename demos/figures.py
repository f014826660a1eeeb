"""The lessons' figures, and how each kind of file is shown so that a phone can read it."""

from __future__ import annotations

from html import escape
from typing import Any

from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from viz import styled

PANEL = (3.9, 3.3)  # inches. Across a phone, its 10 pt text is then over 12 px
_DPI = 200


def panels(
    columns: int = 1, rows: int = 1, size: tuple[float, float] = PANEL, **shared: Any
) -> tuple[Figure, list[Any]]:
    """A figure and its axes, row by row. `size` is that of one panel, in inches."""
    figure = Figure((size[0] * columns, size[1] * rows), dpi=_DPI, layout="constrained")
    axes = list(map(styled, figure.subplots(rows, columns, squeeze=False, **shared).flat))
    for ax in axes:
        ax.tick_params(labelleft=True)  # on a phone, it has no neighbour whose scale it can share
    return figure, axes


def in_columns(figure: Figure, file: str, caption: str) -> str:
    """A window on each column of a saved figure, so that a narrow screen can stack them."""
    rows, columns = figure.axes[0].get_subplotspec().get_geometry()[:2]  # type: ignore[union-attr]
    width, height = figure.bbox.size
    windows = []
    for column in range(columns):
        box = Bbox.union([ax.get_tightbbox() or ax.bbox for ax in figure.axes[column::columns]])
        windows.append(
            f'<svg viewBox="{box.x0 - 4:.0f} 0 {box.width + 8:.0f} {height - box.y0 + 8:.0f}" '
            f'style="--inches:{(box.width + 8) / figure.dpi:.2f}">'
            f'<image href="{file}" width="{width:.0f}" height="{height:.0f}"/></svg>'
        )
    kind = "panels" if rows == 1 else "panels scrolls"  # tall columns are easier to swipe through
    hint = "" if rows == 1 else _scroll_hint(84 * width / figure.dpi)
    label = escape(caption)
    return f'<div class="{kind}" role="img" aria-label="{label}">{"".join(windows)}</div>{hint}'


def at_own_size(file: str, caption: str, width: float, height: float) -> str:
    """A picture that scrolls sideways, since shrinking it would shrink its text."""
    image = f'<img src="{file}" alt="{escape(caption)}" width="{width:.0f}" height="{height:.0f}">'
    return f'<div class="scrolls" tabindex="0">{image}</div>{_scroll_hint(width)}'


def animation(file: str, caption: str) -> str:
    return f'<img class="animation" src="{file}" alt="{escape(caption)}">'


def framed(file: str, caption: str) -> str:
    return (
        f'<iframe src="{file}" title="{escape(caption)}" loading="lazy"></iframe>'
        f'<a class="aside" href="{file}">Open it on its own</a>'
    )


def download(file: str) -> str:
    return f'<a href="{file}">{file}</a>'


def _scroll_hint(width: float) -> str:
    return f'<span class="aside hint" style="--own:{width:.0f}px">Scroll sideways for more →</span>'
