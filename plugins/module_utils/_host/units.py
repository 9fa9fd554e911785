"""systemd units."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from .._common import RolloutError, last_lines
from . import processes

# Under the default KillMode, cinder-volume's workers get a second SIGTERM and die in the middle of their work.
GENTLE_STOP = "[Service]\nKillMode=mixed\nTimeoutStopSec={seconds}\n"
RUNTIME, OVERRIDE = "/run/systemd/system", "zz-rollout-cinder.conf"
PROPERTIES = "Id,LoadState,ActiveState,MainPID,InvocationID,ExecStart,Job"


@dataclass(frozen=True)
class Unit:
    name: str
    exists: bool
    state: str
    pid: int
    invocation: str
    command: str
    has_job: bool

    @property
    def running(self) -> bool:
        return self.state == "active" and self.pid != 0


def show(name: str) -> Unit:
    found = dict(line.split("=", 1) for line in systemctl("show", f"--property={PROPERTIES}", name).splitlines())
    return Unit(
        name=found["Id"],
        exists=found["LoadState"] == "loaded",
        state=found["ActiveState"],
        pid=int(found.get("MainPID", 0)),
        invocation=found.get("InvocationID", ""),
        command=found.get("ExecStart", ""),
        has_job=bool(found.get("Job")),
    )


def config_args(name: str) -> list[str]:
    """The configuration flags that the service was given, in their order."""
    unit = show(name)
    command = processes.command_line(unit.pid) or unit.command
    return [word for pair in re.findall(r"(--config-(?:file|dir))[= ]([^\s;'\"]+)", command) for word in pair]


@contextmanager
def stopping_gently(seconds_by_unit: dict[str, int]) -> Iterator[None]:
    """Override how the units stop, until the block ends or the host reboots."""
    files = {Path(RUNTIME, f"{show(name).name}.d", OVERRIDE): seconds for name, seconds in seconds_by_unit.items()}
    for file, seconds in files.items():
        file.parent.mkdir(exist_ok=True)
        file.write_text(GENTLE_STOP.format(seconds=seconds))
    systemctl("daemon-reload")
    try:
        yield
    finally:
        for file in files:
            file.unlink()
            with suppress(OSError):
                file.parent.rmdir()
        systemctl("daemon-reload")


def log_tail(name: str, since: float) -> str:
    argv = ["journalctl", "--unit", name, f"--since=@{since:.0f}", "--lines=20", "--output=cat", "--no-pager"]
    return last_lines(subprocess.run(argv, capture_output=True, text=True, errors="replace").stdout, 20)


def systemctl(*args: str) -> str:
    done = subprocess.run(["systemctl", *args], capture_output=True, text=True)
    if done.returncode:
        raise RolloutError(f"systemctl {' '.join(args)} failed: {done.stderr.strip()}")
    return done.stdout
