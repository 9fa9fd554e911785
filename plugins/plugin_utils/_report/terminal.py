"""What a run prints: the plan, and its last lines."""

from __future__ import annotations

from ...module_utils._jobs import describe_jobs
from ...module_utils._text import duration
from .._records import Plan
from .summary import Report


def plan_lines(plan: Plan) -> list[str]:
    lines = [f"Goal: {plan['goal']}"]
    for name, todo in plan["todo"].items():
        label = f"{name} (held)" if name in plan["held"] else name
        lines += [f"  {label if number == 0 else '':<24}{line}" for number, line in enumerate(todo)]
    if len(lines) == 1:
        lines.append("  The cloud is already there.")
    lines += filter(None, [plan["way_back"]])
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


def untested_lines(untested: list[str]) -> list[str]:
    heading = "The add-on relies on code of the target that it has not been tested with:"
    return [heading, *(f"  {line}" for line in untested)] if untested else []


def closing_lines(report: Report, page: str) -> list[str]:
    lines = [
        f"{report['headline']}. "
        + (f"{report['goal']}. " if report["goal"] else "")
        + f"({duration(report['seconds'])})"
    ]
    lines += filter(None, [report["error"], report["paused_because"]])
    lines += untested_lines(report["untested_code"])
    if report["dump"]:
        lines.append(f"Database dump: {report['dump']}")
    for file in report["deployment_settings"]:
        lines.append(f"Before your deployment tool runs again, give it: {file}")
    return [*lines, *(f"{choice['purpose']}: {choice['command']}" for choice in report["next"]), f"Report: {page}"]
