"""The versions of Cinder's packages."""

from __future__ import annotations

import re

from ...._errors import RolloutError

VERSION = re.compile(r"(\d+:)?(\d+(?:\.\d+)*)[\w.+~^-]*", re.ASCII)


def release(version: str) -> list[str]:
    """The numbers of Cinder's own version in a package's."""
    return _parsed(version)[2].split(".")


def belongs(version: str, wanted: str) -> bool:
    numbers = wanted.split(".")
    return release(version)[: len(numbers)] == numbers


def with_epoch(typed: str, installed: str) -> str:
    """File names and announcements leave the epoch out, or escape its colon."""
    version = typed.replace("%3a", ":")
    return version if _parsed(version)[1] else f"{_parsed(installed)[1] or ''}{version}"


def _parsed(version: str) -> re.Match[str]:
    if not (match := VERSION.fullmatch(version)):
        raise RolloutError(f"{version!r} is not a package version. Write it as in 2:26.1.0-1.")
    return match
