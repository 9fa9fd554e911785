"""A cgroup for each host: its systemd needs one, and it names exactly the processes that are the lab's."""

from __future__ import annotations

import os
import signal
from contextlib import suppress
from pathlib import Path

from lab.shell import wait_for
from lab.topology import Host

ROOT = Path("/sys/fs/cgroup")


def _of(host: Host) -> list[Path]:
    """The host's cgroup in each hierarchy that systemd tracks processes in: one on v2, two on hybrid v1."""
    hierarchies = (ROOT, ROOT / "unified", ROOT / "systemd")
    return [hierarchy / host.namespace for hierarchy in hierarchies if (hierarchy / "cgroup.procs").exists()]


def enter(host: Host) -> list[str]:
    """An argv prefix that runs a command in the host's cgroup."""
    for group in _of(host):
        group.mkdir(exist_ok=True)
    joins = "".join(f"echo $$ > {group}/cgroup.procs; " for group in _of(host))
    return ["sh", "-ec", f'{joins}exec "$@"', "sh"]


def processes(host: Host) -> set[int]:
    found: set[int] = set()
    for directory in _tree(host):
        with suppress(OSError):  # The host's systemd removes cgroups as its units stop.
            found.update(map(int, (directory / "cgroup.procs").read_text().split()))
    return found - {0}  # A process of another PID namespace reads as 0.


def destroy(host: Host) -> None:
    def all_dead() -> bool:
        survivors = sorted(processes(host))
        for pid in survivors:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        return not survivors

    def all_removed() -> bool:
        for directory in _tree(host):
            with suppress(OSError):  # Busy until the kernel has finished with the dead.
                directory.rmdir()
        return not _tree(host)

    wait_for(f"{host.name}'s processes to die", all_dead, timeout=60, interval=0.05)
    wait_for(f"{host.name}'s cgroups to empty", all_removed, timeout=60, interval=0.05)


def _tree(host: Host) -> list[Path]:
    return [Path(directory) for group in _of(host) for directory, _, _ in os.walk(group, topdown=False)]
