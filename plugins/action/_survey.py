"""Look at a host's Cinder, at its HAProxy and, from the first host, at the database. Changes nothing.

An error is returned, not raised, so that a report can still be made from what the other hosts said.
"""

from __future__ import annotations

from ..module_utils._errors import RolloutError
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._records import HostContext, Survey
from ..plugin_utils._report.restarts import about


class ActionModule(HostAction):
    def act(self, host: HostContext) -> Survey:
        reached, survey = self.reach(host), Survey()
        try:
            if host["is_cinder"]:
                found = reached.survey()
                survey["cinder"], survey["database"] = found["survey"], found["database"]
            if host["is_balancer"]:
                survey["balancer"] = reached.survey_haproxy()["survey"]
        except RolloutError as error:
            survey["error"] = about(host["name"], str(error))
        return survey
