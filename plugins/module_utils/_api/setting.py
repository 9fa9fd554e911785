"""Sets or clears the backup status of many volumes, with a result for each."""

from __future__ import annotations

from collections.abc import Sequence

from .attachments import implied_statuses
from .changes import Change, apply_changes
from .client import Cinder
from .jobs import jobs_in_flight, with_restore_targets
from .model import PARTIAL_DATA, Job, Volume
from .results import SetResult, VolumeOutcome
from .set_rules import Goal, refusal
from .volumes import look_up, refuse_ambiguity

_STOCK_LIMITATION = (
    "Without the backup_status add-on, the value replaces the volume's single status, and `expected` is checked just "
    "before the write, not atomically with it."
)
_NOT_FOUND = "No volume has this id or name. Correct it, or leave it out."


def set_backup_status(cinder: Cinder, references: Sequence[str], goal: Goal, *, dry_run: bool) -> SetResult:
    cinder.require_admin("set a backup status")
    matches = look_up(cinder, references)
    refuse_ambiguity(matches)
    volumes = {found[0].id: found[0] for found in matches.values() if found}
    differing = [volume for volume in volumes.values() if volume.backup_status != goal.backup_status]

    jobs = _jobs_by_volume(cinder, differing) if differing and not goal.force else {}
    refusals = {volume.id: refusal(volume, goal, jobs.get(volume.id), addon=cinder.addon) for volume in differing}
    errors = {volume_id: reason for volume_id, reason in refusals.items() if reason}
    allowed = [volume for volume in differing if volume.id not in errors]
    implied = {} if cinder.addon or goal.backup_status else implied_statuses(cinder, allowed)
    changes = [Change(volume, goal.backup_status, implied.get(volume.id, volume.status)) for volume in allowed]
    if not dry_run:
        errors.update(apply_changes(cinder, changes))
    done = {change.volume.id: change for change in changes if change.volume.id not in errors}

    rows = [_row(volume, done.get(volume.id), errors.get(volume.id)) for volume in volumes.values()]
    rows += [_missing_row(reference) for reference, found in matches.items() if not found]
    result: SetResult = {
        "changed": bool(done),
        "addon": cinder.addon,
        "limitations": [] if cinder.addon else [_STOCK_LIMITATION],
        "volumes": rows,
        "diff": {
            "before": {volume_id: change.volume.backup_status for volume_id, change in done.items()},
            "after": dict.fromkeys(done, goal.backup_status),
        },
        "warnings": _partial_data_warnings(list(done.values())),
    }
    if failed := [row for row in rows if row["failed"]]:
        first = f"{failed[0]['id'] or failed[0]['name']}: {failed[0]['msg']}"
        result.update({"failed": True, "msg": f"{len(failed)} of {len(rows)} volumes failed. The first, {first}"})
    return result


def _jobs_by_volume(cinder: Cinder, volumes: Sequence[Volume]) -> dict[str | None, Job]:
    return {job.holds: job for job in with_restore_targets(cinder, jobs_in_flight(cinder, services=()), volumes)}


def _row(volume: Volume, change: Change | None, error: str | None) -> VolumeOutcome:
    after = change or volume
    return {
        "id": volume.id,
        "name": volume.name,
        "status": after.status,
        "backup_status": after.backup_status,
        "previous_backup_status": volume.backup_status,
        "changed": change is not None,
        "failed": error is not None,
        "msg": error,
    }


def _missing_row(reference: str) -> VolumeOutcome:
    return {
        "id": None,
        "name": reference,
        "status": None,
        "backup_status": None,
        "previous_backup_status": None,
        "changed": False,
        "failed": True,
        "msg": _NOT_FOUND,
    }


def _partial_data_warnings(changes: Sequence[Change]) -> list[str]:
    ids = [
        c.volume.id for c in changes if c.volume.backup_status in PARTIAL_DATA and c.backup_status not in PARTIAL_DATA
    ]
    return [f"A restore to these volumes did not finish, so their data may be partial: {', '.join(ids)}"] if ids else []
