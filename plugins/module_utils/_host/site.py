"""One host's Cinder installation, as the layout describes it."""

from __future__ import annotations

import os
import pwd
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._common import Json, RolloutError
from . import units as systemd


@dataclass(frozen=True)
class Site:
    run: Json
    holds_lease: bool
    units: dict[str, str]
    user: str
    active: str
    program: list[str]
    config_args: list[str]
    drop_in: str
    drop_in_options: list[str]
    addon_root: str
    addon_files: dict[str, str]
    api_url: str

    @property
    def first_kind(self) -> str:
        """The service whose configuration stands for the host's."""
        return next(iter(self.units))

    def config_args_of(self, kind: str) -> list[str]:
        return self.config_args or systemd.config_args(self.units[kind])

    def argv(self, program: str, location: str | None = None) -> list[str]:
        """How to run one of the programs of the Cinder at a location, by default the active one."""
        place = location or str(Path(self.active).resolve())
        return [part.replace("{location}", place).replace("{program}", program) for part in self.program]

    def spawn(self, argv: list[str], **streams: Any) -> subprocess.Popen[Any]:
        """Start a program as Cinder's user, so that it leaves no root-owned log or lock file."""
        try:
            user = pwd.getpwnam(self.user)
        except KeyError:
            raise RolloutError(f"There is no user {self.user}. Set rollout_user to the one that runs Cinder.") from None
        try:
            return subprocess.Popen(
                argv,
                user=user.pw_uid,
                group=user.pw_gid,
                extra_groups=os.getgrouplist(self.user, user.pw_gid),
                cwd="/",
                env={**os.environ, "HOME": user.pw_dir},
                **streams,
            )
        except OSError as error:
            raise RolloutError(
                f"Cannot run {argv[0]} as {self.user}: {error.strerror}. "
                "Check rollout_layout and its paths, and that the play can become root."
            ) from error
