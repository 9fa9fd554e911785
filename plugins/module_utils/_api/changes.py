"""Writes volumes' statuses, each only if the volume is still as it was when the change was decided."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from .client import Cinder
from .errors import CloudError, Conflict
from .model import Volume
from .parallel import batches, in_parallel
from .volumes import IDS_PER_REQUEST, by_id

CHANGED_MEANWHILE = "The volume changed while the task ran, and was left alone. Look at it, then run again."


@dataclass(frozen=True)
class Change:
    volume: Volume
    backup_status: str | None
    status: str | None


def apply_changes(cinder: Cinder, changes: Sequence[Change]) -> dict[str, str]:
    """Returns the reason for each that failed, by volume id."""
    errors: dict[str, str] = {}
    cloud_error = None
    for batch in batches(changes, IDS_PER_REQUEST):
        ids = [change.volume.id for change in batch]
        try:
            current = {} if cloud_error else by_id(cinder, ids)
        except CloudError as error:
            cloud_error = f"Not tried. {error}"
        outcomes = [cloud_error] * len(ids) if cloud_error else in_parallel(partial(_apply, cinder, current), batch)
        errors.update((volume_id, outcome) for volume_id, outcome in zip(ids, outcomes) if outcome)
    return errors


def _apply(cinder: Cinder, current: dict[str, Volume], change: Change) -> str | None:
    # `expected` alone would take the next job's mark for the last one's. The time and the owner tell them apart.
    if current.get(change.volume.id) != change.volume:
        return CHANGED_MEANWHILE
    try:
        _write(cinder, change)
    except CloudError as error:
        return f"{CHANGED_MEANWHILE} {error}" if isinstance(error, Conflict) else str(error)
    return None


def _write(cinder: Cinder, change: Change) -> None:
    act = partial(cinder.act, "volumes", change.volume.id)
    before = change.volume.backup_status
    if not cinder.addon or change.backup_status == before:
        # Backwards compatibility: stock Cinder 25 to 29 takes a backup status here too. Goes with stock support.
        # Never send attach_status: `detached` removes a running server's attachments.
        act("os-reset_status", status=change.backup_status or change.status)
    elif change.backup_status:
        act("os-set_backup_status", backup_status=change.backup_status, expected=before)
    else:
        act("os-unset_backup_status", expected=before)
