"""An API under Apache. Restarting the server would drop the requests of its other sites, often Keystone's."""

from __future__ import annotations

import pwd
import re
import signal
import time
from contextlib import suppress
from pathlib import Path

from ...system import processes
from ...system.units import Unit

SERVERS = ("apache2.service", "httpd.service")
PATIENCE_SECONDS = 20


def daemons(unit: Unit, user: str) -> list[int]:
    """The server's processes that run as Cinder's user."""
    if unit.name not in SERVERS or not unit.pid:
        return []
    return [pid for pid in processes.descendants(unit.pid) if _owner(pid) == pwd.getpwnam(user).pw_uid]


def replace(old: list[int]) -> None:
    """End each once it is idle. Apache starts others, each with a new Python, and keeps new requests for them."""
    for signal_number in (signal.SIGUSR1, signal.SIGKILL):
        for pid in old:
            processes.send(pid, signal_number)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (old := [pid for pid in old if _owner(pid) is not None]) and time.monotonic() < deadline:
            time.sleep(0.05)


def _owner(pid: int) -> int | None:
    with suppress(FileNotFoundError, ProcessLookupError):
        return int(re.findall(r"(?m)^Uid:\s+(\d+)", Path(f"/proc/{pid}/status").read_text(errors="replace"))[0])
    return None
