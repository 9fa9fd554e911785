"""Decides whether one volume's backup status may be set. Pure."""

from __future__ import annotations

from dataclasses import dataclass

from .model import ERROR_BACKING_UP, ERROR_RESTORING, JOB_MARKS, NONE, Job, Volume


@dataclass(frozen=True)
class Goal:
    backup_status: str | None
    expected: str | None = None  # None: anything. NONE: no backup status.
    force: bool = False


def refusal(volume: Volume, goal: Goal, job: Job | None, *, addon: bool) -> str | None:
    """Why a volume that differs from the goal must stay as it is, if it must."""
    current = volume.backup_status or NONE
    if goal.expected not in (None, current):
        return f"Its backup status is {current}, not the expected {goal.expected}. Look at it, then run again."
    at_rest = volume.status in ("available", "in-use")
    if addon and not at_rest and goal.backup_status not in (None, ERROR_BACKING_UP):
        return f"Its status is {volume.status}, and {goal.backup_status} needs available or in-use. Wait, or reset it."
    if goal.force:
        return None
    if job:
        return (
            f"The {job.operation} job of backup {job.id} owns it and is not known to be dead. "
            "Wait for it, run the repair playbook, or set force."
        )
    if volume.copy_of:
        return f"It is a backup's temporary clone of volume {volume.copy_of}. Run the repair playbook, or set force."
    if current in JOB_MARKS:
        return (
            f"It is {current}, and nothing proves that its job is gone: a backup that was reset or force-deleted "
            "can go on copying. Wait, run the repair playbook, or set force."
        )
    if current == ERROR_RESTORING:
        return (
            "A restore to it failed, so its data may be partial. "
            "Delete it and restore the backup to a new volume, or set force."
        )
    # Backwards compatibility: stock Cinder 25 to 29 has a single status. Goes with stock support.
    if not addon and not at_rest:
        return (
            f"Its status is {volume.status}, which stock Cinder would lose for good. "
            "Wait until it is available or in-use, or set force."
        )
    return None
