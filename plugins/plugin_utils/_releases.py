"""The supported Cinder releases, and the ways in which people name them."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..module_utils._common import Json, RolloutError

# Cinder's major version: the OpenStack series, and its name.
SUPPORTED = {
    25: ("2024.2", "Dalmatian"),
    26: ("2025.1", "Epoxy"),
    27: ("2025.2", "Flamingo"),
    28: ("2026.1", "Gazpacho"),
    29: ("2026.2", "Hibiscus"),
}


@dataclass(frozen=True)
class Release:
    """A major version, or a more exact one."""

    parts: tuple[int, ...]

    @property
    def name(self) -> str:
        return ".".join(map(str, self.parts))

    @property
    def major(self) -> int:
        return self.parts[0]

    @property
    def requirement(self) -> str:
        return f"cinder=={self.name}" + ("" if len(self.parts) == 3 else ".*")

    def admits(self, version: str) -> bool:
        return numbers(version)[: len(self.parts)] == self.parts


def parse(typed: object, allow_untested: bool = False) -> Release:
    text = str(typed).strip().lower()
    for major, (series_number, name) in SUPPORTED.items():
        if text in (series_number, name.lower(), f"{series_number} {name.lower()}"):
            return Release((major,))
    if match := re.fullmatch(r"v?(\d{2}(?:\.\d+){0,2})", text):
        release = Release(numbers(match[1]))
        if release.major in SUPPORTED or (allow_untested and release.major > max(SUPPORTED)):
            return release
    known = ", ".join(f"{major} ({number}, {name})" for major, (number, name) in SUPPORTED.items())
    raise RolloutError(f"rollout_release is {str(typed)!r}, which is not a supported release. Use one of: {known}.")


def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in re.findall(r"\d+", version)[:3])


def series(major: int) -> str:
    """OpenStack has two series a year, and Cinder 24 was the first of 2024."""
    return f"{2012 + major // 2}.{1 + major % 2}"


def is_slurp_jump(old: int, new: int) -> bool:
    return new == old + 2 and series(old).endswith(".1")


def describe(name: str) -> Json:
    release = Release(numbers(name))
    return {"major": release.major, "series": series(release.major), "requirement": release.requirement}
