"""The base of the actions that work on a host, through the one module that carries all such work."""

from __future__ import annotations

from collections.abc import Mapping

from ansible.errors import AnsibleConnectionFailure

from ..module_utils._errors import RolloutError
from ..module_utils._records import Json
from ..module_utils._text import scrub
from ._action import RolloutAction
from ._host import Host
from ._records import HostContext

KEEPALIVE = " -o ServerAliveInterval=10"


class HostAction(RolloutAction):
    _requires_connection = True
    _discovered: dict[str, object]

    def reach(self, context: HostContext) -> Host:
        return Host(context, self.call_module, self._display.display, self._display.warning)

    def call_module(self, request: Mapping[str, object]) -> Json:
        self._notice_a_lost_host()
        try:
            result: Json = self._execute_module("rollout.cinder._on_host", dict(request), task_vars=self.variables)
        except AnsibleConnectionFailure as error:
            # As a failure, unlike an unreachable host, this lets the run tidy up and report.
            host = self._task.delegate_to or self.variables["inventory_hostname"]
            raise RolloutError(
                f"{host} cannot be reached. Bring it back, then run again. {scrub(str(error))}"
            ) from None
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        if result.get("failed"):
            # Where sudo or Python is at fault, the module never ran, and the cause is in its output.
            raise RolloutError(f"{result['msg']}\n{scrub(result.get('module_stderr', ''))}".strip())
        # Ansible keeps these, so that it looks for the host's Python only once.
        if facts := result.pop("ansible_facts", None):
            self._discovered = {"ansible_facts": facts}
        return result

    def run(self, tmp: None = None, task_vars: Json | None = None) -> Json:
        self._discovered = {}
        result = super().run(tmp, task_vars)
        # The facts of a task that runs once would go to every host.
        return result if self._task.run_once else {**result, **self._discovered}

    def _notice_a_lost_host(self) -> None:
        """Without keepalives, ssh waits for ever on a host that lost power. A value of the operator's comes first."""
        if self._connection.transport == "ssh":
            given = self._connection.get_option("ssh_extra_args") or ""
            self._connection.set_option("ssh_extra_args", f"{given.removesuffix(KEEPALIVE)}{KEEPALIVE}")
