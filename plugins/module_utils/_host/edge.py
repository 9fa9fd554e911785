"""The edge that every private host module shares: arguments in, one function called, result or error out."""

from __future__ import annotations

import os
from typing import Callable

from ansible.module_utils.basic import AnsibleModule

from .._common import Json, RolloutError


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
