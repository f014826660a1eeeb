"""Writes a set's files, and never over a teacher's own or those of another set."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from autograd_core.files import write_whole


def refuse_to_replace(files: Mapping[Path, bytes | None]) -> None:
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise FileExistsError(
                f"{path} has been edited or holds other work, so nothing was written: choose "
                "a new folder or name"
            )


def write_new(files: Mapping[Path, bytes]) -> None:
    """Write all the files or none: they are made in a draft folder, and then moved in order.

    A new folder is moved in one step, so not even a killed process leaves half of it.
    """
    refuse_to_replace(files)
    new = {path.resolve(): content for path, content in files.items() if not path.exists()}
    if not new:
        return
    moves = dict.fromkeys(map(_outermost_new, new))
    root = Path(os.path.commonpath([path.parent for path in moves]))
    draft, moved = root / f".draft-{os.urandom(8).hex()}", []
    try:
        for path, content in new.items():
            write_whole(draft / path.relative_to(root), content)
        for path in moves:
            moved.append((draft / path.relative_to(root)).rename(path))
    except BaseException:
        for path in moved:
            path.rename(draft / path.relative_to(root))
        raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _outermost_new(path: Path) -> Path:
    return path if path.parent.exists() else _outermost_new(path.parent)


def is_ours(path: Path, ledger: Path, set_name: str) -> bool:
    """The ledger has a fingerprint of each file that has been written for the set."""
    return _fingerprint(path.read_bytes(), set_name) in _fingerprints_in(ledger)


def write_over_our_own(files: Mapping[Path, bytes], ledger: Path, set_name: str) -> None:
    ours = _fingerprints_in(ledger)
    there = {path: path.read_bytes() for path in files if path.exists()}
    refuse_to_replace({p: files[p] for p in there if _fingerprint(there[p], set_name) not in ours})
    ours |= {_fingerprint(content, set_name) for content in files.values()}
    write_whole(ledger, "\n".join(sorted(ours)).encode())
    for path, content in files.items():
        if there.get(path) != content:
            write_whole(path, content)


def _fingerprints_in(ledger: Path) -> set[str]:
    return set(ledger.read_text("utf-8").split()) if ledger.exists() else set()


def _fingerprint(content: bytes, set_name: str) -> str:
    return sha256(set_name.encode() + content).hexdigest()[:16]
