"""Signal a host's services to read the version caps again. Answers with those that fell `silent`."""

from __future__ import annotations

from ..module_utils._records import RefreshOrder, RefreshResult
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext


class ActionModule(HostAction):
    def act(self, host: HostContext, orders: list[RefreshOrder]) -> RefreshResult:
        return self.reach(host).refresh({"services": orders})
