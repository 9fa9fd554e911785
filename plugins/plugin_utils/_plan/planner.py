"""From the survey and the operator's goal to the plan that the roles follow."""

from __future__ import annotations

from collections.abc import Mapping
from typing import cast

from ...module_utils._records import Kind
from .._checks import every_check
from .._input import window
from .._records import Circumstances, Plan, Step
from .._report import deployment_settings
from . import trial, way_back
from .cloud import Cloud
from .goal import Goal, is_reversible
from .steps import ORDER, StepPlanner

PAST_THE_HOLD = ORDER[ORDER.index("unpin") :]


def plan(cloud: Cloud, known: Circumstances) -> Plan:
    goal, dry_run = Goal(cloud, known), known["start"]["dry_run"]
    planner = StepPlanner(goal)
    steps = planner.all()
    checks = every_check.run(goal, steps)
    todo = {name: step["todo"] for name, step in cast(Mapping[str, Step], steps).items() if step["todo"]}
    holding = goal.settings["hold"] and not goal.rolling_back and not goal.committed
    held = [name for name in todo if holding and name in PAST_THE_HOLD]
    deadline = goal.settings["deadline"]
    settings = {host: cloud.settings[host] for host in cloud.hosts}
    return {
        "goal": describe_goal(goal),
        "way_back": way_back.in_words(goal) if todo else "",
        "can_roll_back": is_reversible(cloud.last_rollout),
        "stays_reversible": is_reversible(planner.last_record),
        "committed": goal.committed,
        "window": {
            "deadline": None if deadline is None else window.deadline(deadline, known["start"]["began"]),
            "max_waves": goal.settings["max_waves"],
        },
        "stops_cinder": goal.needs_downtime,
        "pauses_apis": bool(cloud.balancers and cloud.database["server"]["is_galera"] and not goal.needs_downtime),
        "layouts": {host: {"layout": own["layout"], "preset": own["preset"]} for host, own in settings.items()},
        "checks": checks,
        "refusal": "\n".join(f"{check['message']} {check['remedy']}" for check in checks if check["level"] == "fail"),
        "exits": _exits(goal),
        "steps": steps,
        "todo": todo,
        "held": held,
        "due": [name for name in todo if name not in held and not dry_run],
        "code": goal.code,
        "origin": goal.origin,
        "own_tool_hosts": [host for host, own in settings.items() if own["layout_data"].get("own_tool")],
        "deployment_files": deployment_settings.files(goal),
        "roster": trial.roster(goal),
        "can_put_back": bool(goal.moving) and not (goal.rolling_back or goal.committed or goal.needs_downtime),
        "can_check_fit": bool(steps["stage"]["fit"] and goal.target and not known["fit"]),
        "api": known["api"],
        "fit": known["fit"],
        "dump_problem": known["dump_problem"],
        "dead_run": known["dead_run"],
        "lock_is_abandoned": bool(known["dead_run"] or "lapsed_lock" in cloud.marks) and not dry_run,
        "rollout": goal.rollout,
        "jobs": cloud.database["jobs"],
        "rows_to_migrate": cloud.database["addon"]["rows_to_split"],
        "database_server": cloud.database["server"]["version"],
    }


def _exits(goal: Goal) -> dict[str, list[Kind]]:
    found: dict[str, list[Kind]] = {}
    for service in filter(goal.was_proven_by_this_run, goal.exited):
        found.setdefault(service.host, []).append(service.kind)
    return found


def describe_goal(goal: Goal) -> str:
    addon = "with the add-on" if goal.has_addon else "without the add-on"
    if goal.rolling_back:
        return f"Back to Cinder {goal.old_version}, {addon}"
    if goal.release and goal.changes_release:
        layout = goal.settings["layout_data"]
        exactly = f" ({layout['target']})" if layout["target_is_named"] else ""
        return f"Cinder {goal.old_version} to {goal.release.name}{exactly}, {addon}"
    return f"Cinder {goal.old_version}, {addon}"
