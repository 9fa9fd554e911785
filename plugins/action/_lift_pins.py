"""Remove the pins, and record which services must read the version caps again. This is the point of no return."""

from __future__ import annotations

from ..module_utils._records import Result
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext, UnpinStep


class ActionModule(HostAction):
    def act(self, host: HostContext, work: UnpinStep) -> Result:
        first = self.reach(host)
        first.unpin({"marks": work["progress"]})
        return first.result
