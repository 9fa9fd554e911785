"""The releases that the lab can install."""

from __future__ import annotations

from dataclasses import dataclass

import yaml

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


_PINS = yaml.safe_load((paths.PACKAGE / "releases.yml").read_text())
CINDER = {major: Release("cinder", **pin) for major, pin in _PINS["cinder"].items()}
KEYSTONE = Release("keystone", **_PINS["keystone"])
