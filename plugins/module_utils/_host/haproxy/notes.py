"""What the rollout remembers on a load balancer's host. A reboot clears it, as it does HAProxy's own state."""

from __future__ import annotations

import fcntl
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, cast

from ..._records import BalancerServer
from ..system import files

# It has a note for each server that the rollout took out, so that it never puts back one that the operator did.
DIRECTORY = Path("/run/rollout-cinder-haproxy")
# Beside those: a file that the controller touches while the run lives, one that the watcher keeps locked, the
# watcher's terms, and its word on why the drained APIs must not be stopped now.
LEASE, WATCHER, TERMS, OBSTACLE = ".lease", ".watcher", ".terms", ".obstacle"
LEASE_SECONDS = 9

# Out for as long as the lease lasts; out until it answers well; or out until a run has proven it.
Note = Literal["leased", "unproven", "failed"]


def file(backend: str, own_name: str) -> Path:
    return DIRECTORY / f"{backend},{own_name}"


def read(server: BalancerServer) -> Note | None:
    note = file(server["backend"], server["own_name"])
    return cast(Note, files.read(note) or "failed") if note.exists() else None


def write(server: BalancerServer, note: Note | None) -> None:
    files.put(file(server["backend"], server["own_name"]), note)


def every() -> list[Path]:
    return list(DIRECTORY.glob("[!.]*"))


def end_lease() -> None:
    for note in every():
        if files.read(note) == "leased":
            files.put(note, "unproven")
    files.put(DIRECTORY / LEASE, None)


def renewal() -> str:
    """A shell command, which costs far less than a module."""
    is_held = f"cd {DIRECTORY} && test -e {LEASE} && ! flock -n {WATCHER} true"
    return f'{is_held} && touch -c {LEASE} && echo "obstacle=$(cat {OBSTACLE})"'


def obstacle_in(output: str) -> str | None:
    """Of a renewal, among whatever a login prints. None if the drain is lost."""
    found = re.search(r"obstacle=(.*)", output)
    return found[1].strip() if found else None


@contextmanager
def locked() -> Iterator[None]:
    """So that the watcher never undoes what a task has just done. With the last note, the directory goes too."""
    while True:
        DIRECTORY.mkdir(0o700, exist_ok=True)
        with suppress(FileNotFoundError):
            descriptor = os.open(DIRECTORY, os.O_RDONLY)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            # The last holder may have removed it.
            if DIRECTORY.exists() and os.path.samestat(os.fstat(descriptor), DIRECTORY.stat()):
                break
            os.close(descriptor)
    try:
        yield
    finally:
        if not every():
            files.remove(DIRECTORY)
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)
