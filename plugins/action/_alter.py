"""One try to add or drop the add-on's columns on Galera, while the APIs are paused.

The call without `pauses` comes before the pause. It gets the host ready, and compares its clock with the controller's.
"""

from __future__ import annotations

import time
from collections.abc import Mapping

from ..plugin_utils._host import SCHEMA_COMMANDS
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import ApiPause, HostContext

# For each try, the age under which a job is waited for. An older one seldom writes at that very instant.
JOB_SECONDS = (60, 60, 60, 10, 10, 10)
BETWEEN_TRIES_SECONDS = 5


class ActionModule(HostAction):
    def act(
        self, host: HostContext, verb: str, tries: int, pauses: dict[str, ApiPause] | None = None, offset: float = 0
    ) -> Mapping[str, object]:
        first = self.reach(host)
        if pauses is None:
            time.sleep(BETWEEN_TRIES_SECONDS if tries else 0)
            return {"offset": first.get_ready_to_alter()["clock"] - time.monotonic()}
        is_last = tries + 1 == len(JOB_SECONDS) or not all(pause["is_possible"] for pause in pauses.values())
        obstacle = "; ".join(pause["obstacle"] for pause in pauses.values() if pause["obstacle"])
        if is_last or not obstacle:
            result = first.alter(
                {
                    "args": list(SCHEMA_COMMANDS[verb]),
                    "until": min(pause["until"] for pause in pauses.values()) + offset,
                    "job_seconds": JOB_SECONDS[tries],
                    "regardless": is_last,
                }
            )
            obstacle = obstacle or result["obstacle"]
        if obstacle and not is_last:
            first.tell(f"no quiet moment for the ALTER yet: {obstacle}")
            return {"tries": tries + 1}
        if obstacle:
            self._display.warning(
                f"The volumes table was changed without a quiet moment: {obstacle}. "
                "Galera may have aborted a request or a job. Look for `Deadlock` in Cinder's logs."
            )
        return {**first.result, "tries": 0}
