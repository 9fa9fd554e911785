"""Writable filesystems over the cached layers."""

from __future__ import annotations

from pathlib import Path

from lab import paths
from lab.shell import run


def mount(root: Path, layers: list[Path]) -> None:
    """Stack the layers, lowest first. `volatile` makes fsync free, and nothing here outlives the lab."""
    upper, work = root.with_name("changes"), root.with_name("work")
    for directory in (root, upper, work):
        directory.mkdir(parents=True)
    lower = ":".join(map(str, reversed(layers)))
    options = f"lowerdir={lower},upperdir={upper},workdir={work},index=off,volatile"
    run("mount", "-t", "overlay", paths.NAME, "-o", options, root)


def mount_shared() -> None:
    """The storage that every Cinder host sees."""
    empty = paths.SHARED.with_name("empty")
    empty.mkdir(parents=True)
    mount(paths.SHARED, [empty])
    run("install", "-d", "-o", "900", "-g", "900", *(paths.SHARED / name for name in ("volumes", "backups", "locks")))


def remove_all() -> None:
    for target in reversed(run("findmnt", "--raw", "--noheadings", "--output", "TARGET").splitlines()):
        if Path(target).is_relative_to(paths.STATE):
            run("umount", "--lazy", target)
    run("rm", "-rf", "--one-file-system", paths.STATE)
