"""Take the lock that keeps other controllers out, from `dead_run` if that run holds it."""

from __future__ import annotations

from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext


class ActionModule(HostAction):
    def act(self, host: HostContext, dead_run: str | None) -> dict[str, bool]:
        self.reach(host).lock({"state": "taken", "dead_run": dead_run})
        return {"taken": True}
