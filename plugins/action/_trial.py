"""Do this host's part of a trial: try its API, and run the errands if they go through it.

A failure is returned, not raised, so that the logs can be read and the wave put back.
"""

from __future__ import annotations

from collections.abc import Mapping

from ..module_utils._api.errors import CloudError
from ..module_utils._errors import RolloutError
from ..plugin_utils import _api
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext, Trial, Verdict
from ..plugin_utils._report.trial import failure


class ActionModule(HostAction):
    def act(self, host: HostContext, trial: Trial) -> Mapping[str, object]:
        reached, settings = self.reach(host), host["settings"]
        if reached.name not in (*trial["apis"], trial["runner"]):
            return {}
        verdict: Verdict
        try:
            api = _api.log_in_for_trial(settings)
            result = reached.trial(
                {
                    "token": api.token(),
                    "project": api.own_project()[0],
                    "types": settings["canary_volume_type"],
                    "timeout": settings["start_timeout"],
                    "tries_api": reached.name in trial["apis"],
                    "calls_scheduler": trial["calls_scheduler"],
                    "errands": trial["errands"] if reached.name == trial["runner"] else [],
                }
            )
            verdict = {"began": result["began"]}
            if "failure" in result:
                verdict["failure"] = result["failure"]
        except (CloudError, RolloutError) as error:
            verdict = {"failure": {"errand": None, "problem": str(error), "suspects": []}}
        if words := failure(reached.name, verdict):
            self.say([words], "red")
        return {"verdict": verdict, **reached.result}
