"""systemd units."""

from __future__ import annotations

import os
import shlex
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from . import commands, files

RUNTIME, OVERRIDE = "/run/systemd/system", "zz-rollout-cinder.conf"
FREEZER, JANITOR = "rollout-cinder-freeze-", "rollout-cinder-override-"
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
    """Override the units' settings until the block ends. If this process dies, systemd ends that."""
    texts = {Path(RUNTIME, f"{show(name).name}.d", OVERRIDE): text for name, text in text_by_unit.items()}
    try:
        holder = f"# Held by process {os.getpid()}"
        for file, text in texts.items():
            files.put(file, f"{holder}\n{text}")
        _remove_when_orphaned(list(texts), holder)
        systemctl("daemon-reload")
        yield
    finally:
        for file in texts:
            files.put(file, None)
            with suppress(OSError):
                file.parent.rmdir()
        systemctl("daemon-reload")


def _remove_when_orphaned(overrides: list[Path], holder: str) -> None:
    """As soon as this process is gone and no unit is in the middle of its stop. A later task's are not touched."""
    ours = f"grep -lsxZ '{holder}' {shlex.join(map(str, overrides))}"
    units = shlex.join(file.parent.stem for file in overrides)
    is_needed = f"{_is_alive([os.getpid()])} || systemctl is-active {units} | grep -q deactivating"
    removal = f"{ours} | xargs -0r rm -f; systemctl daemon-reload"
    script = f"while {ours} | grep -aq .; do {is_needed} || {{ {removal}; }}; sleep 1; done"
    name = f"--unit={JANITOR}{uuid.uuid4().hex[:8]}"
    description = "--description=Remove rollout.cinder's overrides if its task dies"
    commands.attempt("systemd-run", "--collect", name, description, "/bin/sh", "-c", script)


def _is_alive(pids: list[int]) -> str:
    return f"grep -qs '^State:.[^Z]' {' '.join(f'/proc/{pid}/status' for pid in pids)}"


def journal(name: str, since: float) -> str:
    commands.attempt("journalctl", "--sync")
    # With --since, --lines would give the first lines on some versions of systemd, and the last on others.
    argv = ["journalctl", "--unit", name, f"--since=@{since:.6f}", "--output=cat", "--all", "--no-pager"]
    return commands.attempt(*argv).output


def freeze(parent: int, workers: list[int]) -> bool:
    """Stop a process until its workers have ended. systemd does it, so it is thawed whatever becomes of the run."""
    argv = [
        *("systemd-run", "--collect", f"--unit={FREEZER}{parent}"),
        f"--property=ExecStopPost=-/bin/sh -c 'kill -CONT {parent}'",
        *("/bin/sh", "-c", f"kill -STOP {parent}; while {_is_alive(workers)}; do sleep 0.2; done"),
    ]
    return commands.attempt(*argv).code == 0


def thaw(parent: int) -> None:
    # A pattern, since it may have ended by itself.
    systemctl("stop", f"{FREEZER}{parent}.service*")


def systemctl(*args: str) -> str:
    return commands.run("systemctl", *args, trouble=f"`systemctl {' '.join(args)}` failed. Fix this, then run again.")
