"""Have one HAProxy's requests for the APIs wait, or let them go on. A pause ends by itself within seconds."""

from __future__ import annotations

import time
from collections.abc import Mapping

from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import ApiPause, HostContext


class ActionModule(HostAction):
    def act(self, host: HostContext, paused: bool) -> Mapping[str, object]:
        balancer = self.reach(host)
        if not paused:
            balancer.resume_apis()
            return balancer.result
        answer = balancer.pause_apis()
        pause: ApiPause = {
            "until": time.monotonic() + answer["seconds"],
            "obstacle": answer["obstacle"] and f"on {balancer.name}, {answer['obstacle']}",
            "is_possible": answer["seconds"] > 0,
        }
        return {**balancer.result, **pause}
