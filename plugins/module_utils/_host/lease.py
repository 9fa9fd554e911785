"""Take the lease that keeps two controllers apart, and leave a host when the run is over."""

from __future__ import annotations

from .._common import Json, RolloutError, lock_refusal
from . import resident
from .agent import Agent
from .site import Site


def change(site: Site, agent: Agent, state: str, dead_run: str | None) -> Json:
    """`left` is for the hosts that have no lease to release."""
    if state == "taken":
        holder = agent("take_lease", run=site.run, dead_run=dead_run)
        if holder["id"] != site.run["id"]:
            raise RolloutError(" ".join(lock_refusal(holder)))
        return {}
    try:
        if state == "released":
            agent("release_lease", run_id=site.run["id"])
    finally:
        resident.dismiss(site)
    return {}
