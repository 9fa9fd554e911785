"""The add-on's ALTER on Galera, which aborts every transaction that is open on the table, on every node."""

from __future__ import annotations

import time

from .._records import AlterArguments, AlterResult, ClockResult, NoArguments
from . import addon
from .helper.client import Helper
from .layouts.base import Layout

# From the last look at the jobs to the end of the ALTER.
ALTER_SECONDS = 1.5
POLL_SECONDS = 0.05


def get_ready(layout: Layout, helper: Helper, _arguments: NoArguments) -> ClockResult:
    """Load the code before any user waits for it."""
    addon.status(layout, helper)
    helper.load("alembic.command")
    return {"changed": False, "clock": time.monotonic()}


def run(layout: Layout, helper: Helper, arguments: AlterArguments) -> AlterResult:
    """While the APIs are paused, which lasts until `until` on this host's clock, no new job begins."""
    latest = arguments["until"] - ALTER_SECONDS
    while (jobs := helper.count_recent_jobs(arguments["job_seconds"])) and time.monotonic() < latest - 2 * POLL_SECONDS:
        time.sleep(POLL_SECONDS)
    obstacle = f"{jobs} jobs did not end" if jobs else "the pause was over" if time.monotonic() > latest else ""
    if obstacle and not arguments["regardless"]:
        return {"changed": False, "obstacle": obstacle}
    return {"changed": addon.command(layout, helper, {"args": arguments["args"]})["changed"], "obstacle": obstacle}
