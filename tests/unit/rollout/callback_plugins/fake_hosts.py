"""Sends each of the collection's module calls to the test's fake cloud, in place of a host."""

import json
import os
import urllib.request

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.action import ActionBase
from ansible.plugins.callback import CallbackBase

execute_module = ActionBase._execute_module


def ask_the_fake(self, module_name=None, module_args=None, task_vars=None, **others):
    if not (module_name or "").startswith("rollout.cinder."):
        return execute_module(self, module_name, module_args, task_vars=task_vars, **others)
    host = self._task.delegate_to or task_vars["inventory_hostname"]
    call = json.dumps({"host": host, "become": self._task.become, **(module_args or {"task": "repair"})})
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    answer = json.load(direct.open(f"{os.environ['FAKE_CLOUD']}/module", call.encode()))
    if answer.get("unreachable"):
        raise AnsibleConnectionFailure("No route to host")
    return answer


ActionBase._execute_module = ask_the_fake


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "fake_hosts"
