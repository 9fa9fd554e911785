"""Stand before and after the operator's own tasks, which stage or activate the code in the custom layout.

The second call takes what the first one `found`, and fails if the tasks broke their contract.
"""

from __future__ import annotations

from typing import Literal

from ..module_utils._records import Code, CustomCheckResult, CustomState
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext


class ActionModule(HostAction):
    def act(
        self, host: HostContext, step: Literal["stage", "activate"], code: Code, found: CustomState | None = None
    ) -> CustomCheckResult:
        return self.reach(host).check_own_tool(
            {"step": step, "location": code["location"], "build": code["addon"], "found": found}
        )
