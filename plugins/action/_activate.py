"""Make the next start of a host's services run this code. Restarts nothing."""

from __future__ import annotations

from ..module_utils._records import Code, Result
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext


class ActionModule(HostAction):
    def act(self, host: HostContext, code: Code) -> Result:
        reached = self.reach(host)
        reached.activate({"location": code["location"], "build": code["addon"]})
        return reached.result
