"""`Report`: what a lesson prints and the files that it writes."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from io import BytesIO
from pathlib import Path
from textwrap import fill
from typing import Any

from matplotlib.figure import Figure

from nn.files import write_whole
from viz import gif, html, plain, styled, text_table


class Report:
    def __init__(self, name: str, folder: str | Path = "out") -> None:
        self.name, self.folder = name, Path(folder)
        self.html: list[str] = []
        self.as_expected = True

    def say(self, text: str) -> None:
        print(f"\n{fill(text, 88)}")
        self.html.append(f"<p>{escape(text)}</p>")

    def notice(self, holds: bool, text: str) -> None:
        """Say `text` as a fact only if this run bears it out."""
        self.as_expected &= bool(holds)
        self.say(
            text
            if holds
            else (
                f"This run FAILED to show the usual result, so try another --seed. Expected: {text}"
            )
        )

    def table(self, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        cells = [[f"{c:.4g}" if isinstance(c, float) else str(c) for c in row] for row in rows]
        table = text_table(header, cells)
        print(f"\n{plain([table])}")
        self.html.append(html([table]))

    def save(self, thing: Any, file: str, caption: str) -> None:
        """Write a picture, a walkthrough, a replay, a Matplotlib figure or a GIF's frames."""
        path = self.folder / f"{self.name}-{file}"
        if isinstance(thing, Figure):
            thing.savefig(content := BytesIO(), format="png", dpi=170)
            write_whole(path, content.getvalue())
        elif isinstance(thing, list):
            images, pauses = zip(*thing, strict=True)
            write_whole(path, gif(images, pauses))
        else:
            thing.save(path)
        print(f"  wrote {path}: {caption}")
        link, text = escape(path.name), escape(caption)
        if path.suffix in (".png", ".svg", ".gif"):
            self.html.append(
                f'<figure><a href="{link}"><img src="{link}" '
                f'alt="{text}"></a><figcaption>{text}</figcaption></figure>'
            )
        else:
            self.html.append(f'<p>▶ <a href="{link}">{text}</a></p>')


def panels(
    columns: int = 1, rows: int = 1, size: tuple[float, float] = (4.2, 3.6), **shared: Any
) -> tuple[Figure, list[Any]]:
    """A figure and its axes, row by row. `size` is that of one panel, in inches."""
    figure = Figure((size[0] * columns, size[1] * rows), layout="constrained")
    return figure, list(map(styled, figure.subplots(rows, columns, squeeze=False, **shared).flat))
