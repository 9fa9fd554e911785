#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _on_host
short_description: Do one of the rollout's tasks on a host
description: [Private to the collection's roles. It may change in any release.]
author: The rollout.cinder maintainers (!UNKNOWN)
options:
  task:
    description: The task's name.
    type: str
    required: true
  arguments:
    description: The task's own arguments.
    type: dict
    required: true
  site:
    description: How Cinder is installed on the host.
    type: dict
"""

EXAMPLES = r"""
- name: Name a task to the action plugin, which adds the site and calls this module
  rollout.cinder._on_host:
    do: _dump
    directory: /var/backups/cinder
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._errors import RolloutError
from ..module_utils._host import dispatch
from ..module_utils._host.system import files


class Module(AnsibleModule):
    def log(self, msg: str, log_args: object = None) -> None:
        # The arguments may hold the add-on's whole source, which does not belong in the host's journal.
        super().log(f"rollout.cinder: {self.params['task']}")


def main() -> None:
    spec = {"task": {"required": True}, "arguments": {"type": "dict", "required": True}, "site": {"type": "dict"}}
    module = Module(argument_spec=spec, supports_check_mode=True)
    if token := module.params["arguments"].get("token"):
        # A module's answer repeats its arguments, and -vvv shows that.
        module.no_log_values.add(token)
    try:
        result = dispatch.perform(**module.params, check_mode=module.check_mode)
    except RolloutError as error:
        module.fail_json(msg=str(error))
    except OSError as error:
        is_a_write = error.errno in files.REMEDIES
        module.fail_json(msg=files.trouble(error, error.filename or "a temporary file") if is_a_write else str(error))
    module.exit_json(**result)


if __name__ == "__main__":
    main()
