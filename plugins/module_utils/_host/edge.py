"""The edge that every private host module shares: arguments in, one function called, result or error out."""

from __future__ import annotations

import os
import pkgutil
from typing import Callable

from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from .._common import Json, RolloutError
from .tasks import TASKS

THEN_MARK = {"then_mark": {"type": "dict", "default": {}}}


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
    from . import module  # Slow to load, and a load balancer's tasks do without it.

    return module.call(function, site or {}, needs == "lease", **checked.validated_parameters)
