"""Put the target release and the add-on's build beside a host's running code. Restarts nothing."""

from __future__ import annotations

from ..module_utils._records import Code, HostSurvey, Result, StageArguments
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._input.recipe import recipe
from ..plugin_utils._records import HostContext


class ActionModule(HostAction):
    def act(self, host: HostContext, survey: HostSurvey, code: Code, release: bool, addon: bool) -> Result:
        reached = self.reach(host)
        if release and (how := recipe(host["settings"])):
            arguments: StageArguments = {"location": code["location"], "recipe": how, "drivers": survey["drivers"]}
            # What was checked at this location before is no longer what is there.
            for remark in reached.stage(arguments, {"done:stage": None}).get("remarks", ()):
                reached.tell(remark)
        if addon and code["addon"]:
            reached.stage_addon({"build": code["addon"], "location": code["location"]})
        return reached.result
