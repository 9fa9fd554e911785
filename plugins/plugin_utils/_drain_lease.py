"""The controller's side of a drain: a process for each HAProxy that renews its lease while ansible-playbook lives.

Each has a file in Ansible's own temporary directory. It ends when the file is removed, and writes in it what a stop of
the drained APIs would have to wait for.
"""

from __future__ import annotations

import fcntl
import os
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Callable
from urllib.parse import quote, unquote

from ansible import constants

from ..module_utils import _controller
from ..module_utils._errors import RolloutError
from ..module_utils._host.system import processes
from ..module_utils._records import Run

RENEW_SECONDS, POLL_SECONDS = 2, 0.1
# A stop that is allowed on older news might begin after the lease has lapsed.
FRESH_SECONDS = 5
PREFIX = "rollout-drain-"
QUIET_SECONDS = 30


def keep(balancer: str, run: Run, renew: Callable[[], str]) -> None:
    """`renew` returns the obstacle, if there is one."""
    end(balancer)
    file = Path(constants.DEFAULT_LOCAL_TMP, f"{PREFIX}{quote(balancer, safe='')}@{uuid.uuid4().hex}")
    file.touch()
    processes.run_detached(lambda: _keep(file, run, renew))


def end(balancer: str | None = None) -> None:
    """Once this returns, no renewal is under way that could drain an API again."""
    for file in _files():
        if balancer in (None, _balancer(file)):
            with suppress(FileNotFoundError), file.open() as stream:
                fcntl.flock(stream, fcntl.LOCK_EX)
                file.unlink(missing_ok=True)


def wait_until_clear(timeout: int, tell: Callable[[str], None]) -> None:
    """The last look before an API is stopped, which with few forks can be long after its drain."""
    outwait(lambda: next(filter(None, map(_obstacle, _files())), ""), timeout, tell)


def outwait(obstacle: Callable[[], str], timeout: int, tell: Callable[[str], None]) -> None:
    deadline, next_word = time.monotonic() + timeout, 0.0
    while found := obstacle():
        if time.monotonic() > next_word:
            next_word = time.monotonic() + QUIET_SECONDS
            tell(f"waiting for {found}")
        if time.monotonic() > deadline:
            raise RolloutError(
                f"The run waited {timeout} s for {found}, and left the API running. "
                "See to that or raise rollout_start_timeout, then run again."
            )
        time.sleep(POLL_SECONDS)


def _keep(file: Path, run: Run, renew: Callable[[], str]) -> None:
    while True:
        time.sleep(RENEW_SECONDS)
        with file.open("r+") as stream:
            fcntl.flock(stream, fcntl.LOCK_EX)
            if not os.fstat(stream.fileno()).st_nlink or _controller.is_dead(run):
                return
            # Whatever the connection raises, the next try may succeed.
            with suppress(Exception):
                stream.write(renew())
                stream.truncate()
                stream.flush()
                os.utime(file)


def _obstacle(file: Path) -> str:
    if time.time() - file.stat().st_mtime > FRESH_SECONDS:
        return f"{_balancer(file)} to confirm the drain"
    found = file.read_text(encoding="utf-8")
    return found and f"{found} (HAProxy on {_balancer(file)})"


def _files() -> list[Path]:
    return sorted(Path(constants.DEFAULT_LOCAL_TMP).glob(f"{PREFIX}*"))


def _balancer(file: Path) -> str:
    return unquote(file.name.removeprefix(PREFIX).partition("@")[0])
