"""The releases that the lab can install."""

from __future__ import annotations

from dataclasses import dataclass, replace

import tomllib

from lab import paths


@dataclass(frozen=True)
class Release:
    project: str
    version: str
    dependencies_until: str

    @property
    def major(self) -> str:
        return self.version.partition(".")[0]

    @property
    def constraints_name(self) -> str:
        return f"constraints-{self.major if self.project == 'cinder' else self.project}.txt"


_PINS = tomllib.loads((paths.PACKAGE / "releases.toml").read_text())
CINDER = {major: Release("cinder", **pin) for major, pin in _PINS["cinder"].items()}
REAL = list(CINDER)
MADE_UP_BASE = CINDER[_PINS["made_up"]["from"]]
MADE_UP = replace(MADE_UP_BASE, version=_PINS["made_up"]["version"])
CINDER[MADE_UP.major] = MADE_UP
KEYSTONE = Release("keystone", **_PINS["keystone"])
