"""Record that the operator's own tasks have an API out of its load balancer, so that a later run puts it back."""

from __future__ import annotations

from ..module_utils._records import Result
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext


class ActionModule(HostAction):
    def act(self, host: HostContext, mark: str, is_out: bool) -> Result:
        reached = self.reach(host)
        reached.record({mark: is_out or None})
        return reached.result
