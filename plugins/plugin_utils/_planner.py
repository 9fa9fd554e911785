"""From the survey and the operator's goal to the plan that the roles follow."""

from __future__ import annotations

from ..module_utils._common import Json
from . import _checks, _permanence
from ._cloud import Cloud
from ._goal import Goal
from ._steps import ORDER, Steps

HELD_STEPS = ORDER[ORDER.index("unpin") :]


def plan(cloud: Cloud, run: Json) -> Json:
    goal = Goal(cloud, run)
    steps = Steps(goal).all()
    checks = _checks.run_all(goal, steps)
    holding = goal.settings["hold"] and not goal.rolling_back and not goal.committed
    due: list[str] = []
    for name, step in steps.items():
        step["held"] = bool(holding and step["todo"] and name in HELD_STEPS)
        step["run"] = bool(step["todo"]) and not step["held"] and not run["check_mode"]
        step["after"] = list(due)
        due += [name] if step["todo"] else []
    first = next(iter(cloud.hosts))
    return {
        "goal": describe_goal(goal),
        "layouts": {host: {key: cloud.settings[host][key] for key in ("layout", "preset")} for host in cloud.hosts},
        "checks": checks,
        "refusal": "\n".join(f"{check['message']} {check['remedy']}" for check in checks if check["level"] == "fail"),
        "steps": steps,
        "code": {host: {key: code[key] for key in ("location", "addon")} for host, code in goal.code.items()},
        "permanence": _permanence.files(goal),
        "origin": goal.origin,
        "can_put_back": bool(goal.moving) and not (goal.rolling_back or goal.committed or goal.needs_downtime),
        "can_check_fit": bool(steps["stage"]["fit"] and goal.install(first) and run["misfits"] is None),
        "dead_run": run["dead_run"],
        "lock_is_abandoned": bool(run["dead_run"] or "lapsed_lock" in cloud.marks) and not run["check_mode"],
        "journey": goal.journey,
        "jobs": cloud.database["jobs"],
        "rows_to_migrate": cloud.database["addon"]["rows_to_split"],
        "database_server": cloud.database["server"]["version"],
    }


def describe_goal(goal: Goal) -> str:
    addon = "with the add-on" if goal.has_addon else "without the add-on"
    if goal.rolling_back:
        return f"Back to Cinder {goal.old_version}, {addon}"
    if goal.release and goal.changes_release:
        layout = goal.settings["layout_data"]
        exactly = f" ({layout['target']})" if layout["target_is_named"] else ""
        return f"Cinder {goal.old_version} to {goal.release.name}{exactly}, {addon}"
    return f"Cinder {goal.old_version}, {addon}"
