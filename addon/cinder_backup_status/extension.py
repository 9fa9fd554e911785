"""The API extension that the drop-in names: the two actions, the overview, and an entry in GET /extensions."""

from __future__ import annotations

import functools
import logging
from http import HTTPStatus
from typing import Any

from cinder import exception, objects
from cinder.api import extensions
from cinder.api.openstack import wsgi
from oslo_policy import policy

from cinder_backup_status import api, hooks, rules, store
from cinder_backup_status.overview import Overview

LOG = logging.getLogger(__name__)

SET = "os-set_backup_status"
UNSET = "os-unset_backup_status"
POLICY = policy.DocumentedRuleDefault(
    name="volume_extension:volume_admin_actions:reset_backup_status",
    check_str="rule:volume_extension:volume_admin_actions:reset_status",
    description="Set or unset the backup status of a volume.",
    operations=[{"method": "POST", "path": f"/volumes/{{volume_id}}/action ({name})"} for name in (SET, UNSET)],
)


class Actions(wsgi.Controller):
    @wsgi.response(HTTPStatus.ACCEPTED)
    @wsgi.action(SET)
    def set_backup_status(self, req: Any, id: str, body: dict[str, Any]) -> None:
        _assign(req, id, SET, body[SET], ("backup_status", "expected"))

    @wsgi.response(HTTPStatus.ACCEPTED)
    @wsgi.action(UNSET)
    def unset_backup_status(self, req: Any, id: str, body: dict[str, Any]) -> None:
        _assign(req, id, UNSET, {} if body[UNSET] is None else body[UNSET], ("expected",))


def _assign(request: Any, volume_id: str, action: str, arguments: Any, keys: tuple[str, ...]) -> None:
    api.require_token(request, action)
    context = request.environ["cinder.context"]
    volume = objects.Volume.get_by_id(context, volume_id)
    hooks.register_policy(POLICY)
    context.authorize(POLICY.name, target_obj=volume)

    valid, any_value = ", ".join(rules.BACKUP_STATUSES), (*rules.BACKUP_STATUSES, None)
    if not isinstance(arguments, dict) or not set(arguments) <= set(keys):
        raise exception.InvalidInput(reason=f"{action} takes an object with no keys but {' and '.join(keys)}.")
    value = arguments.get("backup_status")
    if action == SET and value not in rules.BACKUP_STATUSES:
        raise exception.InvalidInput(reason=f"backup_status must be one of {valid}.")
    if arguments.get("expected") not in any_value:
        raise exception.InvalidInput(reason=f"expected must be null or one of {valid}.")

    expected = (arguments["expected"],) if "expected" in arguments else any_value
    before = api.apply(volume.id, functools.partial(rules.assigned, value=value, expected=expected, now=store.now()))
    if rules.backup_status(before) != value:
        LOG.info(
            "User %s of project %s changed the backup_status of volume %s from %s to %s.",
            *(context.user_id, context.project_id, volume.id, rules.backup_status(before), value),
        )


class BackupStatus(extensions.ExtensionDescriptor):
    """A dedicated backup_status field on volumes. Versions: backup-status 1.0."""

    name = "BackupStatus"
    alias = "os-backup-status"
    updated = "2027-01-02T00:00:00+00:00"

    def __init__(self, ext_mgr: Any) -> None:
        hooks.load("cinder-api")
        super().__init__(ext_mgr)

    def get_resources(self) -> list[Any]:
        return [extensions.ResourceExtension(self.alias, Overview())]

    def get_controller_extensions(self) -> list[Any]:
        return [extensions.ControllerExtension(self, "volumes", Actions())]
