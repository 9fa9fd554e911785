"""Run Cinder's online migrations and the add-on's, in batches, until none is left."""

from __future__ import annotations

from ..module_utils._records import Code, Result
from ..plugin_utils._host import BATCH_LIMIT
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext, OnlineMigrationStep


class ActionModule(HostAction):
    def act(self, host: HostContext, work: OnlineMigrationStep, code: Code) -> Result:
        first = self.reach(host)
        if work["cinder"]:
            first.tell("running Cinder's online migrations")
            first.manage({"task": "online_migrations", "location": code["location"]}, work["progress"])
        if work["addon"]:
            first.tell("splitting the status of the volumes in a backup state")
            first.run_addon("migrate", *BATCH_LIMIT, "--pause", str(first.settings["migration_pause"]))
        return first.result
