"""Fold back what the last API requests split, and drop the add-on's columns and tables."""

from __future__ import annotations

from ..module_utils._records import Result
from ..plugin_utils._host import BATCH_LIMIT
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext


class ActionModule(HostAction):
    def act(self, host: HostContext) -> Result:
        first = self.reach(host)
        first.run_addon("fold", *BATCH_LIMIT)
        # The steps before have seen every process run without the add-on.
        first.run_addon("db", "drop", "--services-are-stock")
        return first.result
