"""Let the add-on keep a backup's status apart from the volume's."""

from __future__ import annotations

from ..module_utils._records import Result
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext


class ActionModule(HostAction):
    def act(self, host: HostContext) -> Result:
        first = self.reach(host)
        first.run_addon("gate", "open")
        return first.result
