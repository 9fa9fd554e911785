"""Take and release the lease that keeps two controllers apart."""

from __future__ import annotations

from .._common import Json, RolloutError, lock_refusal
from .agent import Agent
from .site import Site


def change(site: Site, agent: Agent, state: str, dead_run: str | None) -> Json:
    if state == "released":
        agent("release_lease", run_id=site.run["id"])
        return {}
    holder = agent("take_lease", run=site.run, dead_run=dead_run)
    if holder["id"] != site.run["id"]:
        raise RolloutError(" ".join(lock_refusal(holder)))
    return {}
