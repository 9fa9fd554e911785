#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: backup_status_repair
short_description: Find, explain and repair stuck backup states
version_added: 0.1.0
description:
  - Looks at every project's volumes, snapshots and backups together, explains what is stuck, and applies the safe
    fix. Needs an administrator.
  - A job counts as dead only when its backup service is lost, or it is named in O(abandon). A running job and its
    temporary clone are never touched, a half-restored volume never becomes usable, and nothing is deleted but a dead
    backup's temporary copy, by Cinder itself.
  - What the API cannot fix is reported with the remedy. The task fails only if a fix that it tried failed.
  - Works on stock Cinder too, through its single status. RV(limitations) then says what is missing.
author: The rollout.cinder maintainers (!UNKNOWN)
extends_documentation_fragment:
  - rollout.cinder.connection
attributes:
  check_mode:
    description: The dry run. It looks once, and does not wait.
    support: full
  diff_mode:
    description: Shows each repaired resource's status before and after.
    support: full
options:
  volumes:
    description: Only these volumes, by id or name, with their snapshots and backups. By default, all.
    type: list
    elements: str
  min_age:
    description:
      - Seconds that a state must have lasted, and a backup service must have been silent, before either counts as
        stuck.
    type: int
    default: 300
  stalled_after:
    description: Seconds after which a job on a live service is reported. It is still not touched.
    type: int
    default: 86400
  abandon:
    description:
      - Ids of backups whose jobs you know to be dead though their service is up. O(min_age) still applies.
      - Abandoning a job that is in fact running ruins it.
    type: list
    elements: str
    default: []
  second_look_after:
    description:
      - Seconds between finding something stuck and looking again. Only what both looks agree on is fixed.
      - Keep it above Cinder's C(report_interval), so that a service which lost its database can report again.
    type: int
    default: 15
"""

EXAMPLES = r"""
- name: See what is stuck
  rollout.cinder.backup_status_repair:
    cloud: production
  check_mode: true
  register: dry_run

- name: Repair what has been stuck for an hour
  rollout.cinder.backup_status_repair:
    cloud: production
    min_age: 3600

- name: Give up on a volume's backups that wait for a cinder-volume which was killed
  rollout.cinder.backup_status_repair:
    cloud: production
    volumes: [db-data]
    abandon: "{{ dry_run.findings | selectattr('code', 'eq', 'awaiting_device') | map(attribute='id') }}"
"""

RETURN = r"""
findings:
  description: All that needs attention. Healthy jobs are in RV(jobs) only.
  returned: unless the task fails before it has looked
  type: list
  elements: dict
  contains:
    resource: {description: "V(volume), V(snapshot) or V(backup).", type: str}
    id: {description: The resource's id., type: str}
    name: {description: Its name., type: str}
    status: {description: "Its status when found; a volume's backup status, if it has one.", type: str}
    volume_id: {description: "The volume concerned, or null.", type: str}
    age: {description: Seconds in that state., type: int}
    code: {description: "The kind of finding, such as V(dead_backup) or V(orphaned).", type: str}
    diagnosis: {description: What is wrong., type: str}
    stuck: {description: Whether it is proven not to end by itself., type: bool}
    action: {description: "V(reset) if the module fixes it, V(manual) if you must, or V(none).", type: str}
    target: {description: "The status that a reset gives it, or null.", type: str}
    remedy: {description: "What is left for you to do, or null.", type: str}
    applied: {description: Whether this run made the reset., type: bool}
    error: {description: "Why the reset failed, or null.", type: str}
jobs:
  description: Every backup, restore and deletion that was in flight before the repair.
  returned: with RV(findings)
  type: list
  elements: dict
  contains:
    id: {description: The backup's id., type: str}
    operation: {description: "V(backup), V(restore) or V(delete).", type: str}
    volume_id: {description: "The volume that it reads or writes, or null.", type: str}
    host: {description: "Its backup service's host, or null.", type: str}
    age: {description: Seconds since it was requested., type: int}
    state: {description: "V(running), V(queued), V(stalled) or V(dead).", type: str}
addon:
  description: Whether the cloud has the backup_status add-on.
  returned: with RV(findings)
  type: bool
limitations:
  description: The guarantees that this cloud cannot give.
  returned: with RV(findings)
  type: list
  elements: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._api.liveness import DEFAULT_MIN_AGE, DEFAULT_STALLED_AFTER, Patience
from ..module_utils._api.repair import repair
from ..module_utils._api.runner import CONNECTION, check_seconds, open_cinder, run

OPTIONS: dict[str, dict[str, Any]] = {
    "volumes": {"type": "list", "elements": "str"},
    "min_age": {"type": "int", "default": DEFAULT_MIN_AGE},
    "stalled_after": {"type": "int", "default": DEFAULT_STALLED_AFTER},
    "abandon": {"type": "list", "elements": "str", "default": []},
    "second_look_after": {"type": "int", "default": 15},
}


def apply(params: dict[str, Any], dry_run: bool) -> dict[str, Any]:
    check_seconds(params, "min_age", "stalled_after", "second_look_after")
    abandon = frozenset(backup_id.strip().lower() for backup_id in params["abandon"])
    return repair(
        open_cinder(params),
        Patience(params["min_age"], params["stalled_after"], abandon),
        volumes=params["volumes"],
        second_look_after=params["second_look_after"],
        dry_run=dry_run,
    )


def main() -> None:
    module = AnsibleModule({**CONNECTION, **OPTIONS}, supports_check_mode=True)
    run(module, lambda: apply(module.params, module.check_mode))


if __name__ == "__main__":
    main()
