"""How each kind of file is shown on a page, so that a phone can read it."""

from __future__ import annotations

from html import escape

from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

_LEAST_SCALE = 11 / 18  # a graph's text is 18 px, and stays legible down to 11


def in_columns(figure: Figure, file: str, caption: str) -> str:
    """Put a window on each column of a saved figure, so that a narrow screen can stack them."""
    windows, columns = [], _columns(figure)
    for column in range(columns):
        box = Bbox.union([ax.get_tightbbox() or ax.bbox for ax in figure.axes[column::columns]])
        windows.append(_window(figure, file, box.x0 - 4, box.width + 8, box.y0 - 8))
    return f'<div class="panels" role="img" aria-label="{escape(caption)}">{"".join(windows)}</div>'


def on_a_slider(figure: Figure, file: str, caption: str) -> str:
    """Give one window, which a slider moves from column to column."""
    width, label = figure.bbox.width / _columns(figure), escape(caption)
    return (
        f'<div class="panels slider">{_window(figure, file, 0, width, 0)}'
        f'<input type="range" max="{_columns(figure) - 1}" value="0" autocomplete="off" '
        f'aria-label="{label}" oninput="previousSibling.viewBox.baseVal.x = value * {width}"></div>'
    )


def picture(file: str, caption: str, width: float, height: float) -> str:
    """It shrinks to fit while its text is legible, and after that it scrolls sideways."""
    image = f'<img src="{file}" alt="{escape(caption)}" width="{width:.0f}" height="{height:.0f}">'
    return (
        f'<div style="--least:{width * _LEAST_SCALE:.0f}px"><div class="scrolls">{image}</div>'
        '<span class="aside hint">Scroll sideways for more →</span></div>'
    )


def by_screen(wide: str, narrow: str) -> str:
    return f'<div class="wide">{wide}</div><div class="narrow">{narrow}</div>'


def animation(file: str, caption: str) -> str:
    return f'<img class="animation" src="{file}" alt="{escape(caption)}">'


def framed(file: str, caption: str) -> str:
    return (
        f'<iframe src="{file}" title="{escape(caption)}" loading="lazy"></iframe>'
        f'<a class="aside" href="{file}">Open it on its own</a>'
    )


def download(file: str) -> str:
    return f'<a href="{file}">{file}</a>'


def _columns(figure: Figure) -> int:
    return figure.axes[0].get_subplotspec().get_geometry()[1]  # type: ignore[union-attr]


def _window(figure: Figure, file: str, left: float, width: float, bottom: float) -> str:
    across, down = figure.bbox.size
    return (
        f'<svg viewBox="{left:.0f} 0 {width:.0f} {down - bottom:.0f}" '
        f'style="--inches:{width / figure.dpi:.2f}">'
        f'<image href="{file}" width="{across:.0f}" height="{down:.0f}"/></svg>'
    )
