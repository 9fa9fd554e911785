"""Print the cloud's state, write it as JSON, and fail on drift or on anything that is down."""

from __future__ import annotations

import time
from typing import Any

from ..module_utils._common import Json, RolloutError
from ..plugin_utils import _status
from ..plugin_utils._cloud import Cloud
from ..plugin_utils._door import Door, plain, report_directory, write_reports


class ActionModule(Door):
    def act(self, variables: Json, **args: Any) -> Json:
        now, repair = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), args["repair"] or {}
        unseen: dict[str, list[str]]
        if args["errors"]:
            # Monitoring reads the file, so an older one must not outlive a run that saw nothing.
            cloud, unseen, errors = Cloud({}, {}, _status.UNKNOWN_DATABASE, {}), {}, args["errors"]
        else:
            cloud, unseen, errors = _what_was_seen(plain(variables["_rollout_context"]), variables["hostvars"])
        if repair and "findings" not in repair:
            errors.append(f"Could not look for stuck jobs. {repair['msg']}")
        status = _status.build(cloud, repair.get("findings"), now, unseen, errors)
        directory = report_directory(args["directory"])
        self.say([*_status.lines(status), f"JSON: {directory / 'status.json'}"])
        write_reports(directory, {"status.json": status})
        if problems := _status.problems(status):
            raise RolloutError("\n".join(problems))
        return {}


def _what_was_seen(context: Json, hostvars: Json) -> tuple[Cloud, dict[str, list[str]], list[str]]:
    """The cloud, the kinds of service on each host that gave no survey, and why."""
    errors = dict(context["lost"])
    results = {host: plain(hostvars[host]["_rollout_survey"]) for host in context["settings"] if host not in errors}
    errors.update({host: result["msg"] for host, result in results.items() if result.get("failed")})
    seen = {host: result for host, result in results.items() if host not in errors}
    cloud = Cloud(
        settings=context["settings"],
        hosts={host: result["survey"] for host, result in seen.items() if "survey" in result},
        database=seen.get(context["cinder_hosts"][0], {}).get("database", _status.UNKNOWN_DATABASE),
        balancers={host: result["balancer"] for host, result in seen.items() if "balancer" in result},
    )
    unseen = {host: kinds for host, kinds in context["kinds"].items() if host in errors}
    return cloud, unseen, [text if text.startswith(host) else f"{host}: {text}" for host, text in errors.items()]
