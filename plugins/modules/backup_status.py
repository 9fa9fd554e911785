#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: backup_status
short_description: Set or clear the backup status of volumes
version_added: 0.1.0
description:
  - Sets or clears the backup status of one volume or thousands. Needs an administrator.
  - Without O(force), it refuses a volume that a backup or restore may still be at work on, one whose restore failed,
    and a backup's temporary clone.
  - When some volumes fail, the others are still changed, and the task fails with a result for each.
  - Works on stock Cinder too, through its single status. RV(limitations) then says what is missing.
author: The rollout.cinder maintainers (!UNKNOWN)
extends_documentation_fragment:
  - rollout.cinder.connection
attributes:
  check_mode:
    description: Makes every check, and reports what would change.
    support: full
  diff_mode:
    description: Shows each changed volume's backup status before and after.
    support: full
seealso:
  - module: rollout.cinder.backup_status_repair
options:
  volumes:
    description:
      - Ids or names, in any project, at most 100,000.
      - A name that several volumes have fails the task before anything changes.
    type: list
    elements: str
    required: true
  state:
    description: V(present) sets O(backup_status). V(absent) clears it.
    type: str
    choices: [present, absent]
    default: present
  backup_status:
    description: The value to set. Required with O(state=present), and not allowed with O(state=absent).
    type: str
    choices: [backing-up, error_backing-up, restoring-backup, error_restoring]
  expected:
    description:
      - Change a volume only if this is its backup status now. V(none) expects it to have none.
      - A volume that is already as asked passes, so that the task can run twice.
    type: str
    choices: [backing-up, error_backing-up, restoring-backup, error_restoring, none]
  force:
    description:
      - Your word that no job is at work on these volumes. It is needed to change V(backing-up) or
        V(restoring-backup), or a temporary clone, and ruins a job that is in fact running.
      - Also change V(error_restoring), which makes a volume usable whose data may be partial.
      - On stock Cinder, also overwrite a status other than V(available) or V(in-use).
      - O(expected) still applies.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Record that two volumes' backups failed
  rollout.cinder.backup_status:
    cloud: production
    volumes: [db-data, db-logs]
    backup_status: error_backing-up
    expected: none

- name: Find every volume whose backup failed
  rollout.cinder.backup_status_info:
    cloud: production
    all_projects: true
    backup_status: error_backing-up
    query: "[].id"
  register: failures

- name: Clear them, unless something else has happened to them since
  rollout.cinder.backup_status:
    cloud: production
    volumes: "{{ failures.result }}"
    state: absent
    expected: error_backing-up
"""

RETURN = r"""
volumes:
  description: A result for each volume.
  returned: unless the task fails before it has looked at the volumes
  type: list
  elements: dict
  contains:
    id: {description: "The volume's id, or null if there is no such volume.", type: str}
    name: {description: "Its name, or the entry that matched nothing.", type: str}
    status: {description: Its real status., type: str}
    backup_status: {description: "Its backup status after the task, or null.", type: str}
    previous_backup_status: {description: "Its backup status before the task, or null.", type: str}
    changed: {description: Whether the task changed it., type: bool}
    failed: {description: Whether the task could not or would not., type: bool}
    msg: {description: "Why it failed, or null.", type: str}
addon:
  description: Whether the cloud has the backup_status add-on.
  returned: with RV(volumes)
  type: bool
limitations:
  description: The guarantees that this cloud cannot give.
  returned: with RV(volumes)
  type: list
  elements: str
"""

from typing import TypedDict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._api.errors import InvalidInput
from ..module_utils._api.model import BACKUP_STATUSES, NONE
from ..module_utils._api.results import SetResult
from ..module_utils._api.runner import CONNECTION, open_cinder, run
from ..module_utils._api.set_rules import Goal
from ..module_utils._api.setting import set_backup_status
from ..module_utils._api.settings import Option

OPTIONS: dict[str, Option] = {
    "volumes": {"type": "list", "elements": "str", "required": True},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "backup_status": {"type": "str", "choices": list(BACKUP_STATUSES)},
    "expected": {"type": "str", "choices": [*BACKUP_STATUSES, NONE]},
    "force": {"type": "bool", "default": False},
}


class Params(TypedDict):
    volumes: list[str]
    state: str
    backup_status: str | None
    expected: str | None
    force: bool


def apply(params: Params, dry_run: bool) -> SetResult:
    if params["state"] == "present" and not params["backup_status"]:
        raise InvalidInput("state=present needs `backup_status`. To clear the backup status, set state=absent.")
    if params["state"] == "absent" and params["backup_status"]:
        raise InvalidInput("state=absent takes no `backup_status`. To clear only that value, give it as `expected`.")
    goal = Goal(params["backup_status"], params["expected"], params["force"])
    return set_backup_status(open_cinder(params), params["volumes"], goal, dry_run=dry_run)


def main() -> None:
    module = AnsibleModule({**CONNECTION, **OPTIONS}, supports_check_mode=True)
    run(module, lambda: apply(module.params, module.check_mode))


if __name__ == "__main__":
    main()
