"""Drain, restart and prove a host's services in the wave or, on the way back, those of them that it restarted.

An error is returned, not raised, so that the wave can first put back in service whatever serves.
"""

from __future__ import annotations

from collections.abc import Mapping

from ..module_utils._errors import RolloutError
from ..module_utils._names import binary
from ..module_utils._records import Code
from ..plugin_utils import _drain_lease
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._plan import running_wave
from ..plugin_utils._plan.running_wave import Way
from ..plugin_utils._records import HostContext, RunningWave, TaskResult
from ..plugin_utils._report.restarts import about


class ActionModule(HostAction):
    def act(self, host: HostContext, wave: RunningWave, way: Way, code: Code) -> Mapping[str, object]:
        reached, outcome = self.reach(host), TaskResult()
        try:
            if way == "forward" and reached.name in wave["drain_servers"]:
                _drain_lease.wait_until_clear(reached.settings["start_timeout"], reached.tell)
            wait_until = wave["wait_until"] if way == "forward" else None
            if orders := running_wave.orders(wave, reached.name, way):
                result = reached.restart(orders, code, wait_until=wait_until)
                outcome["events"] = result["events"]
                if obstacle := result.get("obstacle"):
                    raise RolloutError(obstacle)
        except RolloutError as error:
            outcome["error"] = str(error)
            self.say([about(reached.name, str(error))], "red")
        for kind, event in outcome.get("events", {}).items():
            if event["outcome"] == "failed":
                self.say([f"{reached.name}: {binary(kind)} did not come up: {event['problem']}."], "red")
        return {**outcome, **reached.result}
