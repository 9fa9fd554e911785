"""Build results, named after what they are built from."""

from __future__ import annotations

import fcntl
import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lab import paths


def digest(*inputs: object) -> str:
    """Hash values by their text, and files and directories by their content."""
    hashed = hashlib.sha256()
    for item in inputs:
        if isinstance(item, Path):
            for file in sorted(item.rglob("*")) if item.is_dir() else [item]:
                if file.is_file() and "__pycache__" not in file.parts:
                    hashed.update(f"{file.relative_to(item)}\0".encode() + file.read_bytes() + b"\0")
        else:
            hashed.update(f"{item}\0".encode())
    return hashed.hexdigest()[:12]


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Exclude other threads and other processes."""
    path = paths.CACHE / "locks" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def directory(path: Path, build: Callable[[Path], object]) -> Path:
    """Build a directory unless it exists. An interrupted build is never taken for a finished one."""
    with locked(path.name):
        if not path.exists():
            partial = path.with_name(f"{path.name}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            partial.chmod(0o755)
            build(partial)
            partial.rename(path)
    return path
