"""The edge between Ansible and the day-2 modules' logic."""

from __future__ import annotations

import gc
import re
from collections.abc import Callable, Mapping

from ansible.module_utils.basic import AnsibleModule

from .client import Cinder
from .connection import ARGUMENT_SPEC, connect
from .errors import CloudError, InvalidInput
from .results import Result
from .settings import Option

MAX_SECONDS = 10 * 365 * 86400
OBJECTS_BETWEEN_COLLECTIONS = 100_000

# `cloud` can be a dictionary with a password in it, and Ansible logs the arguments before any code of ours runs.
CONNECTION: dict[str, Option] = {**ARGUMENT_SPEC, "cloud": {**ARGUMENT_SPEC["cloud"], "no_log": True}}

_SECRET_KEY = re.compile(r"password|passcode|secret|token$")


def run(module: AnsibleModule, work: Callable[[], Result]) -> None:
    # Ansible blanks each hidden value wherever it occurs in a result: a cloud named "lab" would garble "available".
    module.no_log_values = _secrets(module.params)
    # The SDK's import and long listings make many objects and little garbage, and the process ends right after.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        result = work()
    except CloudError as error:
        module.fail_json(msg=str(error))
    gc.freeze()
    for warning in result.pop("warnings", ()):
        module.warn(warning)
    if not module._diff:
        result.pop("diff", None)
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**result)


def open_cinder(params: Mapping[str, object]) -> Cinder:
    return Cinder.detect(connect(params))


def check_seconds(**options: int | None) -> None:
    for name, seconds in options.items():
        if seconds is not None and not 0 <= seconds <= MAX_SECONDS:
            raise InvalidInput(f"`{name}` is {seconds}. Give a number of seconds from 0 to {MAX_SECONDS}.")


def _secrets(settings: Mapping[str, object]) -> set[str]:
    secrets = set()
    for key, value in settings.items():
        if isinstance(value, Mapping):
            secrets |= _secrets(value)
        elif value and (_SECRET_KEY.search(key) or (key == "auth_url" and "@" in str(value))):
            secrets.add(str(value))
    return secrets
