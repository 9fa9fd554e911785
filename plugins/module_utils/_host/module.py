"""The edge that every private host module shares: arguments in, one function called, result or error out."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Callable

from ansible.module_utils.basic import AnsibleModule

from .._common import Json, RolloutError
from . import agent as agents
from .site import Site

SITE = {"site": {"type": "dict", "required": True}}


class _Module(AnsibleModule):
    def log(self, msg: str, log_args: Json | None = None) -> None:
        # The arguments may hold the add-on's whole source, which does not belong in the host's journal.
        super().log(msg[:200])


def run(spec: Json, function: Callable[..., Json], *, read_only: bool = False) -> None:
    module = _Module(argument_spec=spec, supports_check_mode=read_only)
    os.umask(0o022)  # Cinder's user must be able to read what root installs.
    try:
        result = function(**module.params)
    except (RolloutError, OSError) as error:
        module.fail_json(msg=str(error))
    module.exit_json(**result)


def observe(spec: Json, function: Callable[..., Json], *, read_only: bool = True) -> None:
    """Call function(site, agent, ...), without the lease."""

    def call(site: Json, **params: object) -> Json:
        with _session(site) as (place, agent):
            return function(place, agent, **params)

    run({**SITE, **spec}, call, read_only=read_only)


def act(spec: Json, function: Callable[..., Json]) -> None:
    """Call function(site, agent, ...) under the lease. Once it has finished, record the given marks."""

    def call(site: Site, agent: agents.Agent, then_mark: Json, **params: object) -> Json:
        agent("keep_lease", run_id=site.run["id"])
        result = {"changed": True, **function(site, agent, **params)}
        if then_mark and not result.get("pending"):
            agent("mark", marks=then_mark)
        return result

    observe({**spec, "then_mark": {"type": "dict", "default": {}}}, call, read_only=False)


@contextmanager
def _session(description: Json) -> Iterator[tuple[Site, agents.Agent]]:
    site = Site(**description)
    if site.holds_lease:
        # A killed controller's last module may still be at work here. Locking a directory leaves no file.
        fcntl.flock(os.open("/run/systemd", os.O_RDONLY), fcntl.LOCK_EX)
    with agents.started(site) as agent:
        yield site, agent
