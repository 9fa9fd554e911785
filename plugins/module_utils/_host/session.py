"""How a task that needs Cinder's Python, and perhaps the lease, gets them."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Callable

from .._common import Json
from . import agent as agents
from . import resident
from .site import Site


def call(
    function: Callable[..., Json],
    description: Json,
    under_lease: bool,
    then_mark: Json | None = None,
    **arguments: object,
) -> Json:
    """Call function(site, agent, ...). Once it has finished, record the given marks."""
    with _session(description) as (site, agent):
        if under_lease:
            agent("keep_lease", run_id=site.run["id"])
        result = {"changed": under_lease, **function(site, agent, **arguments)}
        if then_mark and not result.get("pending"):
            agent("mark", marks=then_mark)
        return result


@contextmanager
def _session(description: Json) -> Iterator[tuple[Site, agents.Agent]]:
    site = Site(**description)
    if site.holds_lease:
        # A killed controller's last module may still be at work here. Locking a directory leaves no file.
        fcntl.flock(os.open("/run/systemd", os.O_RDONLY), fcntl.LOCK_EX)
    with resident.borrowed(site) if site.keeps_agent else agents.started(site) as agent:
        yield site, agent
