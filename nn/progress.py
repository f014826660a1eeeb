"""The progress bar: on a terminal or in a notebook, and never in a pipe."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(epochs: int, wanted: bool) -> Iterator[Callable[[list[float]], None]]:
    """Yields a function to call with the losses so far."""
    if not wanted or not ("ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())):
        yield lambda losses: None
        return
    from tqdm import tqdm

    with tqdm(total=epochs, desc="training", unit=" epochs") as bar:

        def show(losses: list[float]) -> None:
            bar.set_postfix_str(f"loss {losses[-1]:.4g}", refresh=False)
            bar.update(len(losses) - bar.n)

        yield show
