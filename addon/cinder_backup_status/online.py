"""The online migration, and its reverse: short set-based batches that walk the primary key."""

from __future__ import annotations

import functools
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from cinder_backup_status import rules, store
from cinder_backup_status.tables import backups, volumes

LOG = logging.getLogger(__name__)

BATCH = 200
PROGRESS_SECONDS = 2

# A backup's temporary clone is `backing-up` too. It takes no quota, and only its backup may touch it.
IN_OLD_FORM = volumes.c.status.in_(rules.BACKUP_STATUSES) & (
    (volumes.c.status != rules.BACKING_UP) | volumes.c.use_quota.is_not(sa.false())
)
TO_SPLIT = IN_OLD_FORM & volumes.c.backup_status.is_(None)
SPLIT = volumes.c.backup_status.is_not(None)
SPLIT_JOB = (
    SPLIT
    & volumes.c.backup_status.in_(rules.RUNNING)
    & sa.exists().where(backups.c.id == volumes.c.backup_status_owner, store.JOB_IS_RUNNING)
)
# Rows that agree in these fields, and in what they become, share one UPDATE.
COMPARED = ("status", "previous_status", "backup_status", "hold")

Batch = Sequence[store.Record]


class Counts(NamedTuple):
    rows_to_split: int
    split_rows: int = 0
    split_jobs: int = 0


def count(connection: sa.Connection, has_columns: bool = True) -> Counts:
    """One pass over the table."""
    conditions = (TO_SPLIT, SPLIT, SPLIT_JOB) if has_columns else (IN_OLD_FORM,)
    totals = (sa.func.count(sa.case((condition, 1))) for condition in conditions)
    candidates = IN_OLD_FORM | SPLIT if has_columns else IN_OLD_FORM
    found: store.Record = connection.execute(sa.select(*totals).where(~volumes.c.deleted, candidates)).one()
    return Counts(*found)


def migrate(engine: sa.Engine, fleet: list[store.Service], max_count: int | None, pause: float) -> int:
    with engine.connect() as connection:
        job_ids = {key: job.id for key, job in store.running_jobs(connection).items()}

    def split(connection: sa.Connection, batch: Batch) -> int:
        # `backups` has no index on the volume, so it is scanned once, above, and only checked here.
        ids = [job_ids[key] for record in batch if (key := (record.id, record.status)) in job_ids]
        jobs = store.running_jobs(connection, backups.c.id.in_(ids)) if ids else {}

        def event(record: store.Record) -> rules.Row:
            row, before_copy = store.as_row(record), store.hold_before_copy(cautious, record)
            job = jobs.get((record.id, record.status))
            if job is None:
                return rules.split(row, before_copy)
            copy_hold = rules.NOTHING if job.temp_volume_id else rules.SIZE if job.temp_snapshot_id else None
            return rules.split(row, before_copy, job.id, copy_hold)

        since = sa.func.coalesce(volumes.c.updated_at, volumes.c.created_at)
        updates = (u.where(store.GATE_IS_OPEN).values(backup_status_since=since) for u in _updates(batch, event))
        return sum(connection.execute(update).rowcount for update in updates)

    cautious = [service for service in fleet if service.before_copy == rules.VOLUME]
    return _walk(engine, TO_SPLIT, split, max_count, pause)


def fold(engine: sa.Engine, max_count: int | None, pause: float) -> int:
    def unsplit(connection: sa.Connection, batch: Batch) -> int:
        updates = _updates(batch, lambda record: rules.folded(store.as_row(record)))
        blank = {"backup_status_owner": None, "backup_status_since": None, "backup_status_touched": None}
        return sum(connection.execute(update.values(blank)).rowcount for update in updates)

    return _walk(engine, SPLIT & ~SPLIT_JOB, unsplit, max_count, pause)


def _updates(batch: Batch, event: Callable[[store.Record], rules.Row]) -> list[sa.Update]:
    groups = defaultdict(list)
    for record in batch:
        new = event(record)
        groups[_compared(store.as_row(record), None), _compared(new, new.owner)].append(record.id)
    return [store.compare_and_set(*rows, COMPARED).where(volumes.c.id.in_(ids)) for rows, ids in groups.items()]


def _compared(row: rules.Row, owner: str | None) -> rules.Row:
    return rules.Row(row.status, row.previous_status, row.backup_status, row.hold, owner)


def _walk(
    engine: sa.Engine, wanted: Any, apply: Callable[[sa.Connection, Batch], int], max_count: int | None, pause: float
) -> int:
    done, last_id, reported = 0, "", time.monotonic()
    while size := BATCH if max_count is None else min(BATCH, max_count - done):
        # The search can be long, so it is a plain read, outside the transaction that locks rows.
        with engine.connect() as connection:
            query = store.SELECT_ROWS.where(wanted, volumes.c.id > last_id).order_by(volumes.c.id).limit(size)
            batch = connection.execute(query).all()
        done += store.transact(engine, functools.partial(apply, batch=batch))  # type: ignore[call-arg]
        if len(batch) < size:
            break
        last_id = batch[-1].id
        if time.monotonic() - reported >= PROGRESS_SECONDS:
            LOG.info("%d rows done", done)
            reported = time.monotonic()
        time.sleep(pause)
    return done
