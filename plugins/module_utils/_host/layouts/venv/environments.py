"""What is where in a virtual environment."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from ...._records import Recipe
from ...system import files

# Present while an install is under way, so that a killed one is not taken for a whole one.
UNFINISHED = ".rollout-unfinished"


class Build(NamedTuple):
    """A target, and what it is made from. A person's edit under a `watched` directory would not follow by itself."""

    running: Path
    target: Path
    recipe: Recipe
    drivers: list[str]
    user: str | None
    watched: tuple[str, ...]


def packages_directory(location: Path) -> Path | None:
    return next(location.glob("lib/python3*/site-packages"), None)


def carry_links(running: Path, target: Path) -> None:
    """Lend an environment the same packages of the system as the running one, such as Ceph's bindings."""
    old, new = packages_directory(running), packages_directory(target)
    if not (old and new):
        return
    for entry in old.iterdir():
        if entry.is_symlink() and not entry.resolve().is_relative_to(running) and not (new / entry.name).exists():
            files.link(new / entry.name, entry.resolve())
