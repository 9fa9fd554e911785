"""What the rollout asks of a host's code, however the host keeps it.

A location names one copy of the code, the same for all of a host's services: a directory, a package version, or
an image tag. Only its store knows what the name means.
"""

from __future__ import annotations

import os
import pwd
import re
import shutil
import subprocess
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..._common import Json, RolloutError, binary, last_lines
from .. import processes, units

if TYPE_CHECKING:
    from ..site import Site


class Obstacle(NamedTuple):
    """Counts only in a run that does what `on` names: `switch` the location, load the `addon`, or restart a kind."""

    on: str
    level: str
    message: str
    remedy: str


class Store(ABC):
    def __init__(self, site: Site) -> None:
        self.site, self.layout = site, site.layout

    @abstractmethod
    def active(self) -> str:
        """The location that the next start runs."""

    def resolve(self, target: str) -> str | None:
        """The location that the layout's target stands for, staged or not. None if there is none to be had."""
        return target

    @abstractmethod
    def describe(self, location: str) -> Json | None:
        """What installs.describe says of the Cinder there, once it is whole."""

    @abstractmethod
    def argv(self, program: str, location: str) -> list[str]:
        """How to run `python`, `cinder-manage` or `cinder-status` from a location."""

    @abstractmethod
    def loaded(self, kind: str) -> Json:
        """The `location`, `version` and `addon` build in a service's running process; each may be None."""

    @abstractmethod
    def staging_place(self, target: str | None) -> str:
        """A path on the filesystem that a staged release fills."""

    def obstacles(self) -> list[Obstacle]:
        return []

    def active_build(self) -> str | None:
        """The add-on build that the next start loads."""
        drop_in = Path(self.site.drop_in)
        match = drop_in.exists() and re.search(r"add-on build (\w+)", drop_in.read_text(encoding="utf-8"))
        return match[1] if match else None

    def is_half_activated(self) -> bool:
        """Whether a switch that changes several things was cut short."""
        return False

    def pid(self, kind: str) -> int:
        """The service's main process, or 0."""
        return units.show(self.site.units[kind]).pid

    def config_args(self, kind: str) -> list[str]:
        """The service's configuration flags in their order, with paths as the programs of `spawn` see them."""
        if self.site.config_args:
            return self.site.config_args
        return config_flags(processes.command_line(self.pid(kind)) or units.show(self.site.units[kind]).command)

    def log_files(self, kind: str, configured: str | None) -> set[Path]:
        """Where on the host the service may log, given the file that its configuration names."""
        pid = self.pid(kind)
        command = processes.command_line(pid) or units.show(self.site.units[kind]).command
        # Debian's and Ubuntu's start scripts add a flag for this file, which a service that is down does not show.
        found = {f"/var/log/cinder/{binary(kind)}.log", *re.findall(r"--log-?file[= ]([^\s;'\"]+)", command)}
        names = found | processes.log_files(pid) | ({configured} if configured else set())
        return {path for name in names if (path := self.host_path(kind, name))}

    def host_path(self, kind: str, path: str) -> Path | None:
        """Where the host has what the service sees at a path."""
        return Path(path)

    def compile(self, directory: Path, final: Path, location: str) -> None:
        """Byte-compile a build of the add-on, which will then be moved to its final place."""
        argv = [*self.argv("python", location), "-m", "compileall", "-q", "-d", str(final), str(directory)]
        done = subprocess.run(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
        if done.returncode:
            raise RolloutError(
                f"The add-on cannot be compiled in {final.parent}. Fix this, then run again.\n{last_lines(done.stdout)}"
            )

    def dump_command(self) -> list[str] | None:
        """How to run mysqldump, with its options on standard input."""
        program = shutil.which("mariadb-dump") or shutil.which("mysqldump")
        return [program] if program else None

    def recycle(self, kind: str) -> bool:
        """Replace a service's processes without restarting its unit, where the unit serves more than Cinder."""
        return False

    def gentle_stop(self, kind: str, seconds: int) -> str:
        """The unit's override for one restart."""
        # Under the default KillMode, cinder-volume's workers get a second SIGTERM and die in the middle of their work.
        return f"[Service]\nKillMode=mixed\nTimeoutStopSec={seconds}\n"

    def spawn(self, argv: list[str], **streams: Any) -> subprocess.Popen[Any]:
        """Start what `argv` gave as Cinder's user, so that it leaves no root-owned log or lock file."""
        name = self.site.user
        try:
            user = pwd.getpwnam(name)
        except KeyError:
            raise RolloutError(f"There is no user {name}. Set rollout_user to the one that runs Cinder.") from None
        try:
            return subprocess.Popen(
                argv,
                user=user.pw_uid,
                group=user.pw_gid,
                extra_groups=os.getgrouplist(name, user.pw_gid),
                cwd="/",
                env={**os.environ, "HOME": user.pw_dir},
                **streams,
            )
        except OSError as error:
            raise RolloutError(
                f"Cannot run {argv[0]} as {name}: {error.strerror}. "
                "Check rollout_layout and its paths, and that the play can become root."
            ) from error


def config_flags(command: str) -> list[str]:
    return [word for pair in re.findall(r"(--config-(?:file|dir))[= ]([^\s;'\"]+)", command) for word in pair]
