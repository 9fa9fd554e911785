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
  - A job counts as dead only when you name it, its host or its volume, or when its own service has recorded its end.
    A silent or removed service proves nothing, and neither does a backup that was reset or deleted.
  - Any other job is left alone with its volume and temporary clone. A half-restored volume never becomes usable, and
    nothing is deleted but a dead backup's temporary copy, by Cinder itself.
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
    description: Seconds that a state must have lasted before it is reported or fixed, even on your word.
    type: int
    default: 300
  stalled_after:
    description: Seconds after which a job on a live service is reported. It is still not touched.
    type: int
    default: 86400
  abandon:
    description:
      - Ids of backups whose jobs you know to be gone.
      - Abandoning a job that is in fact running ruins it.
    type: list
    elements: str
    default: []
  abandon_hosts:
    description:
      - Hosts, as Cinder's service list names them, whose backup service you know to be stopped. All their jobs count
        as dead.
      - The task fails, before any change, if one of them reads up.
    type: list
    elements: str
    default: []
    version_added: 1.1.0
  abandon_volumes:
    description:
      - Volumes, by id or name, on which you know that no job is at work, though they or their snapshots have a job's
        status.
      - The task fails, before any change, if a backup shows a job in flight on one of them.
    type: list
    elements: str
    default: []
    version_added: 1.1.0
  second_look_after:
    description:
      - Seconds between finding something stuck and looking again. Only what both looks agree on is fixed.
      - Keep it above Cinder's C(report_interval), so that a service which is alive can report again.
    type: int
    default: 15
"""

EXAMPLES = r"""
- name: See what is stuck
  rollout.cinder.backup_status_repair:
    cloud: production
  check_mode: true
  register: dry_run

- name: Repair what is proven to have been stuck for an hour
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
    command: {description: "The command that gives your word that its job is gone, or null.", type: str}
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

from typing import TypedDict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._api.liveness import DEFAULT_MIN_AGE, DEFAULT_STALLED_AFTER, Patience
from ..module_utils._api.repair import DEFAULT_SECOND_LOOK_AFTER, Request, repair
from ..module_utils._api.results import RepairResult
from ..module_utils._api.runner import CONNECTION, check_seconds, open_cinder, run
from ..module_utils._api.settings import Option

OPTIONS: dict[str, Option] = {
    "volumes": {"type": "list", "elements": "str"},
    "min_age": {"type": "int", "default": DEFAULT_MIN_AGE},
    "stalled_after": {"type": "int", "default": DEFAULT_STALLED_AFTER},
    "abandon": {"type": "list", "elements": "str", "default": []},
    "abandon_hosts": {"type": "list", "elements": "str", "default": []},
    "abandon_volumes": {"type": "list", "elements": "str", "default": []},
    "second_look_after": {"type": "int", "default": DEFAULT_SECOND_LOOK_AFTER},
}


class Params(TypedDict):
    cloud: object
    clouds_file: str | None
    volumes: list[str] | None
    min_age: int
    stalled_after: int
    abandon: list[str]
    abandon_hosts: list[str]
    abandon_volumes: list[str]
    second_look_after: int


def apply(params: Params, dry_run: bool) -> RepairResult:
    check_seconds(
        min_age=params["min_age"], stalled_after=params["stalled_after"], second_look_after=params["second_look_after"]
    )
    request = Request(
        volumes=params["volumes"],
        patience=Patience(params["min_age"], params["stalled_after"]),
        abandon=params["abandon"],
        abandon_hosts=params["abandon_hosts"],
        abandon_volumes=params["abandon_volumes"],
        second_look_after=params["second_look_after"],
        # As a dictionary, it holds secrets.
        cloud=None if isinstance(params["cloud"], (dict, type(None))) else str(params["cloud"]),
        clouds_file=params["clouds_file"],
    )
    return repair(open_cinder(params), request, dry_run=dry_run)


def main() -> None:
    module = AnsibleModule({**CONNECTION, **OPTIONS}, supports_check_mode=True)
    run(module, lambda: apply(module.params, module.check_mode))


if __name__ == "__main__":
    main()
