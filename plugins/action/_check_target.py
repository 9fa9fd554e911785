"""Run the target's `cinder-status upgrade check` if the release changes, and record that the target was checked."""

from __future__ import annotations

from typing import Literal

from ..module_utils._records import Code, Result
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext, StageStep


class ActionModule(HostAction):
    def act(self, host: HostContext, work: StageStep, code: Code, changes_schema: bool) -> Result:
        first = self.reach(host)
        if work["upgrade_check"]:
            task: Literal["early_upgrade_check", "upgrade_check"] = (
                "early_upgrade_check" if changes_schema else "upgrade_check"
            )
            first.manage({"task": task, "location": code["location"]}, work["progress"])
        else:
            first.record(work["progress"])
        return first.result
