"""Finish the old release's online migrations, then expand Cinder's schema and the add-on's.

In a jump over a release, Cinder is stopped between the two. The `early` call then does only the migrations, and the
other call the rest. Without `alter`, the add-on's schema is left to paused_alter.yml.
"""

from __future__ import annotations

from ..module_utils._records import Code, Result
from ..plugin_utils._host import SCHEMA_COMMANDS
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext, SchemaExpandStep


class ActionModule(HostAction):
    def act(self, host: HostContext, work: SchemaExpandStep, old: Code, new: Code, early: bool, alter: bool) -> Result:
        first, done = self.reach(host), work["progress"]
        if work["cinder"] and early == bool(work["waves"]):
            first.tell("finishing the old release's online migrations")
            first.manage({"task": "online_migrations", "location": old["location"]}, None if work["sync"] else done)
        if early:
            return first.result
        if work["sync"]:
            first.tell("expanding Cinder's schema")
            first.manage({"task": "db_sync", "location": new["location"]}, None if work["revisions"] else done)
        if work["cinder"] and work["revisions"]:
            first.tell("running the target's upgrade check on its own schema")
            first.manage({"task": "upgrade_check", "location": new["location"]}, done)
        if work["addon"] and alter:
            first.tell("adding the add-on's schema")
            first.run_addon(*SCHEMA_COMMANDS["sync"])
        return first.result
