"""Make running services read the version caps again."""

from __future__ import annotations

import signal
import time

from ..._records import RefreshArguments, RefreshResult
from ..helper.client import Helper
from ..layouts.base import Layout
from ..system import processes
from . import proof

PATIENCE_SECONDS = 20


def refresh(layout: Layout, helper: Helper, arguments: RefreshArguments) -> RefreshResult:
    """SIGHUP clears the cached caps and spares running jobs. Report the services that fall silent after it."""
    services = arguments["services"]
    for service in services:
        processes.send(layout.pid(service["kind"]), signal.SIGHUP)
    deadline = time.monotonic() + PATIENCE_SECONDS
    silent = services
    while silent and time.monotonic() < deadline:
        time.sleep(0.2)
        silent = proof.silent(helper, silent)
    helper.mark({service["stale_mark"]: "restart" if service in silent else None for service in services})
    return {"silent": [service["kind"] for service in silent]}
