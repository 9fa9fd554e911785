"""Answer with what these `kinds` of service have logged on a host since this run restarted them."""

from __future__ import annotations

from ..module_utils._records import Kind
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext, Restarts, TaskResult
from ..plugin_utils._report.trial import logs


class ActionModule(HostAction):
    def act(self, host: HostContext, kinds: list[Kind], restarts: list[Restarts]) -> TaskResult:
        reached = self.reach(host)
        events = {kind: event for one in restarts for kind, event in one["hosts"].get(reached.name, {}).items()}
        return {"logs": [logs(reached.name, kind, reached.logs(kind, events[kind]["began"])) for kind in kinds]}
