"""Questions to dpkg and apt."""

from __future__ import annotations

import fcntl
import re
import time
from pathlib import Path
from typing import NamedTuple

from ...._errors import RolloutError
from ...system.commands import attempt, run

LOCKS = ("/var/lib/dpkg/lock-frontend", "/var/lib/dpkg/lock")
LOCK_SECONDS = 600
LOGS = (Path("/var/log/dpkg.log.1"), Path("/var/log/dpkg.log"))


class Package(NamedTuple):
    version: str
    source: str


class Change(NamedTuple):
    """A version is empty where the package is absent."""

    old: str
    new: str


def installed() -> dict[str, Package]:
    fields = "${db:Status-Status} ${Architecture} ${Package} ${Version} ${source:Package}\n"
    rows = [line.split(" ") for line in run("dpkg-query", "--show", "--showformat", fields).splitlines()]
    native = ("all", run("dpkg", "--print-architecture").strip())
    return {
        name if architecture in native else f"{name}:{architecture}": Package(version, source)
        for state, architecture, name, version, source in rows
        if state not in ("not-installed", "config-files")
    }


def candidate(name: str) -> str | None:
    found = re.search(r"Candidate: (\d\S*)", run("apt-cache", "policy", name))
    return found[1] if found else None


def offered(name: str) -> list[str]:
    return sorted(set(re.findall(r"\| +(\S+) \|.* Packages", run("apt-cache", "madison", name))))


def changes(simulation: str) -> dict[str, Change]:
    """Read the output of `apt-get --simulate`."""
    lines = re.findall(r"(?m)^(Inst|Remv) (\S+)(?: \[(\S+)\])?(?: \((\S+))?", simulation)
    return {name: Change(old, new if verb == "Inst" else "") for verb, name, old, new in lines}


def is_older(one: str, other: str) -> bool:
    return attempt("dpkg", "--compare-versions", one, "lt", other).code == 0


def version_at(name: str, moment: float) -> str | None:
    """The version that a package had then, if the log shows it replaced since."""
    log = "".join(file.read_text(errors="replace") for file in LOGS if file.exists())
    for when, old in re.findall(rf"(?m)^(\S+ \S+) upgrade {re.escape(name)}:\S+ (\S+) ", log):
        if time.mktime(time.strptime(when, "%Y-%m-%d %H:%M:%S")) >= int(moment):
            return str(old)
    return None


def is_interrupted() -> bool:
    states = run("dpkg-query", "--show", "--showformat", "${db:Status-Status}\n").split()
    return not {"half-installed", "unpacked", "half-configured"}.isdisjoint(states) and not _is_locked()


def wait_for_lock() -> None:
    deadline = time.monotonic() + LOCK_SECONDS
    while _is_locked():
        if time.monotonic() > deadline:
            raise RolloutError(f"Another program has held dpkg's lock for {LOCK_SECONDS} s. Run again once it ends.")
        time.sleep(0.5)


def _is_locked() -> bool:
    try:
        for name in LOCKS:
            with Path(name).open("ab") as lock:
                fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return True
    return False
