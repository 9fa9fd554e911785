"""The supported Cinder releases, and the ways in which people name them."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...module_utils._errors import RolloutError

# Cinder's major version: the OpenStack series, and its name.
SUPPORTED = {
    25: ("2024.2", "Dalmatian"),
    26: ("2025.1", "Epoxy"),
    27: ("2025.2", "Flamingo"),
    28: ("2026.1", "Gazpacho"),
    29: ("2026.2", "Hibiscus"),
}
# The first release to need each Python.
PYTHONS = {0: "3.9", 27: "3.10", 29: "3.11"}
FILLERS = ("", "cinder", "openstack", "stable")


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
    """Takes several names for one release too, as in `OpenStack 2026.2 (Hibiscus)`."""
    words = [word for word in re.split(r"[\s()/]+", str(typed).lower()) if word not in FILLERS]
    named = [release for word in words if (release := _one_name(word))]
    release = max(named, key=lambda release: len(release.parts), default=None)
    if release and len(named) == len(words):
        if not all(other.admits(release.name) for other in named):
            raise RolloutError(f"rollout_release is {str(typed)!r}, which names different releases. Keep one name.")
        if release.major in SUPPORTED or (allow_untested and release.major > max(SUPPORTED)):
            return release
    known = ", ".join(f"{major} ({number}, {name})" for major, (number, name) in SUPPORTED.items())
    newer = (
        " To try a newer one, set rollout_allow_untested_release." if release and release.major > max(SUPPORTED) else ""
    )
    raise RolloutError(
        f"rollout_release is {str(typed)!r}, which is not a supported release. Use one of: {known}.{newer}"
    )


def _one_name(word: str) -> Release | None:
    # Unquoted in YAML, 2025.10 arrives as 2025.1, so as text it means the same.
    if match := re.fullmatch(r"(20[2-9]\d)\.([12])0?", word):
        return Release(((int(match[1]) - 2012) * 2 + int(match[2]) - 1,))
    if match := re.fullmatch(r"v?(\d{2}(?:\.\d+){0,2})(?:\.[x*])?", word):
        return Release(numbers(match[1]))
    return next((Release((major,)) for major, (_series, name) in SUPPORTED.items() if name.lower() == word), None)


def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in re.findall(r"\d+", version)[:3])


def series(major: int) -> str:
    """OpenStack has two series a year, and Cinder 24 was the first of 2024."""
    return f"{2012 + major // 2}.{1 + major % 2}"


def raises_versions(old: int, new: int) -> bool:
    """What to expect before the target's code is there to say."""
    # Backwards compatibility: Cinder 25 speaks an older volume RPC version than later ones. Goes with Cinder 25.
    return old < 26 <= new or old < new > max(SUPPORTED)


def oldest_python(major: int) -> str:
    return PYTHONS[max(first for first in PYTHONS if first <= major)]


def is_slurp_jump(old: int, new: int) -> bool:
    return new == old + 2 and series(old).endswith(".1")
