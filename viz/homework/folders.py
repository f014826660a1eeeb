"""Writes a set's files, and never over a teacher's own or those of another set."""

from __future__ import annotations

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from autograd_core.files import write_whole


def refuse_to_replace(files: Mapping[Path, bytes | None]) -> None:
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise FileExistsError(
                f"{path} has been edited or is from another set, so nothing was written: choose "
                "a new folder or name"
            )


def write_new(files: Mapping[Path, bytes]) -> None:
    refuse_to_replace(files)
    for path, content in files.items():
        if not path.exists():
            write_whole(path, content)


def write_over_our_own(files: Mapping[Path, bytes], ledger: Path, set_name: str) -> None:
    """The ledger has a fingerprint of each file that has been written for the set."""

    def fingerprint(content: bytes) -> str:
        return sha256(set_name.encode() + content).hexdigest()[:16]

    ours = set(ledger.read_text("utf-8").split()) if ledger.exists() else set()
    old = {path: path.read_bytes() for path in files if path.exists()}
    refuse_to_replace({path: files[path] for path in old if fingerprint(old[path]) not in ours})
    write_whole(ledger, "\n".join(sorted({*ours, *map(fingerprint, files.values())})).encode())
    for path, content in files.items():
        if old.get(path) != content:
            write_whole(path, content)
