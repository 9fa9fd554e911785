"""Check the surveyed cloud, and plan what is left to do. Changes nothing.

Once a run, this also tries the API, a dump that is due, and the add-on as soon as the first host has the target. If a
host could not be surveyed, the `previous` plan stands, with that as its refusal.
"""

from __future__ import annotations

from ..module_utils import _controller
from ..module_utils._errors import RolloutError
from ..plugin_utils import _api
from ..plugin_utils._host import Host
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._plan import planner
from ..plugin_utils._plan.cloud import Cloud, surveyed
from ..plugin_utils._records import Circumstances, Fleet, HostContext, Plan, Restarts, Start, Survey
from ..plugin_utils._report import terminal
from ..plugin_utils._report.restarts import last_outcomes


class ActionModule(HostAction):
    def act(
        self,
        host: HostContext,
        start: Start,
        fleet: Fleet,
        surveys: dict[str, Survey],
        restarts: list[Restarts],
        previous: Plan | None,
    ) -> Plan:
        try:
            plan = self._plan(self.reach(host), start, _cloud(fleet, surveys), restarts, previous)
        except RolloutError as error:
            if not previous:
                raise
            return {**previous, "refusal": str(error)}
        # A dry run shows the plan last.
        if not (previous or plan["refusal"] or start["dry_run"]) and "preflight" in start["steps"]:
            self.say(terminal.plan_lines(plan))
        return plan

    def _plan(self, first: Host, start: Start, cloud: Cloud, restarts: list[Restarts], previous: Plan | None) -> Plan:
        holder = cloud.lock_holder
        known: Circumstances = {
            "start": start,
            "api": previous["api"] if previous else _api.try_access(first.settings),
            "fit": previous["fit"] if previous else None,
            "dump_problem": previous["dump_problem"] if previous else None,
            "dead_run": holder["id"] if holder and _controller.is_dead(holder) else None,
            "outcomes": last_outcomes(restarts),
        }
        plan = planner.plan(cloud, known)
        if plan["steps"]["pin"]["dump"] and known["dump_problem"] is None:
            known["dump_problem"] = first.try_dump()["problem"]
            plan = planner.plan(cloud, known)
        if not plan["can_check_fit"]:
            return plan
        fit = first.fit_addon({"location": plan["code"][first.name]["location"]})
        if fit["untested"]:
            self.say(terminal.untested_lines(fit["untested"]))
        return planner.plan(cloud, {**known, "fit": {"misfits": fit["misfits"], "untested": fit["untested"]}})


def _cloud(fleet: Fleet, surveys: dict[str, Survey]) -> Cloud:
    database = surveys[fleet["first"]].get("database")
    errors = [survey["error"] for survey in surveys.values() if "error" in survey]
    if errors or not database:
        raise RolloutError("\n".join(errors))
    return surveyed(fleet, surveys, database)
