"""Change a file in one step, so that a service that starts meanwhile sees the old one or the new."""

from __future__ import annotations

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from ..._errors import RolloutError

REMEDIES = {
    errno.ENOSPC: "Free some space, or inodes, on that filesystem",
    errno.EDQUOT: "Raise the quota on that filesystem, or free some space",
    errno.EROFS: "Mount that filesystem for writing",
}


def read(path: Path) -> str:
    """Any bytes, in a form that `put` writes back unchanged."""
    return path.read_bytes().decode(errors="surrogateescape")


def put(path: Path, text: str | None, *, like: Path | None = None, mode: int = 0o644) -> bool:
    """Write the file, or remove it for None. True if that changed it. `like` lends it its owner and mode."""
    if text == (read(path) if path.exists() else None):
        return False
    if text is None:
        path.unlink()
        return True
    with _drafting(path) as draft:
        # Never open to more users than the file that it is like, which may hold passwords.
        draft.touch(0o600 if like else mode)
        with draft.open("wb") as stream:
            stream.write(text.encode(errors="surrogateescape"))
            stream.flush()
            os.fsync(stream.fileno())
        if like:
            own(draft, like)
    return True


def link(path: Path, target: Path) -> bool:
    if path.resolve() == target.resolve():
        return False
    with _drafting(path) as draft:
        draft.symlink_to(target)
    return True


def own(path: Path, like: Path) -> None:
    status = like.stat()
    os.chown(path, status.st_uid, status.st_gid)
    path.chmod(status.st_mode)


@contextmanager
def writing(path: Path, unfinished: Path | None = None) -> Iterator[None]:
    """If the block fails, remove its unfinished file or directory, and say what could not be written."""
    try:
        yield
    except BaseException as error:
        if unfinished:
            with suppress(OSError):
                remove(unfinished)
        if isinstance(error, OSError):
            raise RolloutError(trouble(error, path)) from error
        raise


@contextmanager
def filling(directory: Path) -> Iterator[Path]:
    """Yields an empty draft, which takes the directory's place once the block has filled it."""
    draft = directory.with_name(f".{directory.name}")
    with writing(directory, draft):
        remove(draft)
        draft.mkdir(parents=True)
        yield draft
        remove(directory)
        draft.rename(directory)


def in_memory(text: str = "") -> IO[bytes]:
    """For a secret, which a command line would show to others, and for errors, which a full disk would lose."""
    file = os.fdopen(os.memfd_create("rollout"), "w+b")
    os.fchmod(file.fileno(), 0o600)
    file.write(text.encode(errors="surrogateescape"))
    file.seek(0)
    return file


def trouble(error: OSError, path: Path | str) -> str:
    remedy = REMEDIES.get(error.errno or 0, "Put that right")
    return f"Cannot write {path}: {error.strerror or error}. {remedy}, then run again."


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def _drafting(path: Path) -> Iterator[Path]:
    draft = path.with_name(f".{path.name}.new")
    with writing(path, draft):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        yield draft
        draft.replace(path)
