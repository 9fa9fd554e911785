"""Runs each task of _host/tasks.py: tells it about its host, and calls it again while it has work pending."""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleConnectionFailure

from ..module_utils import _controller
from ..module_utils._common import Json, RolloutError, scrub
from ..module_utils._host.tasks import TASKS
from ..plugin_utils._door import Door, plain

DROP_IN_NAME = "90-backup-status.conf"
NEEDS_ADDON_FILES = ("addon", "addon_fit", "addon_stage")
MOST_BATCHES = 1000
QUIET_SECONDS = 30


class ActionModule(Door):
    _requires_connection = True

    def act(self, variables: Json, **args: Any) -> Json:
        self._notice_a_lost_host()
        task = args.pop("do")
        if task != "survey":
            return self._perform(task, args, variables)
        # One task for both kinds of host, so that they are surveyed at the same time.
        cinder, balancer = args["cinder"], args["balancer"]
        result = self._perform(task, cinder, variables) if cinder else {}
        if balancer and not result.get("failed"):
            seen = self._perform("haproxy", {**balancer, "state": "surveyed", "servers": [], "timeout": 0}, variables)
            return seen if seen.get("failed") else {**result, "balancer": seen["survey"]}
        return result

    def _perform(self, task: str, args: Json, variables: Json) -> Json:
        host, rollout = variables["inventory_hostname"], variables["_rollout_context"]
        settings = plain(rollout["settings"][host])
        request = {"task": task, "arguments": args}
        if TASKS[task].needs != "nothing":
            request["site"] = _site(settings, task in NEEDS_ADDON_FILES or args.get("with_database", False), variables)
        began, spoke, changed, batches = time.monotonic(), 0.0, False, 0
        while True:
            result = self._call(request, variables)
            changed = changed or result.get("changed", False)
            if not result.get("pending"):
                break
            if os.getppid() != rollout["lease"]["pid"]:
                raise RolloutError("ansible-playbook is gone.")
            if time.monotonic() - spoke > QUIET_SECONDS:
                spoke = time.monotonic()
                self.say([f"{host}: {result['pending']}"])
            if "progress" in result:
                args["progress"] = result["progress"]
            elif result.get("waiting"):
                if time.monotonic() - began > settings["drain_timeout"]:
                    raise RolloutError(
                        f"At rollout_drain_timeout there were still {result['pending']}. Run again later."
                    )
                time.sleep(2)
            elif (batches := batches + 1) == MOST_BATCHES:
                raise RolloutError(f"After {batches} rounds: {result['pending']}. Run again to go on.")
        if result.get("notice"):
            self._display.warning(result["notice"])
        return {**result, "changed": changed}

    def _notice_a_lost_host(self) -> None:
        """Without keepalives, ssh waits for ever on a host that lost power. A value of the operator's comes first."""
        if self._connection.transport == "ssh":
            given = self._connection.get_option("ssh_extra_args") or ""
            self._connection.set_option("ssh_extra_args", f"{given} -o ServerAliveInterval=10")

    def _call(self, request: Json, variables: Json) -> Json:
        try:
            result: Json = self._execute_module("rollout.cinder._on_host", request, task_vars=variables)
        except AnsibleConnectionFailure as error:
            # As a failure, unlike an unreachable host, this lets the run tidy up and report.
            host = variables["inventory_hostname"]
            raise RolloutError(
                f"{host} cannot be reached. Bring it back, then run again. {scrub(str(error))}"
            ) from None
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        result.pop("invocation", None)
        return result


def _site(settings: Json, with_addon_files: bool, variables: Json) -> Json:
    rollout = variables["_rollout_context"]
    lease = plain(rollout["lease"])
    return {
        "run": lease,
        "holds_lease": bool(variables.get("_rollout_lock")),
        "keeps_agent": not variables["ansible_check_mode"] and lease["action"] != "status",
        "layout": settings["layout_data"],
        "api_ca": settings["api_ca_cert"] and Path(settings["api_ca_cert"]).read_text(encoding="utf-8"),
        **{key: settings[key] for key in ("user", "config_args", "addon_root", "api_url")},
        "drop_in": f"{settings['drop_in_dir']}/{DROP_IN_NAME}",
        "drop_in_options": plain(rollout["run"]["drop_in_options"]),
        "addon_files": _controller.addon_files() if with_addon_files else {},
    }
