"""One host's Cinder installation, as the layout describes it."""

from __future__ import annotations

import subprocess
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Callable

from .._common import Json
from .stores.base import Store
from .stores.directories import Directories
from .stores.images import Images
from .stores.named_directories import NamedDirectories
from .stores.packages import Packages

STORES: dict[str, Callable[[Site], Store]] = {
    "directories": Directories,
    "named_directories": NamedDirectories,
    "packages": Packages,
    "images": Images,
}


@dataclass(frozen=True)
class Site:
    run: Json
    holds_lease: bool
    keeps_agent: bool
    layout: Json
    user: str
    config_args: list[str]
    drop_in: str
    drop_in_options: dict[str, list[str]]
    addon_root: str
    addon_files: dict[str, str]
    api_url: str
    api_ca: str | None

    @cached_property
    def store(self) -> Store:
        return STORES[self.layout["store"]](self)

    @property
    def units(self) -> dict[str, str]:
        return dict(self.layout["units"])

    @property
    def first_kind(self) -> str:
        """The service whose configuration stands for the host's."""
        return next(iter(self.units))

    def run_program(self, program: str, args: list[str], location: str | None, **streams: Any) -> subprocess.Popen[Any]:
        """Start one of the programs of the Cinder at a location, or of the active one."""
        return self.store.spawn([*self.store.argv(program, location or self.store.active()), *args], **streams)
