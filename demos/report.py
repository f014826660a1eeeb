"""`Report`: what a lesson's script hands to its prose. It also prints, and writes the files."""

from __future__ import annotations

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from textwrap import fill
from typing import Any

from matplotlib.figure import Figure

from nn.files import write_whole
from viz import gif, html, plain, text_table

from . import figures
from .prose import LESSON_FOLDER, Prose, written

FAILURE = "This run FAILED to show the usual result, so try another --seed. Expected: "


class Report:
    def __init__(self, name: str, folder: str | Path = "out", prose: Path | None = None) -> None:
        self.name, self.folder = name, Path(folder)
        self.prose = Prose(prose or LESSON_FOLDER / f"{name.replace('-', '_')}.md")
        self.claims: dict[str, bool] = {}
        self.exhibits: dict[str, str] = {}  # the HTML of each table and file

    @property
    def as_expected(self) -> bool:
        return all(self.claims.values())

    def note(self, **numbers: Any) -> None:
        """Give the prose the numbers for its {fields}."""
        self.prose.numbers |= numbers

    def notice(self, name: str, holds: bool, **numbers: Any) -> None:
        """Say the paragraph marked `> [name]`, and as a fact only if this run bears it out."""
        self.note(**numbers)
        self.claims[name] = bool(holds)
        text = self.prose.claim(name).replace("**", "").replace("`", "")
        print(f"\n{fill(text if holds else FAILURE + text, 88)}")

    def table(self, name: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        table = text_table(header, [[written(cell) for cell in row] for row in rows])
        print(f"\n{plain([table])}")
        self.exhibits[name] = f'<div class="scrolls">{html([table])}</div>'

    def save(self, thing: Any, name: str) -> Path:
        """Write a picture, a page, slides, a Matplotlib figure, a GIF's frames or some text."""
        path, caption = self.folder / f"{self.name}-{name}", self.prose.caption(name)
        shown = figures.download(path.name)
        if isinstance(thing, Figure):
            thing.savefig(content := BytesIO(), format="png", dpi="figure")
            write_whole(path, content.getvalue())
            shown = figures.in_columns(thing, path.name, caption)
        elif isinstance(thing, list):
            images, pauses = zip(*thing, strict=True)
            write_whole(path, gif(images, pauses))
            shown = figures.animation(path.name, caption)
        elif isinstance(thing, str):
            write_whole(path, thing.encode())
        else:
            thing.save(path)
            if path.suffix == ".html":
                shown = figures.framed(path.name, caption)
            elif path.suffix in (".png", ".svg"):
                scene = thing.scene
                shown = figures.at_own_size(path.name, caption, scene.width, scene.height)
        self.exhibits[name] = shown
        print(f"  wrote {path}: {caption}")
        return path
