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
    "held": "Held; the way back is open",
    "paused": "Paused between waves",
    "interrupted": "Still running, or was cut short",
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
    paused_because: str | None
    by: str
    started: str
    seconds: float
    goal: str | None
    way_back: str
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
    # None while the run lasts, since it may pass its point of no return.
    can_roll_back: bool | None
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
    pause = course["pause"]
    done = set() if error else set(entered) - {pause and pause["step"]}
    left = {name: todo for name, todo in (last["todo"] if last else {}).items() if name not in done}
    outcome = _outcome(course, last, list(left), error)
    rollout = last["rollout"] if last else None
    reversible = bool(last and (last["can_roll_back"] if error else _can_roll_back(last, set(entered))))
    checked = last if last and last["refusal"] and error else first
    jobs = [job["id"] for row in timeline for job in row.get("jobs", [])]
    give_up = list(dict.fromkeys([*ending.given_up, *jobs])) if jobs else []
    return {
        "format": FORMAT,
        "action": run["action"],
        "outcome": outcome,
        "headline": HEADLINES[outcome],
        "error": error,
        "paused_because": pause and pause["reason"],
        "by": run["who"],
        "started": run["since"],
        "seconds": ending.seconds,
        "goal": first["goal"] if first else None,
        "way_back": last["way_back"] if last else "",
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


def interim(course: Course, plan: Plan, ending: Ending) -> Report:
    """What stands while the run lasts, and so if it is killed."""
    report, outcome = build(course, plan, ending), "interrupted"
    return {
        **report,
        "outcome": outcome,
        "headline": HEADLINES[outcome],
        "deployment_settings": [],
        "can_roll_back": None,
        "next": next_commands.choices(ending.command, course["start"], outcome, [], [], not plan["committed"]),
    }


def deployment_files(plan: Plan | None, outcome: str) -> dict[str, str]:
    """The settings for the operator's deployment tool, by file name, once the cloud is where they describe."""
    return plan["deployment_files"] if plan and outcome in ("done", "unchanged", "held") else {}


def _can_roll_back(last: Plan, entered: set[str]) -> bool:
    """The last plan may be from before the steps that open and shut the way back."""
    if "verify" in entered:
        return last["stays_reversible"]
    if "unpin" in entered and last["steps"]["unpin"]["commits"]:
        return False
    return last["can_roll_back"] or ("pin" in entered and not last["committed"])


def _outcome(course: Course, last: Plan | None, left: list[str], error: str | None) -> str:
    if error and not course["entered"]:
        return "refused"
    if error:
        outcomes = {row["outcome"] for row in restarts.timeline(course["restarts"])}
        return "waiting" if "busy" in outcomes and "failed" not in outcomes else "failed"
    if course["start"]["dry_run"]:
        return "checked"
    if course["pause"]:
        return "paused"
    if left:
        return "held" if last and set(left) <= set(last["held"]) else "partial"
    return "done" if course["entered"] else "unchanged"
