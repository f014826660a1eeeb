"""Saves in the format that a file's suffix names."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path

from nn.files import FilePath, write_whole


def save_as(path: FilePath, formats: Mapping[str, Callable[[], str | bytes]]) -> Path:
    suffix = Path(path).suffix.lower()
    if suffix not in formats:
        raise ValueError(f"cannot save {str(path)!r}: the name must end in {', '.join(formats)}")
    content = formats[suffix]()
    write_whole(path, content.encode() if isinstance(content, str) else content)
    return Path(path)
