"""Print the cloud's state, write it as JSON, and fail on drift."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ..module_utils._common import Json, RolloutError
from ..module_utils._host.files import put
from ..plugin_utils import _status
from ..plugin_utils._door import Door, plain, surveyed_cloud


class ActionModule(Door):
    def act(self, variables: Json, **args: Any) -> Json:
        rollout = plain(variables["_rollout_context"])
        findings = args["repair"].get("findings")
        stuck = None if findings is None else [finding for finding in findings if finding["stuck"]]
        status = _status.build(surveyed_cloud(rollout, variables["hostvars"]), stuck)
        file = Path(args["directory"]).expanduser().absolute() / "status.json"
        self.say([*_status.lines(status), f"JSON: {file}"])
        try:
            put(file, json.dumps(status, indent=2) + "\n")
        except OSError as error:
            raise RolloutError(f"Cannot write the status: {error}. Set rollout_report_dir.") from None
        if status["drift"]:
            raise RolloutError("\n".join([*status["drift"], "The upgrade playbook puts this right."]))
        if stuck is None:
            raise RolloutError(f"Could not look for stuck jobs. {args['repair']['msg']}")
        return {}
