"""What a running process really has loaded. The files on disk only tell what the next one will."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Callable

PACKAGES_DIRECTORY = re.compile(r" (/.*/(?:site|dist)-packages)/")
# A process that has loaded the add-on keeps this file open.
ADDON_FILE = re.compile(r"/([^/]+)/cinder_backup_status/__init__\.py")
FORK_SECONDS = 0.05


def packages_directories(pid: int) -> list[Path]:
    """Those from which a process or its workers have loaded code, as they see them."""
    mapped = {found for member in _family(pid) for found in PACKAGES_DIRECTORY.findall(_read(member, "maps"))}
    return [Path(directory) for directory in sorted(mapped)]


def running_from(directory: Path) -> list[int]:
    """The processes that were started from a directory, or have loaded code from it."""
    found = []
    for pid in (int(entry.name) for entry in Path("/proc").glob("[0-9]*")):
        with suppress(PermissionError):
            if command_line(pid).startswith(f"{directory}/") or f" {directory}/" in _read(pid, "maps"):
                found.append(pid)
    return found


def addon_build(pid: int) -> str | None:
    names = (name for member in _family(pid) for name in _open_files(member))
    return next((match[1] for name in names if (match := ADDON_FILE.search(name))), None)


def log_files(pid: int) -> set[str]:
    """Cinder's logs that a process or its workers have open, as they see them. Apache has other sites' open too."""
    names = {name for member in _family(pid) for name in _open_files(member)}
    return {name for name in names if name.endswith(".log") and "cinder" in name and "access" not in name}


def option_overrides(pid: int) -> dict[str, str]:
    """The [DEFAULT] options that a process has in its environment, which beats every file."""
    return {
        name.lower(): value for name, value in re.findall(r"(?:^|\0)OS_DEFAULT__(\w+)=([^\0]*)", _read(pid, "environ"))
    }


def descendants(pid: int) -> list[int]:
    """Those that are alive: a zombie has finished its work."""
    parents = {}
    for entry in Path("/proc").glob("[0-9]*"):
        fields = _stat(int(entry.name))
        if fields and fields[0] != "Z":
            parents[int(entry.name)] = int(fields[1])
    family = [pid]
    for member in family:
        family.extend(child for child, parent in parents.items() if parent == member)
    return family[1:]


def identities(pid: int, *, with_workers: bool) -> list[str]:
    """They change when the process starts again, or a worker does: its parent replaces one that has crashed."""
    forks = [one for one in descendants(pid) if command_line(one) == command_line(pid)] if pid and with_workers else []
    # A command that a service runs looks like a worker until it has been executed.
    time.sleep(FORK_SECONDS if forks else 0)
    family = [pid, *(one for one in forks if command_line(one) == command_line(pid))]
    return [f"{one}@{fields[19]}" for one in family if (fields := _stat(one))]


def groups(pid: int) -> set[int]:
    """The process groups of a process and its workers, as they see them."""
    statuses = (_read(member, "status") for member in _family(pid))
    return {int(found[1]) for status in statuses if (found := re.search(r"(?m)^NSpgid:.*\b(\d+)$", status))}


def is_alive(pid: int) -> bool:
    return _stat(pid)[:1] not in ([], ["Z"])


def age(pid: int) -> float:
    fields = _stat(pid)
    return time.clock_gettime(time.CLOCK_BOOTTIME) - int(fields[19]) / os.sysconf("SC_CLK_TCK") if fields else 0


def command_line(pid: int) -> str:
    return _read(pid, "cmdline").replace("\0", " ")


def send(pid: int, signal_number: int) -> None:
    # To kill(), 0 means the whole process group.
    if pid:
        with suppress(ProcessLookupError):
            os.kill(pid, signal_number)


def run_detached(work: Callable[[], object], keep: Iterable[int] = ()) -> None:
    """In a process that outlives this one, and has none of its files open but those to keep."""
    if os.fork():
        return
    try:
        # The SSH session waits for its streams, and the next task for the host's lock.
        os.setsid()
        os.chdir("/")
        null = os.open(os.devnull, os.O_RDWR)
        for descriptor in {int(entry.name) for entry in Path("/dev/fd").iterdir()} - {*keep, null}:
            os.dup2(null, descriptor, inheritable=descriptor < 3)
        work()
    finally:
        os._exit(0)


def _family(pid: int) -> list[int]:
    return [pid, *descendants(pid)] if pid else []


def _stat(pid: int) -> list[str]:
    return _read(pid, "stat").rpartition(")")[2].split()


def _read(pid: int, name: str) -> str:
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    return ""


def _open_files(pid: int) -> list[str]:
    names = []
    with suppress(FileNotFoundError, ProcessLookupError):
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(FileNotFoundError):
                names.append(str(descriptor.readlink()))
    return names
