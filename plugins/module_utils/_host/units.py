"""systemd units."""

from __future__ import annotations

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from .._common import RolloutError, last_lines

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


_remembered: dict[str, Unit] = {}


def show(name: str) -> Unit:
    return _remembered.get(name) or _parse(systemctl("show", f"--property={PROPERTIES}", name))


@contextmanager
def remembered(names: list[str]) -> Iterator[None]:
    """Ask systemd once for a survey, which looks at each unit many times."""
    answers = systemctl("show", f"--property={PROPERTIES}", *names).split("\n\n")
    _remembered.update(zip(names, map(_parse, answers)))
    try:
        yield
    finally:
        _remembered.clear()


def _parse(properties: str) -> Unit:
    found = dict(line.split("=", 1) for line in properties.splitlines())
    return Unit(
        name=found["Id"],
        exists=found["LoadState"] == "loaded",
        state=found["ActiveState"],
        pid=int(found.get("MainPID", 0)),
        invocation=found.get("InvocationID", ""),
        command=found.get("ExecStart", ""),
        has_job=bool(found.get("Job")),
    )


@contextmanager
def overridden(text_by_unit: dict[str, str]) -> Iterator[None]:
    """Override the units' settings, until the block ends or the host reboots."""
    files = {Path(RUNTIME, f"{show(name).name}.d", OVERRIDE): text for name, text in text_by_unit.items()}
    for file, text in files.items():
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)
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
    return last_lines(subprocess.run(argv, capture_output=True, text=True, errors="replace", check=False).stdout, 20)


def systemctl(*args: str) -> str:
    done = subprocess.run(["systemctl", *args], capture_output=True, text=True, check=False)
    if done.returncode:
        raise RolloutError(f"systemctl {' '.join(args)} failed: {done.stderr.strip()}")
    return done.stdout
