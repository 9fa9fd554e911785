"""End a host's helper and, from the first host, release the lock if this run took it.

Both lapse within a minute anyway, so a failure here is only a warning.
"""

from __future__ import annotations

from ..module_utils._errors import RolloutError
from ..module_utils._records import Result
from ..plugin_utils import _drain_lease
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext


class ActionModule(HostAction):
    def act(self, host: HostContext) -> Result:
        # An operator's play may go on for hours.
        _drain_lease.end()
        has_lock = host["locked"] and host["reads_database"]
        try:
            self.reach(host).lock({"state": "released" if has_lock else "left", "dead_run": None})
        except RolloutError:
            self._display.warning(
                f"The run's {'lock' if has_lock else 'helper'} on {host['name']} ends within a minute."
            )
        return {}
