"""The edge between Ansible and the day-2 modules' logic."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from .client import Cinder
from .connection import connect
from .errors import CloudError, InvalidInput

MAX_SECONDS = 10 * 365 * 86400

_PUBLIC_AUTH_SUFFIXES = ("_url", "name", "_id", "domain", "_scope")


def run(module: AnsibleModule, work: Callable[[], dict[str, Any]]) -> None:
    # Ansible blanks every value of `auth` wherever it occurs in a result: a user named "backup" would turn
    # restoring-backup into restoring-********. Keep only the secrets hidden.
    auth = module.params["auth"] or {}
    public = {
        str(value) for key, value in auth.items() if key.endswith(_PUBLIC_AUTH_SUFFIXES) and "@" not in str(value)
    }
    secret = {str(value) for key, value in auth.items() if not key.endswith(_PUBLIC_AUTH_SUFFIXES)}
    module.no_log_values -= public - secret
    try:
        result = work()
    except CloudError as error:
        module.fail_json(msg=str(error))
    for warning in result.pop("warnings", ()):
        module.warn(warning)
    if not module._diff:
        result.pop("diff", None)
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**result)


def open_cinder(params: Mapping[str, Any]) -> Cinder:
    return Cinder.detect(connect(params))


def check_seconds(params: Mapping[str, Any], *names: str) -> None:
    for name in names:
        if params[name] is not None and not 0 <= params[name] <= MAX_SECONDS:
            raise InvalidInput(f"`{name}` is {params[name]}. Give a number of seconds from 0 to {MAX_SECONDS}.")
