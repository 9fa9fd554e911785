"""Say what this host knows of a trial that failed: its own verdict, and the logs of its services that did the work."""

from __future__ import annotations

from ..module_utils._errors import RolloutError
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext, TaskResult, Trial, Verdict
from ..plugin_utils._report import trial as words


class ActionModule(HostAction):
    def act(self, host: HostContext, trial: Trial, verdicts: dict[str, Verdict], fails: bool) -> TaskResult:
        """Unless it `fails`, it answers with the logs."""
        reached = self.reach(host)
        logs = []
        for kind, since in words.suspects(verdicts).get(reached.name, {}).items():
            try:
                logs.append(words.logs(reached.name, kind, reached.logs(kind, since)))
            except RolloutError as error:
                logs.append(words.logs(reached.name, kind, f"They cannot be read. {error}"))
        own = words.failure(reached.name, verdicts.get(reached.name, {}))
        if fails and (own or logs):
            remedy = words.OLD_CODE if own and trial["is_old_code"] else ""
            raise RolloutError("\n".join(filter(None, (own, remedy, *logs))))
        if logs:
            self.say(logs, "red")
        return {"logs": logs}
