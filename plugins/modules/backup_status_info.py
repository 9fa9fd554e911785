#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: backup_status_info
short_description: List volumes with their backup status
version_added: 0.1.0
description:
  - Lists volumes with their backup status, how long they have had it, and the backup responsible.
  - A volume must pass every filter that is given.
  - Works on stock Cinder too, through its single status. RV(limitations) then says what is missing.
author: The rollout.cinder maintainers (!UNKNOWN)
extends_documentation_fragment:
  - rollout.cinder.connection
attributes:
  check_mode:
    description: Changes nothing in either mode.
    support: full
  diff_mode:
    description: There is no change to show.
    support: N/A
requirements:
  - jmespath, for O(query)
options:
  volumes:
    description:
      - Ids or names, at most 100,000. An administrator's are looked for in every project.
      - A name selects every volume that has it. An empty list selects nothing.
    type: list
    elements: str
  backup_status:
    description: Only volumes with one of these backup statuses. V(none) selects those that have none.
    type: list
    elements: str
    choices: [backing-up, error_backing-up, restoring-backup, error_restoring, none]
  project:
    description: Only this project's volumes, by id or name. Another project than one's own needs an administrator.
    type: str
  all_projects:
    description: List every project's volumes. Needs an administrator.
    type: bool
    default: false
  older_than:
    description: Only volumes that have had their backup status for at least this many seconds.
    type: int
  query:
    description: A JMESPath expression over the list RV(volumes). Its value is returned in RV(result).
    type: str
"""

EXAMPLES = r"""
- name: Find the volumes that have been backing up for over six hours
  rollout.cinder.backup_status_info:
    cloud: production
    all_projects: true
    backup_status: backing-up
    older_than: 21600
  register: slow

- name: Look at two volumes
  rollout.cinder.backup_status_info:
    cloud: production
    volumes: [db-data, db-logs]
  register: database

- name: Get the names of a project's volumes whose backup or restore failed
  rollout.cinder.backup_status_info:
    cloud: production
    project: admin
    backup_status: [error_backing-up, error_restoring]
    query: "sort([].name)"
  register: failures
"""

RETURN = r"""
volumes:
  description: The selected volumes.
  returned: success
  type: list
  elements: dict
  contains:
    id: {description: The volume's id., type: str}
    name: {description: Its name., type: str}
    status: {description: "Its real status, never one of the four backup statuses.", type: str}
    backup_status: {description: "Its backup status, or null.", type: str}
    backup_status_since: {description: "When it got that status, in UTC, or null.", type: str}
    backup_status_age: {description: "Seconds since then, or null.", type: int}
    backup_status_owner: {description: "The id of the backup responsible, or null.", type: str}
    temporary: {description: Whether it is the clone that Cinder makes to back up another volume., type: bool}
    project_id: {description: "Its project, if the cloud's policy shows it.", type: str}
    size: {description: Its size in GiB., type: int}
    host: {description: "Its backend, if the cloud's policy shows it.", type: str}
result:
  description: The value of O(query).
  returned: when O(query) is given
  type: raw
missing:
  description: The entries of O(volumes) that match no volume.
  returned: success
  type: list
  elements: str
addon:
  description: Whether the cloud has the backup_status add-on.
  returned: success
  type: bool
limitations:
  description: The guarantees that this cloud cannot give.
  returned: success
  type: list
  elements: str
"""

from typing import TypedDict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._api.model import BACKUP_STATUSES, NONE
from ..module_utils._api.query import Selection, compile_query, find_volumes
from ..module_utils._api.results import InfoResult
from ..module_utils._api.runner import CONNECTION, check_seconds, open_cinder, run
from ..module_utils._api.settings import Option

OPTIONS: dict[str, Option] = {
    "volumes": {"type": "list", "elements": "str"},
    "backup_status": {"type": "list", "elements": "str", "choices": [*BACKUP_STATUSES, NONE]},
    "project": {"type": "str"},
    "all_projects": {"type": "bool", "default": False},
    "older_than": {"type": "int"},
    "query": {"type": "str"},
}


class Params(TypedDict):
    volumes: list[str] | None
    backup_status: list[str] | None
    project: str | None
    all_projects: bool
    older_than: int | None
    query: str | None


def answer(params: Params) -> InfoResult:
    check_seconds(older_than=params["older_than"])
    query = None if params["query"] is None else compile_query(params["query"])
    selection = Selection(
        params["volumes"], params["backup_status"], params["project"], params["all_projects"], params["older_than"]
    )
    found = find_volumes(open_cinder(params), selection)
    if query:
        found["result"] = query(found["volumes"])
    return found


def main() -> None:
    module = AnsibleModule({**CONNECTION, **OPTIONS}, supports_check_mode=True)
    run(module, lambda: answer(module.params))


if __name__ == "__main__":
    main()
