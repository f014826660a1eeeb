"""Writes a file so that a failure never leaves half of it over a good one."""

from __future__ import annotations

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]


def write_whole(path: FilePath, content: bytes) -> None:
    """Write a draft beside `path`, making folders as needed, and then move it into place."""
    target = Path(path).expanduser().resolve()
    if target.is_dir():
        raise IsADirectoryError(f"{path} is a folder: give the name of a file")
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, "draft")
        draft.write_bytes(content)
        draft.replace(target)
