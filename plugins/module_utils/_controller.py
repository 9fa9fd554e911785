"""The controller's own machine: the collection's files, and the identity of this run."""

from __future__ import annotations

import getpass
import hashlib
import json
import os
import re
import socket
import time
import uuid
from functools import cache
from pathlib import Path

from ._host.system import processes
from ._records import Run

COLLECTION = Path(__file__).parents[2]
ADDON = COLLECTION / "addon/cinder_backup_status"


@cache
def addon_files() -> dict[str, str]:
    sources = sorted(path for path in ADDON.rglob("*") if path.suffix in (".py", ".conf"))
    return {str(path.relative_to(ADDON)): path.read_text(encoding="utf-8") for path in sources}


def addon_build() -> str:
    return hashlib.sha256(json.dumps(addon_files()).encode()).hexdigest()[:12]


def drop_in_options() -> dict[str, list[str]]:
    options: dict[str, list[str]] = {}
    for name, value in re.findall(r"(?m)^(\w+) = (.+)$", addon_files()["drop_in.conf"]):
        options.setdefault(name, []).append(value)
    return options


def new_run(action: str, pid: int) -> Run:
    return {
        "id": str(uuid.uuid4()),
        "action": action,
        "who": f"{getpass.getuser()}@{socket.gethostname()}",
        "machine": _machine(),
        "pid": pid,
        "since": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
    }


def is_dead(run: Run) -> bool:
    """True only where it is certain: the run was on this machine, and its process is gone."""
    if run["machine"] != _machine():
        return False
    try:
        os.kill(run["pid"], 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    # A process whose parent has not yet asked how it ended still takes signals.
    return Path(f"/proc/{run['pid']}").exists() and not processes.is_alive(run["pid"])


def _machine() -> str:
    # Containers can share a host name and an address, but not the namespace in which a process id means something.
    return f"{socket.gethostname()} {uuid.getnode()} {Path('/proc/self/ns/pid').resolve().name}"
