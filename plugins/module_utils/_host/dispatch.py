"""Check a task's arguments, give it what it needs, and call its function."""

from __future__ import annotations

import fcntl
import os
import pkgutil
from typing import Callable

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from .._errors import RolloutError
from .._records import HostDescription, Json, Result
from .tasks import TASKS

THEN_MARK = {"then_mark": {"type": "dict", "default": {}}}
# Locking a directory leaves no file.
HOST_LOCK = "/run/systemd"


def perform(task: str, arguments: Json, site: HostDescription | None, check_mode: bool) -> Result:
    name, needs, spec = TASKS[task]
    if check_mode and needs == "lease":
        raise RolloutError(f"{task} would change the host, and this is a dry run.")
    checked = ArgumentSpecValidator({**spec, **(THEN_MARK if needs == "lease" else {})}).validate(arguments)
    if checked.error_messages:
        raise RolloutError(f"{task}: {checked.error_messages[0]}")
    os.umask(0o022)  # Cinder's user must be able to read what root installs.
    function: Callable[..., Result] = pkgutil.resolve_name(f"{__package__}.{name}")
    if needs == "nothing":
        return function(checked.validated_parameters)
    if site is None:
        raise RolloutError(f"{task} needs the host's description.")
    return _with_cinder(function, checked.validated_parameters, site, under_lease=needs == "lease")


def _with_cinder(function: Callable[..., Result], arguments: Json, site: HostDescription, under_lease: bool) -> Result:
    # Slow to load, and a load balancer's tasks do without them.
    from .config import HostConfig
    from .helper import daemon, process
    from .layouts.choice import layout_of

    config = HostConfig(**site)
    layout, marks = layout_of(config), arguments.pop("then_mark", None)
    if config.holds_lease:
        # A killed controller's last task may still be at work here.
        fcntl.flock(os.open(HOST_LOCK, os.O_RDONLY), fcntl.LOCK_EX)
    with daemon.borrowed(layout) if config.keeps_helper else process.started(layout) as helper:
        if under_lease:
            helper.keep_lease(config.run["id"])
        result = function(layout, helper, arguments)
        result.setdefault("changed", under_lease)
        if marks and not result.get("pending"):
            helper.mark(marks)
        return result
