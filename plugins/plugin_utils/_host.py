"""One host, with a typed method for each task of module_utils/_host/tasks.py."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Callable

from ..module_utils import _controller
from ..module_utils import _records as records
from ..module_utils._errors import RolloutError
from ..module_utils._host.tasks import TASKS
from ._input.recipe import recipe
from ._records import HostContext

DROP_IN_NAME = "90-backup-status.conf"
MOST_BATCHES = 1000
QUIET_SECONDS = 30
# Even at a deadline, a service gets a chance at a gap between its requests.
SHORTEST_WAIT_SECONDS = 5
# How long the add-on's batches run before they return to say how far they are.
BATCH_LIMIT = ("--max-seconds", "20")
# The steps before a drop have seen every process run without the add-on.
SCHEMA_COMMANDS = {"sync": ("db", "sync"), "drop": ("db", "drop", "--services-are-stock")}


class Host:
    """`progress` is written to the database once the task has succeeded."""

    def __init__(
        self,
        context: HostContext,
        call: Callable[[Mapping[str, object]], records.Json],
        say: Callable[[str], None],
        warn: Callable[[str], None],
    ) -> None:
        self._context, self._call, self._say, self._warn = context, call, say, warn
        self.name, self.settings = context["name"], context["settings"]
        self._changed = False

    @property
    def result(self) -> records.Result:
        return {"changed": self._changed}

    def tell(self, text: str) -> None:
        self._say(f"{self.name}: {text}")

    def insist_on_a_live_run(self) -> None:
        """An action outlives an ansible-playbook that is killed, and must not go on for it."""
        if os.getppid() != self._context["run"]["pid"]:
            raise RolloutError("ansible-playbook is gone.")

    def survey(self) -> records.SurveyResult:
        reads_database = self._context["reads_database"]
        arguments: records.SurveyArguments = {
            "dump_dir": self.settings["dump_dir"],
            "with_database": reads_database,
            "recipe": recipe(self.settings),
        }
        return self._perform("survey", arguments, with_addon_files=reads_database)

    def survey_haproxy(self) -> records.HAProxySurveyResult:
        return self._perform("haproxy_survey", self._haproxy)

    def drain_apis(self, servers: list[str], stand_ins: list[str], enough: int) -> records.ObstacleResult:
        arguments: records.HAProxyDrainArguments = {
            **self._haproxy,
            "servers": servers,
            "stand_ins": stand_ins,
            "enough": enough,
        }
        return self._perform("haproxy_drain", arguments)

    def restore_apis(self, servers: list[str], failed: list[str]) -> None:
        arguments: records.HAProxyRestoreArguments = {**self._haproxy, "servers": servers, "failed": failed}
        self._perform("haproxy_restore", arguments)

    def pause_apis(self) -> records.PauseResult:
        return self._perform("haproxy_pause", self._haproxy)

    def resume_apis(self) -> None:
        self._perform("haproxy_resume", self._haproxy)

    @property
    def _haproxy(self) -> records.HAProxyArguments:
        return {
            "socket_path": self.settings["haproxy_socket"],
            "backends": self.settings["haproxy_backends"],
            "timeout": self.settings["start_timeout"],
        }

    def lock(self, arguments: records.LockArguments) -> None:
        self._perform("lock", arguments)

    def stage(self, arguments: records.StageArguments, progress: records.Marks) -> records.StageResult:
        return self._perform("stage", arguments, progress)

    def stage_addon(self, arguments: records.AddonStageArguments) -> None:
        self._perform("addon_stage", arguments, with_addon_files=True)

    def fit_addon(self, arguments: records.LocationArguments) -> records.FitResult:
        return self._perform("addon_fit", arguments, with_addon_files=True)

    def run_addon(self, *words: str) -> None:
        arguments: records.AddonArguments = {"args": list(words)}
        self._perform("addon", arguments, with_addon_files=True)

    def get_ready_to_alter(self) -> records.ClockResult:
        return self._perform("alter_ready", {}, with_addon_files=True)

    def alter(self, arguments: records.AlterArguments) -> records.AlterResult:
        return self._perform("alter", arguments, with_addon_files=True)

    def manage(self, arguments: records.ManageArguments, progress: records.Marks | None = None) -> None:
        self._perform("manage", arguments, progress)

    def record(self, progress: records.Marks) -> None:
        self._perform("mark", {}, progress)

    def dump(self) -> records.DumpResult:
        arguments: records.DumpArguments = {"directory": self.settings["dump_dir"]}
        return self._perform("dump", arguments)

    def try_dump(self) -> records.DumpCheckResult:
        arguments: records.DumpArguments = {"directory": self.settings["dump_dir"]}
        return self._perform("dump_check", arguments)

    def pin(self, arguments: records.PinArguments) -> None:
        self._perform("pin", arguments)

    def unpin(self, arguments: records.UnpinArguments) -> None:
        self._perform("unpin", arguments)

    def activate(self, arguments: records.ActivateArguments) -> None:
        self._perform("activate", arguments)

    def check_own_tool(self, arguments: records.CustomCheckArguments) -> records.CustomCheckResult:
        return self._perform("custom_check", arguments)

    def refresh(self, arguments: records.RefreshArguments) -> records.RefreshResult:
        return self._perform("refresh", arguments)

    def restart(
        self,
        orders: list[records.RestartOrder],
        code: records.Code,
        *,
        only_wait: bool = False,
        wait_until: float | None = None,
    ) -> records.RestartResult:
        """`wait_until` ends the wait for jobs before rollout_drain_timeout does."""
        left = math.inf if wait_until is None else max(SHORTEST_WAIT_SECONDS, wait_until - time.time())
        arguments: records.RestartArguments = {
            "services": orders,
            "expect": {"location": code["location"], "addon": code["addon"]},
            "give_up": self.settings["give_up"],
            "wait_seconds": int(min(self.settings["drain_timeout"], left)),
            "drain_timeout": self.settings["drain_timeout"],
            "start_timeout": self.settings["start_timeout"],
            "only_wait": only_wait,
            "progress": {},
        }
        return self._perform("restart", arguments)

    def trial(self, arguments: records.TrialArguments) -> records.TrialResult:
        return self._perform("trial", arguments)

    def logs(self, kind: records.Kind, since: float) -> str:
        """The errors and last lines that a service has written since a moment, by its host's clock."""
        arguments: records.LogsArguments = {"kind": kind, "since": since}
        result: records.LogsResult = self._perform("logs", arguments)
        return result["cause"]

    def _perform(
        self,
        task: str,
        given: Mapping[str, object],
        progress: records.Marks | None = None,
        *,
        with_addon_files: bool = False,
    ) -> Any:
        """Call the task again for as long as it has work pending."""
        arguments = {**given, "then_mark": progress} if progress else dict(given)
        site = None if TASKS[task].needs == "nothing" else self._description(with_addon_files)
        began, spoke, batches = time.monotonic(), 0.0, 0
        while True:
            result = self._call({"task": task, "arguments": arguments, "site": site})
            self._changed = self._changed or result.get("changed", False)
            if not (pending := result.get("pending")):
                break
            self.insist_on_a_live_run()
            if time.monotonic() - spoke > QUIET_SECONDS:
                spoke = time.monotonic()
                self.tell(pending)
            if "progress" in result:
                arguments["progress"] = result["progress"]
            elif result.get("waiting"):
                if time.monotonic() - began > self.settings["drain_timeout"]:
                    raise RolloutError(f"At rollout_drain_timeout there were still {pending}. Run again later.")
                time.sleep(2)
            elif (batches := batches + 1) == MOST_BATCHES:
                raise RolloutError(f"After {batches} rounds: {pending}. Run again to go on.")
        if result.get("notice"):
            self._warn(result["notice"])
        return result

    def _description(self, with_addon_files: bool) -> records.HostDescription:
        context, settings = self._context, self.settings
        return {
            "run": context["run"],
            "holds_lease": context.get("locked", False),
            "keeps_helper": context["keeps_helper"],
            "layout": settings["layout_data"],
            "user": settings["user"],
            "config_args": settings["config_args"],
            "drop_in": f"{settings['drop_in_dir']}/{DROP_IN_NAME}",
            "drop_in_options": context["drop_in_options"],
            "addon_root": settings["addon_root"],
            "addon_files": _controller.addon_files() if with_addon_files else {},
            "api_url": settings["api_url"],
            "api_ca": settings["api_ca_cert"] and Path(settings["api_ca_cert"]).read_text(encoding="utf-8"),
        }
