"""Take the lease that keeps two controllers apart, and leave a host when the run is over."""

from __future__ import annotations

from .._errors import RolloutError
from .._records import LockArguments, Result
from .._text import lock_refusal
from .helper import daemon
from .helper.client import Helper
from .layouts.base import Layout


def change(layout: Layout, helper: Helper, arguments: LockArguments) -> Result:
    run = layout.config.run
    if arguments["state"] == "taken":
        holder = helper.take_lease(run, arguments["dead_run"])
        if holder["id"] != run["id"]:
            raise RolloutError(" ".join(lock_refusal(holder)))
        return {}
    try:
        if layout.config.holds_lease:
            # A host that was lost could not lift its own.
            helper.uncordon_all()
        if arguments["state"] == "released":
            helper.release_lease(run["id"])
    finally:
        daemon.dismiss(run["id"])
    return {}
