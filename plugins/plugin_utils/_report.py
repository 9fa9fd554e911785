"""What a run tells the operator: the plan before, and the report after."""

from __future__ import annotations

from ..module_utils._common import Json, binary, describe_jobs, duration
from ._command import Command, Option
from ._steps import ORDER

FORMAT = 1
HEADLINES = {
    "done": "Done",
    "unchanged": "Nothing to do",
    "checked": "Checked; nothing was changed",
    "held": "Held before the point of no return",
    "partial": "The chosen steps are done",
    "refused": "Refused; nothing was changed",
    "waiting": "Stopped safely: a job is still running",
    "failed": "Failed",
}
RETRIES = {
    "refused": "Once that is fixed",
    "failed": "Once that is fixed, to resume",
    "waiting": "Once it has ended, to finish",
}


def plan_lines(plan: Json) -> list[str]:
    lines = [f"Goal: {plan['goal']}"]
    for name, step in plan["steps"].items():
        label = f"{name} (held)" if step["held"] else name
        lines += [f"  {label if number == 0 else '':<24}{line}" for number, line in enumerate(step["todo"])]
    if len(lines) == 1:
        lines.append("  The cloud is already there.")
    lines += [f"SQL: {' '.join(statement.split())}" for statement in plan["steps"]["schema_expand"]["sql"]]
    if plan["jobs"]:
        lines.append(f"Running jobs: {describe_jobs(plan['jobs'])}")
    layouts = {own["layout"] + (f" ({own['preset']})" if own["preset"] else "") for own in plan["layouts"].values()}
    lines.append(f"Layout: {', '.join(sorted(layouts))}")
    levels = [check["level"] for check in plan["checks"]]
    lines.append(f"Checks: {levels.count('pass')} passed, {levels.count('warn')} warned, {levels.count('fail')} failed")
    return lines + [
        f"Warning: {check['message']} {check['remedy']}" for check in plan["checks"] if check["level"] == "warn"
    ]


def build(
    run: Json, first: Json | None, last: Json | None, entered: Json, waves: list[Json], error: str | None
) -> Json:
    """`first` is the first plan, `last` the plan of what is left, and `entered` the work of each step begun."""
    timeline = [
        {"wave": number, "host": host, "service": binary(kind), "put_back": wave["put_back"], **event}
        for number, wave in enumerate(waves, 1)
        for host, events in wave["hosts"].items()
        for kind, event in events.items()
        if event["outcome"] != "deferred"
    ]
    left = {name: step for name, step in (last["steps"] if last else {}).items() if step["todo"]}
    if not error:
        left = {name: step for name, step in left.items() if name not in entered}
    outcome = _outcome(run, entered, left, timeline, error) if last or error else "partial"
    journey = last and last["journey"]
    reversible = bool(journey and journey["state"] == "open")
    if not error:
        # The last plan may be from before the steps that begin and end the way back.
        reversible = (reversible or "pin" in entered) and not {"unpin", "verify"}.intersection(entered)
    return {
        "format": FORMAT,
        "action": run["action"],
        "outcome": outcome,
        "headline": HEADLINES[outcome],
        "error": error,
        "by": run["who"],
        "started": run["since"],
        "seconds": run["seconds"],
        "goal": first and first["goal"],
        "layouts": first["layouts"] if first else {},
        "checks": (last if last and last["refusal"] and error else first or {}).get("checks", []),
        "steps": [
            {"name": name, "work": entered.get(name) or left[name]["todo"], "state": "left" if name in left else "done"}
            for name in ORDER
            if name in entered or name in left
        ],
        "sql": first["steps"]["schema_expand"]["sql"] if first else [],
        "rows_to_migrate": first and first["rows_to_migrate"],
        "running_jobs": first["jobs"] if first else [],
        "database_server": first and first["database_server"],
        "dump": run["dump"] or (journey and journey["dump"]),
        "untested_code": run["untested"],
        "timeline": timeline,
        "deployment_settings": [str(run["directory"] / name) for name in permanence(last, outcome)],
        "left_to_do": [f"{name}: {line}" for name, step in left.items() for line in step["todo"]],
        "can_roll_back": reversible,
        "next": _next(run, outcome, reversible, timeline, left),
    }


def permanence(plan: Json | None, outcome: str) -> dict[str, str]:
    """The settings for the operator's deployment tool, by file name, once the cloud is where they describe."""
    return dict(plan["permanence"]) if plan and outcome in ("done", "unchanged", "held") else {}


def closing_lines(report: Json, page: str) -> list[str]:
    lines = [
        f"{report['headline']}. "
        + (f"{report['goal']}. " if report["goal"] else "")
        + f"({duration(report['seconds'])})"
    ]
    if report["error"]:
        lines.append(report["error"])
    if report["untested_code"]:
        lines.append("The add-on relies on code of the target that it has not been tested with:")
        lines += [f"  {line}" for line in report["untested_code"]]
    if report["dump"]:
        lines.append(f"Database dump: {report['dump']}")
    for file in report["deployment_settings"]:
        lines.append(f"Before your deployment tool runs again, give it: {file}")
    return [*lines, *(f"{choice['purpose']}: {choice['command']}" for choice in report["next"]), f"Report: {page}"]


def trouble(waves: list[Json]) -> str:
    """Why the roll cannot be called finished, or nothing."""
    lines = []
    for wave in waves:
        for host, events in wave["hosts"].items():
            for kind, event in events.items():
                name = f"{binary(kind)} on {host}"
                if event["outcome"] == "busy":
                    lines.append(
                        f"{name} was left running for {describe_jobs(event['jobs']) or 'a stream of requests'}."
                    )
                elif event["outcome"] == "failed":
                    verb = "did not come up on its old code either" if wave["put_back"] else "did not come up"
                    lines.append(f"{name} {verb}: {event['problem']}. From its logs:\n{event['log']}")
                elif wave["put_back"]:
                    lines.append(f"{name} is back on its old code, and serving.")
    return "\n".join(lines)


def _outcome(run: Json, entered: Json, left: Json, timeline: list[Json], error: str | None) -> str:
    if error:
        outcomes = {event["outcome"] for event in timeline}
        return "refused" if not entered else "waiting" if "busy" in outcomes and "failed" not in outcomes else "failed"
    if run["check_mode"]:
        return "checked"
    if left:
        return "held" if all(step["held"] for step in left.values()) else "partial"
    return "done" if entered else "unchanged"


def _next(run: Json, outcome: str, reversible: bool, timeline: list[Json], left: Json) -> list[Json]:
    """After an error the command is the same one, so that pasting it never does more than was asked for."""
    same: Command = run["command"]
    choices: list[tuple[str, Command]] = []
    if outcome in RETRIES:
        choices.append((RETRIES[outcome], same))
    elif outcome == "checked" and left:
        same = same.without("--check")
        if "stage" in left and same == same.of_every_step():
            choices.append(("To stage it, which restarts nothing", same.adding(Option("--tags", "stage"))))
        choices.append(("To do it", same))
    elif outcome == "partial" and run["action"] == "upgrade" and "rolling_restart" in left:
        choices.append(("In the window, first look at the cloud", same.for_playbook("status")))
        choices.append(("Then, to roll and hold", same.of_every_step().setting("rollout_hold", "true")))
    elif outcome == "held":
        choices.append(("To finish", same.of_every_step().setting("rollout_hold", "false")))
    elif outcome == "partial" and left:
        choices.append(("To finish", same.of_every_step()))
    if outcome == "waiting" and (jobs := [job["id"] for event in timeline for job in event.get("jobs", [])]):
        given_up = ",".join(dict.fromkeys([*run["give_up"], *jobs]))
        choices.append(("To give the job up, which loses it", same.setting("rollout_give_up", given_up)))
    if reversible and run["action"] == "upgrade":
        choices.append(("To go back", same.for_playbook("rollback")))
    hint = " (set each HIDDEN_ variable to the value that you gave)" if same.hides_values else ""
    return [{"purpose": purpose + hint, "command": str(command)} for purpose, command in choices]
