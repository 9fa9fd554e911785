"""Print the cloud's state, write it as JSON, and fail on drift."""

from __future__ import annotations

from typing import Any

from ..module_utils._common import Json, RolloutError
from ..plugin_utils import _status
from ..plugin_utils._door import Door, plain, report_directory, surveyed_cloud, write_reports


class ActionModule(Door):
    def act(self, variables: Json, **args: Any) -> Json:
        rollout = plain(variables["_rollout_context"])
        findings = args["repair"].get("findings")
        stuck = None if findings is None else [finding for finding in findings if finding["stuck"]]
        status = _status.build(surveyed_cloud(rollout, variables["hostvars"]), stuck)
        directory = report_directory(args["directory"])
        self.say([*_status.lines(status), f"JSON: {directory / 'status.json'}"])
        write_reports(directory, {"status.json": status})
        if status["drift"]:
            raise RolloutError("\n".join([*status["drift"], "The upgrade playbook puts this right."]))
        if stuck is None:
            raise RolloutError(f"Could not look for stuck jobs. {args['repair']['msg']}")
        return {}
