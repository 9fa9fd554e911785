"""Prepare the way back: dump the database, record what each host runs, and pin the versions.

Where the add-on is to go, also shut the gate and fold the volumes back to the single status.
"""

from __future__ import annotations

from ..plugin_utils._host import BATCH_LIMIT
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._plan.cloud import ROLLOUT_MARK
from ..plugin_utils._records import HostContext, PinStep


class ActionModule(HostAction):
    def act(self, host: HostContext, work: PinStep) -> dict[str, object]:
        first, rollout = self.reach(host), work["rollout"]
        if work["dump"]:
            first.tell("dumping the database")
            rollout["dump"] = f"{first.name}:{first.dump()['path']}"
        first.tell("recording the rollout" + (", and pinning the versions" if work["rows"] else ""))
        first.pin({"rows": work["rows"], "marks": {ROLLOUT_MARK: rollout}})
        if work["fold"]:
            first.tell("shutting the gate, and folding the volumes back to the single status")
            first.run_addon("gate", "shut")
            first.run_addon("fold", *BATCH_LIMIT)
        return {**first.result, **({"dump": rollout["dump"]} if work["dump"] else {})}
