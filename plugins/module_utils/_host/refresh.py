"""Make running services read the version caps again."""

from __future__ import annotations

import signal
import time

from .._common import Json
from . import processes, proof
from .agent import Agent
from .site import Site

PATIENCE_SECONDS = 20


def refresh(site: Site, agent: Agent, services: list[Json]) -> Json:
    """SIGHUP clears the cached caps and spares running jobs. Report the services that fall silent after it."""
    for service in services:
        processes.send(site.store.pid(service["kind"]), signal.SIGHUP)
    deadline = time.monotonic() + PATIENCE_SECONDS
    silent = services
    while silent and time.monotonic() < deadline:
        time.sleep(0.2)
        silent = proof.silent(agent, silent)
    agent("mark", marks={service["stale_mark"]: "restart" if service in silent else None for service in services})
    return {"silent": [service["kind"] for service in silent]}
