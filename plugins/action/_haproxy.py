"""Take a wave's APIs out of one HAProxy and wait for their requests, or put back those that are `fit`."""

from __future__ import annotations

from ..module_utils._records import Result
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._plan.running_wave import Way
from ..plugin_utils._records import HostContext, RunningWave


class ActionModule(HostAction):
    def act(self, host: HostContext, wave: RunningWave, way: Way, fit: list[str]) -> Result:
        balancer = self.reach(host)
        if way == "forward":
            balancer.haproxy("drained", list(wave["drain_servers"].values()))
        else:
            balancer.haproxy("restored", [server for api, server in wave["servers"].items() if api in fit])
        return balancer.result
