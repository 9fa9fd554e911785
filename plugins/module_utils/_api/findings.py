"""What repair can find, in the words that the operator reads."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from .model import age
from .results import ReportedFinding

RESET, MANUAL, NO_ACTION = "reset", "manual", "none"


class Kind(NamedTuple):
    action: str
    stuck: bool
    diagnosis: str
    remedy: str | None = None


class Word(NamedTuple):
    """What the operator can name, to say that a job is gone: one of the module's options, and its value."""

    option: str
    value: str


# The remedy of a finding that asks for a word ends in a condition, which the word completes.
KINDS = {
    # Backups
    "dead_backup": Kind(RESET, True, "The backup will never finish: {cause}."),
    "dead_restore": Kind(RESET, True, "The restore to volume {volume_id} will never finish: {cause}."),
    "dead_restore_without_target": Kind(
        RESET,
        True,
        "The restore will never finish: {cause}. No volume is marked as its target any more.",
        "If someone reset the target's status, its data may be partial: restore it again.",
    ),
    "dead_delete": Kind(RESET, True, "The deletion will never finish: {cause}.", "Delete the backup again."),
    "never_picked_up": Kind(
        MANUAL,
        True,
        "No backup service ever took this backup, and Cinder ignores a reset of such a one: {cause}.",
        "It holds no data. Hand it to a live service with `openstack volume backup set --state error {id}`, "
        "then run `openstack volume backup delete --force {id}`.",
    ),
    "no_backup_service": Kind(
        MANUAL,
        True,
        "The {operation} will never finish ({cause}), and the API cannot reset it: "
        "no backup service is up and enabled in its zone.",
        "Start or enable a cinder-backup service in that zone, then run the repair again.",
    ),
    "host_silent": Kind(
        MANUAL,
        False,
        "The backup service on {host} has been silent{silence}. A busy one is silent too, "
        "so its {operation} may still be running.",
        "Look at that host. If cinder-backup is running, leave it. If it is stopped, start it, and it cleans up its "
        "own jobs. Only if it must stay stopped, or the host is off",
    ),
    "host_removed": Kind(
        MANUAL,
        False,
        "Its backup service is no longer in the services table. Removing the row stops no process, "
        "so its {operation} may still be running.",
        "Look at the host that was removed. Only if cinder-backup is stopped there, or the host is off",
    ),
    "awaiting_device": Kind(
        MANUAL,
        False,
        "The backup has waited {duration} for cinder-volume to prepare the volume. "
        "A slow clone looks the same as one that was killed.",
        "Look at cinder-volume. Only if its log shows no work on it",
    ),
    "long_running": Kind(
        MANUAL,
        False,
        "The {operation} has been {activity} for {duration}, but nothing proves that it is dead.",
        "Look at {service}. Only if its log shows no work on it",
    ),
    # Volumes and snapshots
    "job_unknown": Kind(
        MANUAL,
        False,
        "It has been {status} for {duration}, and no backup shows a job on it. "
        "A backup that was reset or force-deleted shows none, yet can go on copying.",
        "A job that is running clears this when it ends. Only if no backup service is still at work on it",
    ),
    "orphaned": Kind(RESET, True, "It has been backing-up for {duration}, and its job is gone."),
    "interrupted_restore": Kind(
        RESET,
        True,
        "Its restore is gone, so its data may be partial. It must stay unusable.",
        "Delete it and restore the backup to a new volume.",
    ),
    "too_recent": Kind(
        NO_ACTION,
        False,
        "It changed only {duration} ago, so a job may be starting on it.",
        "Run the repair again after `min_age`.",
    ),
    "failed_restore": Kind(
        MANUAL,
        False,
        "A restore to it failed, so its data may be partial.",
        "Delete it and restore the backup to a new volume: for an encrypted backup, one of the original's type. "
        "`openstack volume message list` may give the cause.",
    ),
    "failed_backup": Kind(NO_ACTION, False, "Its last backup failed. That blocks nothing, and the next one clears it."),
    "blocked_by_failed_backup": Kind(RESET, True, "A backup of it failed, and stock Cinder now refuses to use it."),
    "wrong_status": Kind(RESET, True, "Its status is {status}, but its attachments say {target}."),
    "leftover_copy": Kind(
        MANUAL,
        False,
        "It is a backup's temporary copy of volume {volume_id}, and no backup of that volume is in flight.",
        "Free its space with `openstack {command} delete --force {id}`.",
    ),
}


@dataclass(frozen=True)
class Finding:
    code: str
    resource: str
    id: str
    name: str | None
    status: str | None
    volume_id: str | None
    since: datetime
    target: str | None
    diagnosis: str
    remedy: str | None
    word: Word | None = None

    @property
    def action(self) -> str:
        return KINDS[self.code].action

    @property
    def stuck(self) -> bool:
        return KINDS[self.code].stuck

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal in two surveys only if nothing happened to the resource between them."""
        return self.code, self.id, self.status, self.since, self.target

    def report(self, now: datetime, *, command: str | None, applied: bool, error: str | None) -> ReportedFinding:
        return {
            "resource": self.resource,
            "id": self.id,
            "name": self.name,
            "status": self.status,
            "volume_id": self.volume_id,
            "age": age(self.since, now),
            "code": self.code,
            "diagnosis": self.diagnosis,
            "stuck": self.stuck,
            "action": self.action,
            "target": self.target,
            "remedy": self.remedy,
            "command": command,
            "applied": applied,
            "error": error,
        }


def duration(seconds: int) -> str:
    for size, unit in ((86400, "days"), (3600, "hours"), (60, "minutes")):
        if seconds >= 2 * size:
            return f"{seconds // size} {unit}"
    return f"{seconds} s"
