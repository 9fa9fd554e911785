"""Take a wave's APIs out of one HAProxy once others stand in for them, or put back those that are `fit`."""

from __future__ import annotations

from ..module_utils._errors import RolloutError
from ..module_utils._host.haproxy import notes
from ..module_utils._records import Result
from ..plugin_utils import _drain_lease
from ..plugin_utils._host import Host
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._plan.running_wave import Way
from ..plugin_utils._records import HostContext, RunningWave


class ActionModule(HostAction):
    def act(self, host: HostContext, wave: RunningWave, way: Way, fit: list[str]) -> Result:
        balancer = self.reach(host)
        if way == "forward":
            self._drain(balancer, host, wave)
        else:
            _drain_lease.end(balancer.name)
            servers = wave["servers"]
            balancer.restore_apis(
                [server for api, server in servers.items() if api in fit],
                [server for api, server in servers.items() if api not in fit and _has_failed(wave, api)],
            )
        return balancer.result

    def _drain(self, balancer: Host, host: HostContext, wave: RunningWave) -> None:
        names, is_leased = list(wave["drain_servers"].values()), False

        def drain() -> str:
            nonlocal is_leased
            result = balancer.drain_apis(names, wave["stand_ins"], wave["enough_stand_ins"])
            is_leased = result["is_leased"]
            return result["obstacle"]

        def drain_for_a_live_run() -> str:
            balancer.insist_on_a_live_run()
            return drain()

        def renew() -> str:
            obstacle = notes.obstacle_in(self._low_level_execute_command(notes.renewal())["stdout"])
            # The lease lapsed by accident, the watcher was killed, or its host has rebooted.
            return drain() if obstacle is None else obstacle

        try:
            _drain_lease.outwait(drain_for_a_live_run, balancer.settings["start_timeout"], balancer.tell)
        except RolloutError:
            _drain_lease.end(balancer.name)
            # The end of the wave would keep out an API whose packages were replaced, though it still runs.
            if is_leased and not wave["attempted"]:
                balancer.restore_apis(
                    [wave["servers"][api] for api in wave["alive_apis"] if api in wave["servers"]], []
                )
            raise
        if is_leased:
            _drain_lease.keep(balancer.name, host["run"], renew)


def _has_failed(wave: RunningWave, api: str) -> bool:
    """Of an API that is not fit: whether the run knows it to be bad, and did not merely stop it or lose sight of it."""
    events = [one["hosts"][api]["api"] for one in wave["restarts"] if "api" in one["hosts"].get(api, {})]
    if events:
        return events[-1]["outcome"] == "failed" or "failure" in wave["verdicts"].get(api, {})
    # An install that failed has left some of the files under it replaced.
    return not wave["attempted"] and wave["activate"].get(api) == "in place"
