"""report.json: how a run ended, what it did, and what is left."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from ...module_utils._records import Job
from .._plan.steps import ORDER
from .._records import Check, ChosenLayout, Course, Plan
from . import next_commands, restarts
from .command import Command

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


class ReportedStep(TypedDict):
    name: str
    work: list[str]
    state: str


class Report(TypedDict):
    format: int
    action: str
    outcome: str
    headline: str
    error: str | None
    by: str
    started: str
    seconds: float
    goal: str | None
    layouts: dict[str, ChosenLayout]
    checks: list[Check]
    steps: list[ReportedStep]
    sql: list[str]
    rows_to_migrate: int | None
    running_jobs: list[Job]
    database_server: str | None
    dump: str | None
    untested_code: list[str]
    timeline: list[restarts.TimelineRow]
    deployment_settings: list[str]
    left_to_do: list[str]
    can_roll_back: bool
    next: list[next_commands.Choice]


@dataclass(frozen=True)
class Ending:
    """What is known only when a run ends. `given_up` is its rollout_give_up."""

    error: str | None
    seconds: float
    command: Command
    given_up: list[str]
    directory: Path


def build(course: Course, last: Plan | None, ending: Ending) -> Report:
    """`last` is the latest plan, of what is left."""
    run, first, entered, error = course["start"]["run"], course["first_plan"] or last, course["entered"], ending.error
    timeline = restarts.timeline(course["restarts"])
    left = {name: todo for name, todo in (last["todo"] if last else {}).items() if error or name not in entered}
    outcome = _outcome(course, last, list(left), error)
    rollout = last["rollout"] if last else None
    reversible = rollout is not None and rollout["state"] == "open"
    if not error:
        # The last plan may be from before the steps that begin and end the way back.
        reversible = (reversible or "pin" in entered) and not {"unpin", "verify"}.intersection(entered)
    checked = last if last and last["refusal"] and error else first
    jobs = [job["id"] for row in timeline for job in row.get("jobs", [])]
    give_up = list(dict.fromkeys([*ending.given_up, *jobs])) if jobs else []
    return {
        "format": FORMAT,
        "action": run["action"],
        "outcome": outcome,
        "headline": HEADLINES[outcome],
        "error": error,
        "by": run["who"],
        "started": run["since"],
        "seconds": ending.seconds,
        "goal": first["goal"] if first else None,
        "layouts": first["layouts"] if first else {},
        "checks": checked["checks"] if checked else [],
        "steps": [
            {"name": name, "work": entered.get(name) or left[name], "state": "left" if name in left else "done"}
            for name in ORDER
            if name in entered or name in left
        ],
        "sql": first["steps"]["schema_expand"]["sql"] if first else [],
        "rows_to_migrate": first["rows_to_migrate"] if first else None,
        "running_jobs": first["jobs"] if first else [],
        "database_server": first["database_server"] if first else None,
        "dump": course["dump"] or (rollout["dump"] if rollout else None),
        "untested_code": course["untested"],
        "timeline": timeline,
        "deployment_settings": [str(ending.directory / name) for name in deployment_files(last, outcome)],
        "left_to_do": [f"{name}: {line}" for name, todo in left.items() for line in todo],
        "can_roll_back": reversible,
        "next": next_commands.choices(ending.command, course["start"], outcome, left, give_up, reversible),
    }


def deployment_files(plan: Plan | None, outcome: str) -> dict[str, str]:
    """The settings for the operator's deployment tool, by file name, once the cloud is where they describe."""
    return plan["deployment_files"] if plan and outcome in ("done", "unchanged", "held") else {}


def _outcome(course: Course, last: Plan | None, left: list[str], error: str | None) -> str:
    if error and not course["entered"]:
        return "refused"
    if error:
        outcomes = {row["outcome"] for row in restarts.timeline(course["restarts"])}
        return "waiting" if "busy" in outcomes and "failed" not in outcomes else "failed"
    if course["start"]["dry_run"]:
        return "checked"
    if left:
        return "held" if last and set(left) <= set(last["held"]) else "partial"
    return "done" if course["entered"] else "unchanged"
