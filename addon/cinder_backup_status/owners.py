"""Which backup is behind a backup status, and who may be told."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from cinder_backup_status import model, rules, store
from cinder_backup_status.tables import backups

OWNER = "backup_status_owner"


def foreign(context: Any, backup_ids: Iterable[str | None]) -> set[str]:
    """Those that the caller cannot see: an administrator's, or the donor's after a transfer."""
    ids = [each for each in backup_ids if each]
    if context.is_admin or not ids:
        return set()
    query = sa.select(backups.c.id).where(backups.c.id.in_(ids), backups.c.project_id != context.project_id)
    with model.engine().connect() as connection:
        return set(connection.scalars(query))


def complete(context: Any, shown: list[dict[str, Any]]) -> None:
    """Gives a page of shown volumes their owners, in at most two queries."""
    # Backwards compatibility: the old form of Cinder 25 to 29 records no owner; goes with the gate.
    if unknown := [each for each in shown if not each[OWNER] and each["backup_status"] in rules.RUNNING]:
        ids = [each["id"] for each in unknown]
        with model.engine().connect() as connection:
            jobs = store.running_jobs(connection, backups.c.volume_id.in_(ids) | backups.c.restore_volume_id.in_(ids))
        for each in unknown:
            job = jobs.get((each["id"], each["backup_status"]))
            each[OWNER] = job.id if job else None
    hidden = foreign(context, (each[OWNER] for each in shown))
    for each in shown:
        if each[OWNER] in hidden:
            each[OWNER] = None
