"""What the rollout asks of a host's code, however the host keeps it.

A location names one copy of the code, the same for all of a host's services: a directory, a package version, or
an image tag. Only its layout knows what the name means.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Literal, NamedTuple

from ..._names import binary
from ..._records import Install, Kind, LoadedCode, Obstacle, Result, StageArguments
from ..config import HostConfig
from ..system import commands, processes, units


class Review(NamedTuple):
    """A stale target is there, but must be staged again."""

    is_stale: bool
    obstacles: list[Obstacle]


class Layout(ABC):
    def __init__(self, config: HostConfig) -> None:
        self.config, self.data = config, config.layout

    @property
    def user(self) -> str | None:
        """Who runs what `argv` gives: Cinder's user, so that it leaves no root-owned log or lock file."""
        return self.config.user

    @abstractmethod
    def stage(self, arguments: StageArguments) -> Result:
        """Put a release beside the running one, and change nothing that a start would see."""

    def review(self, arguments: StageArguments) -> Review:
        """What `stage` would make of these arguments."""
        return Review(False, [])

    @abstractmethod
    def activate(self, location: str, build: str | None) -> bool:
        """Make the services' next start run this location and this add-on build. True if that changed anything.

        A service may start at any moment, so the drop-in must never name an add-on that its code cannot import.
        """

    def offer_addon(self, location: str, build: str) -> bool:
        """Before another tool switches to a location, make the build importable there, if it is not everywhere."""
        return False

    def unpack_directory(self, location: str) -> str | None:
        """Where another tool that stages a location must unpack it, unless the location itself says."""
        return None

    @abstractmethod
    def active(self) -> str:
        """The location that the next start runs."""

    def resolve(self, target: str) -> str | None:
        """The location that the layout's target stands for, staged or not. None if there is none to be had."""
        return target

    @abstractmethod
    def describe(self, location: str) -> Install | None:
        """What installs.describe says of the Cinder there, once it is whole."""

    @abstractmethod
    def argv(self, program: str, location: str) -> list[str]:
        """How to run `python`, `cinder-manage` or `cinder-status` from a location."""

    @abstractmethod
    def loaded(self, kind: Kind) -> LoadedCode:
        """What a service's running process has loaded."""

    @abstractmethod
    def staging_place(self, target: str | None) -> str:
        """A path on the filesystem that a staged release fills."""

    def obstacles(self) -> list[Obstacle]:
        return []

    def active_build(self) -> str | None:
        """The add-on build that the next start loads."""
        drop_in = Path(self.config.drop_in)
        match = drop_in.exists() and re.search(r"add-on build (\w+)", drop_in.read_text(encoding="utf-8"))
        return match[1] if match else None

    def is_half_activated(self) -> bool:
        """Whether a switch that changes several things was cut short."""
        return False

    def pid(self, kind: Kind) -> int:
        """The service's main process, or 0."""
        return units.show(self.config.units[kind]).pid

    def config_args(self, kind: Kind) -> list[str]:
        """The service's configuration flags in their order, with paths as the programs of `argv` see them."""
        if self.config.config_args:
            return self.config.config_args
        return config_flags(processes.command_line(self.pid(kind)) or units.show(self.config.units[kind]).command)

    def log_files(self, kind: Kind, configured: str | None) -> set[Path]:
        """Where on the host the service may log, given the file that its configuration names."""
        pid = self.pid(kind)
        command = processes.command_line(pid) or units.show(self.config.units[kind]).command
        # Debian's and Ubuntu's start scripts add a flag for this file, which a service that is down does not show.
        found = {f"/var/log/cinder/{binary(kind)}.log", *re.findall(r"--log-?file[= ]([^\s;'\"]+)", command)}
        names = found | processes.log_files(pid) | ({configured} if configured else set())
        return {path for name in names if (path := self.host_path(kind, name))}

    def host_path(self, kind: Kind, path: str) -> Path | None:
        """Where the host has what the service sees at a path."""
        return Path(path)

    def compile(self, directory: Path, final: Path, location: str) -> None:
        """Byte-compile a build of the add-on, which will then be moved to its final place."""
        trouble = f"The add-on cannot be compiled in {final.parent}. Fix this, then run again."
        commands.run(*self.argv("python", location), "-m", "compileall", "-q", "-d", final, directory, trouble=trouble)

    def dump_shell(self) -> list[str]:
        """How to start a shell where the dump program is."""
        return ["sh"]

    def recycle(self, kind: Kind) -> bool:
        """Replace a service's processes without restarting its unit, where the unit serves more than Cinder."""
        return False

    def gentle_stop(self, kind: Kind, seconds: int) -> str:
        """The unit's override for one restart."""
        # Under the default KillMode, cinder-volume's workers get a second SIGTERM and die in the middle of their work.
        return f"[Service]\nKillMode=mixed\nTimeoutStopSec={seconds}\n"


def refusal(on: Literal["switch", "addon", "target"] | Kind, message: str, remedy: str) -> Obstacle:
    return {"on": on, "level": "fail", "message": message, "remedy": remedy}


def caution(on: Literal["switch", "addon", "target"] | Kind, message: str, remedy: str) -> Obstacle:
    return {**refusal(on, message, remedy), "level": "warn"}


def config_flags(command: str) -> list[str]:
    return [word for pair in re.findall(r"(--config-(?:file|dir))[= ]([^\s;'\"]+)", command) for word in pair]
