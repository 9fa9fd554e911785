"""Let the canaries run for some more seconds."""

from __future__ import annotations

import time

from ..module_utils._records import Result
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext

RENEW_SECONDS = 15


class ActionModule(HostAction):
    def act(self, host: HostContext, seconds: int) -> Result:
        first, end = self.reach(host), time.monotonic() + seconds
        while end - time.monotonic() > RENEW_SECONDS:
            time.sleep(RENEW_SECONDS)
            # Any task renews the lock.
            first.record({})
        time.sleep(max(0.0, end - time.monotonic()))
        return {}
