"""Check a task's arguments, and call its function."""

from __future__ import annotations

import os
import pkgutil

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from .._common import Json, RolloutError
from .tasks import TASKS

THEN_MARK = {"then_mark": {"type": "dict", "default": {}}}


def perform(task: str, arguments: Json, site: Json | None, check_mode: bool) -> Json:
    name, needs, spec = TASKS[task]
    if check_mode and needs == "lease":
        raise RolloutError(f"{task} would change the host, and this is a dry run.")
    checked = ArgumentSpecValidator({**spec, **(THEN_MARK if needs == "lease" else {})}).validate(arguments)
    if checked.error_messages:
        raise RolloutError(f"{task}: {checked.error_messages[0]}")
    os.umask(0o022)  # Cinder's user must be able to read what root installs.
    function = pkgutil.resolve_name(f"{__package__}.{name}")
    if needs == "nothing":
        return dict(function(**checked.validated_parameters))
    from . import session  # Slow to load, and a load balancer's tasks do without it.

    return session.call(function, site or {}, needs == "lease", **checked.validated_parameters)
