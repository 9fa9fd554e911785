"""Make a starting backup service pass over its clean-up.

That clean-up fails every unfinished backup and restore that names the service. After a drain those are only the
requests that wait in its queue, and the jobs of its twins. Cinder has no option against it, and the API may write such
a row at any instant. But the clean-up runs under a lock file, named after the process group, and if that cannot be
opened Cinder logs the error and starts without it.

So for one start that file is a link to a directory. The directory is in memory: after a power cut the link leads
nowhere, and works as a lock file.
"""

from __future__ import annotations

import os
import select
import socket
import time
import uuid
from contextlib import ExitStack, suppress
from typing import Callable

from ..system import processes

LOCK_FILE = "cinder-cleanup_incomplete_backups_"
MEMORY = "/dev/shm"
# Cinder takes over a second to load.
POLL_SECONDS = 0.1
IN_PLACE = b"+"


class Skip:
    """A process of its own does it, since the restart goes on if the task is killed."""

    def __init__(self, lock_path: str, pid: Callable[[], int], start_seconds: float) -> None:
        """`pid` gives the service's main process, which is still the old one."""
        self._socket, theirs = socket.socketpair()
        old = pid()
        with theirs:
            processes.run_detached(lambda: _attend(theirs, lock_path, pid, old, start_seconds), keep=[theirs.fileno()])

    def end(self) -> bool:
        """Answers with whether it was in place."""
        with self._socket, suppress(OSError):
            self._socket.settimeout(5)
            self._socket.sendall(b".")
            return self._socket.recv(1) == IN_PLACE
        return False


def _attend(task: socket.socket, lock_path: str, pid: Callable[[], int], old: int, start_seconds: float) -> None:
    blocked: set[int] = set()
    listening, deadline, current = [task], float("inf"), old
    with ExitStack() as undo:
        while time.monotonic() < deadline:
            if select.select(listening, [], [], POLL_SECONDS)[0]:
                if task.recv(1):
                    break
                # The task is dead. The stop may take as long as the start.
                listening, deadline = [], min(deadline, time.monotonic() + 2 * start_seconds)
            if not processes.is_alive(current):
                current = pid()
            if current != old or not old:
                deadline = min(deadline, time.monotonic() + start_seconds)
                for group in processes.groups(current) - blocked:
                    with suppress(OSError):
                        _block(f"/proc/{current}/root", lock_path, group, undo)
                        blocked.add(group)
    task.sendall(IN_PLACE if blocked else b"-")


def _block(root: str, lock_path: str, group: int, undo: ExitStack) -> None:
    """Through open directories, which can still be reached when the process has gone."""
    with ExitStack() as steps:
        locks, memory = (_opened(f"{root}/{path}", steps) for path in (lock_path, MEMORY))
        name, directory = f"{LOCK_FILE}{group}", f"rollout-cinder-{uuid.uuid4().hex}"
        os.mkdir(directory, dir_fd=memory)
        steps.callback(_remove, os.rmdir, directory, memory)
        _remove(os.unlink, name, locks)
        os.symlink(f"{MEMORY}/{directory}", name, dir_fd=locks)
        steps.callback(_remove, os.unlink, name, locks)
        undo.push(steps.pop_all())


def _opened(directory: str, steps: ExitStack) -> int:
    descriptor = os.open(directory, os.O_DIRECTORY)
    steps.callback(os.close, descriptor)
    return descriptor


def _remove(how: Callable[..., None], name: str, directory: int) -> None:
    with suppress(FileNotFoundError):
        how(name, dir_fd=directory)
