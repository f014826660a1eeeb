"""This file saves in the format that a file's suffix names."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from autograd_core.files import FilePath, write_whole

Content: TypeAlias = str | bytes | dict[str, str]  # one file, or several by name
Writers: TypeAlias = dict[str, Callable[[], Content]]  # by suffix


def files_for(path: FilePath, formats: Writers) -> dict[Path, bytes]:
    """Give the files that saving would write."""
    path = Path(path)
    if path.suffix.lower() not in formats:
        raise ValueError(f"cannot save {str(path)!r}: the name must end in {', '.join(formats)}")
    content = formats[path.suffix.lower()]()
    files = content if isinstance(content, dict) else {path.name: content}
    return {path.with_name(n): c.encode() if isinstance(c, str) else c for n, c in files.items()}


def save_as(path: FilePath, formats: Writers) -> Path:
    for file, content in files_for(path, formats).items():
        write_whole(file, content)
    return Path(path)
