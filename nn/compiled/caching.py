"""Keeps the compiled kernels on disk, so that they compile once for each installation."""

from __future__ import annotations

from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache

import autograd_core

from .vectors import OPTIONS


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba sets its whole compiler up before it loads from a cache. That doubles a short run's
    time, and these kernels, which use nothing of its runtime, do not need it."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        return self._load_overload(signature, context)


def cached(function: Any) -> Any:
    # Numba notices edits to a kernel's own file alone. This name makes it notice all the rules.
    folders = Path(autograd_core.__file__).parent, Path(__file__).parents[1]
    sources = sorted(path for folder in folders for path in folder.rglob("*.py"))
    function.__qualname__ += sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:12]
    kernel = njit(**OPTIONS)(function)
    with suppress(RuntimeError):  # if neither the package nor the user's cache folder is writable
        kernel._cache = _QuickCache(function)
    return kernel
