"""Whether the trial can work."""

from __future__ import annotations

from ...module_utils._names import SIDE_BY_SIDE
from ...module_utils._text import some
from .._plan import trial
from .._plan.goal import Goal
from .._records import Steps
from .finding import Findings, fail


def can_work(goal: Goal, steps: Steps) -> Findings:
    known = {name for row in goal.cloud.rows for name in trial.names_to_skip(row) | trial.snapshots_to_skip(row)}
    if unknown := sorted(set(goal.settings["trial_skip"]) - known):
        yield fail(
            f"rollout_trial_skip names {some(unknown)}, which is no backend and no zone of a backup service.",
            f"Choose from {some(sorted(known), 20)}.",
        )
    if not (access := goal.known["api"].get("trial")) or not steps["verify"]["todo"]:
        return
    if "error" in access:
        yield fail(f"The trial cannot use its project. {access['error']}", "The project is rollout_trial_project.")
        return
    if missing := access["missing_types"]:
        yield fail(f"There is no volume type {some(missing)}.", "Correct rollout_canary_volume_type.")
    for resource, needed in _needs(goal).items():
        if (room := access["room"].get(resource, needed)) < needed:
            yield fail(
                f"The trial needs {needed} of its project's quota of {resource}, and {room} is left.",
                "Raise that quota, or name another project in rollout_trial_project.",
            )


def _needs(goal: Goal) -> dict[str, int]:
    errands = trial.once_more(goal)["errands"]
    volumes = sum(sorted(errand["copies"] for errand in errands)[-SIDE_BY_SIDE:])
    backups = sum(sorted(errand["copies"] for errand in errands if errand["backup"])[-SIDE_BY_SIDE:])
    return {
        "volumes": volumes,
        "snapshots": volumes,
        "gigabytes": 2 * volumes,
        "backups": backups,
        "backup_gigabytes": backups,
    }
