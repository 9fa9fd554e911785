"""Fold back what the last API requests split, and drop the add-on's columns and tables.

Without `alter`, the drop is left to paused_alter.yml.
"""

from __future__ import annotations

from ..module_utils._records import Result
from ..plugin_utils._host import BATCH_LIMIT, SCHEMA_COMMANDS
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext


class ActionModule(HostAction):
    def act(self, host: HostContext, alter: bool) -> Result:
        first = self.reach(host)
        first.run_addon("fold", *BATCH_LIMIT)
        if alter:
            first.run_addon(*SCHEMA_COMMANDS["drop"])
        return first.result
