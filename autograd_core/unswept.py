"""`unswept`: for work that makes many small objects, and keeps them all until it is done."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def unswept() -> Iterator[None]:
    """The garbage collector would find nothing to free, and take a fifth of the time to look."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
