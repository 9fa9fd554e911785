"""Print the cloud's state, write it as JSON, and fail on drift or on anything that is down.

Monitoring reads the file, so it is replaced even after `errors` kept the run from seeing anything.
"""

from __future__ import annotations

import time
from typing import TypedDict

from ..module_utils._errors import RolloutError
from ..module_utils._records import Kind, Result
from ..plugin_utils._action import RolloutAction
from ..plugin_utils._plan.cloud import Cloud, surveyed
from ..plugin_utils._records import Fleet, Survey
from ..plugin_utils._report import files, status


class Repair(TypedDict, total=False):
    findings: list[status.RepairFinding]
    msg: str


class Seen(TypedDict):
    kinds: dict[str, list[Kind]]
    fleet: Fleet
    surveys: dict[str, Survey]
    repair: Repair


class ActionModule(RolloutAction):
    def act(self, seen: Seen | None, errors: list[str], directory: str) -> Result:
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        nothing = Cloud({}, {}, status.UNKNOWN_DATABASE, {})
        found = _of(seen, now) if seen else status.build(nothing, None, now, {}, list(dict.fromkeys(errors)))
        into = files.directory(directory)
        self.say([*status.lines(found), f"JSON: {into / 'status.json'}"])
        files.write(into, {"status.json": found})
        if problems := status.problems(found):
            raise RolloutError("\n".join(problems))
        return {}


def _of(seen: Seen, now: str) -> status.Status:
    fleet, surveys, repair = seen["fleet"], seen["surveys"], seen["repair"]
    cloud = surveyed(fleet, surveys, surveys[fleet["first"]].get("database") or status.UNKNOWN_DATABASE)
    errors = [*fleet["lost"].values(), *(survey["error"] for survey in surveys.values() if "error" in survey)]
    if "findings" not in repair:
        errors.append(f"Could not look for stuck jobs. {repair['msg']}")
    unseen = {host: kinds for host, kinds in seen["kinds"].items() if host not in cloud.hosts}
    return status.build(cloud, repair.get("findings"), now, unseen, errors)
