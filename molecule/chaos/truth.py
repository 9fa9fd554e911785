"""The third invariant: a run's exit code and its report are true of the cloud."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from chaos.seeds import Action, Fault

ENDED_WELL = ("done", "unchanged")
RELEASES: dict[Action, str] = {"upgrade": "29", "rollback": "28"}


def untruths(
    action: Action, fault: Fault | None, code: int, report: Mapping[str, Any], releases: Mapping[tuple[str, str], str]
) -> Iterator[str]:
    """`releases` has what each host and binary has loaded. A run that ended well must also be found settled."""
    outcome, goal = report["outcome"], RELEASES[action]
    moved = {service for service, release in releases.items() if release == goal}
    was_ended = fault in ("kill_controller", "ctrl_c")
    if report["action"] != action:
        yield f"the report is of {report['action']}"
    # A signal can come between the report and the exit.
    if (code == 0) != (outcome in ENDED_WELL) and not (was_ended and code):
        yield f"exit {code} with the outcome {outcome}"
    if outcome not in (*ENDED_WELL, *(["interrupted"] if was_ended else ["failed", "waiting", "refused"])):
        yield f"the outcome is {outcome}"
    if outcome in ("failed", "waiting", "refused") and not (report["error"] and report["next"]):
        yield f"{outcome}, without a cause or without a command to go on with"
    if outcome == "refused" and moved:
        yield f"refused, yet {sorted(moved)} run {goal}"
    rolled = {"name": "rolling_restart", "state": "done"}
    if (outcome in ENDED_WELL or any(rolled.items() <= step.items() for step in report["steps"])) and (
        behind := releases.keys() - moved
    ):
        yield f"the roll is called done, yet {sorted(behind)} do not run {goal}"
    for service, row in {(row["host"], row["service"]): row for row in report["timeline"]}.items():
        if row["outcome"] == "serving" and (service in moved) == row["put_back"]:
            yield f"{service} runs {releases[service]}, against the timeline"
    if action == "upgrade" and moved and outcome != "interrupted" and not report["can_roll_back"]:
        yield "the way back is called closed"
