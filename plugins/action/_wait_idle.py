"""Wait until none of a host's services in the wave has a job. A host that stays busy answers with its events."""

from __future__ import annotations

from ..module_utils._records import Code, RestartOrder
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext, TaskResult


class ActionModule(HostAction):
    def act(self, host: HostContext, orders: list[RestartOrder], code: Code, wait_until: float | None) -> TaskResult:
        waited = self.reach(host).restart(orders, code, only_wait=True, wait_until=wait_until)
        return {"events": waited["events"]} if "events" in waited else {}
