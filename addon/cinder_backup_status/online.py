"""The online migration, and its reverse: short set-based batches that walk the primary key."""

from __future__ import annotations

import contextlib
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from cinder_backup_status import rules, store
from cinder_backup_status.tables import backups, volumes

LOG = logging.getLogger(__name__)

# The most rows that one UPDATE locks.
BATCH = 200
# At full speed, several batches are read together: their rows fall into fewer and fuller UPDATEs.
READ_AHEAD = 5 * BATCH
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


class Pace(NamedTuple):
    max_count: int | None = None
    max_seconds: float | None = None
    pause: float = 0


class Group(NamedTuple):
    update: sa.Update
    ids: list[str]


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


def migrate(engine: sa.Engine, fleet: list[store.Service], pace: Pace) -> int:
    with engine.connect() as connection:
        job_ids = {key: job.id for key, job in store.running_jobs(connection).items()}

    def split(connection: sa.Connection, batch: Batch) -> list[Group]:
        # `backups` has no index on the volume, so it is scanned once, above, and only checked here.
        ids = [job_ids[key] for record in batch if (key := (record.id, record.status)) in job_ids]
        jobs = store.running_jobs(connection, backups.c.id.in_(ids)) if ids else {}

        def event(record: store.Record) -> rules.Row:
            job = jobs.get((record.id, record.status))
            return rules.split(store.as_row(record), store.hold_before_copy(copying, record), job.id if job else None)

        since = sa.func.coalesce(volumes.c.updated_at, volumes.c.created_at)
        return _groups(batch, event, {"backup_status_since": since}, store.GATE_IS_OPEN)

    copying = store.copying_backends(fleet)
    return _walk(engine, TO_SPLIT, split, pace)


def fold(engine: sa.Engine, pace: Pace) -> int:
    def unsplit(connection: sa.Connection, batch: Batch) -> list[Group]:
        blank = {"backup_status_owner": None, "backup_status_since": None, "backup_status_touched": None}
        return _groups(batch, lambda record: rules.folded(store.as_row(record)), blank)

    return _walk(engine, SPLIT & ~SPLIT_JOB, unsplit, pace)


def _groups(batch: Batch, event: Callable[[store.Record], rules.Row], values: Any, *conditions: Any) -> list[Group]:
    groups = defaultdict(list)
    for record in batch:
        new = event(record)
        groups[_compared(store.as_row(record), None), _compared(new, new.owner)].append(record.id)
    return [
        Group(store.compare_and_set(*rows, COMPARED).where(*conditions).values(values), ids[start : start + BATCH])
        for rows, ids in groups.items()
        for start in range(0, len(ids), BATCH)
    ]


def _compared(row: rules.Row, owner: str | None) -> rules.Row:
    return rules.Row(row.status, row.previous_status, row.backup_status, row.hold, owner)


def _walk(engine: sa.Engine, wanted: Any, decide: Callable[[sa.Connection, Batch], list[Group]], pace: Pace) -> int:
    done, last_id, longest = 0, "", 0.0
    began = reported = time.monotonic()
    most = BATCH if pace.pause else READ_AHEAD
    with _impatient(engine) as connection:
        while size := most if pace.max_count is None else min(most, pace.max_count - done):
            # The search can be long, so it is a plain read that locks nothing.
            query = store.SELECT_ROWS.where(wanted, volumes.c.id > last_id).order_by(volumes.c.id).limit(size)
            batch = connection.execute(query).all()
            for group in decide(connection, batch):
                changed, locked_for = _write(engine, connection, group)
                done, longest = done + changed, max(longest, locked_for)
            if len(batch) < size:
                break
            last_id = batch[-1].id
            if time.monotonic() - reported >= PROGRESS_SECONDS:
                LOG.info("%d rows done", done)
                reported = time.monotonic()
            time.sleep(pace.pause)
            if pace.max_seconds is not None and time.monotonic() - began >= pace.max_seconds:
                break
    LOG.info("%d rows done; the longest lock took %.0f ms", done, 1000 * longest)
    return done


@contextlib.contextmanager
def _impatient(engine: sa.Engine) -> Iterator[sa.Connection]:
    """Each statement commits by itself and waits for no lock, so nobody else decides how long it holds its own."""
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.detach()  # or the pool would hand these settings on
        if engine.name != "sqlite":
            shortest = 0 if store.is_mariadb(connection) else 1
            connection.exec_driver_sql(f"SET SESSION innodb_lock_wait_timeout = {shortest}")
        yield connection


def _write(engine: sa.Engine, impatient: sa.Connection, group: Group) -> tuple[int, float]:
    """The rows changed, and the seconds for which they were locked together."""
    began = time.monotonic()
    try:
        return impatient.execute(group.update.where(volumes.c.id.in_(group.ids))).rowcount, time.monotonic() - began
    except sa.exc.DBAPIError as error:
        if store.error_code(error) not in (store.LOCK_TIMEOUT, *store.CONFLICTS):
            raise
    locked_for = time.monotonic() - began
    # Someone has one of the rows. Taken one by one, no other is locked while that one is waited for.
    return sum(_patiently(engine, group.update.where(volumes.c.id == each)) for each in group.ids), locked_for


def _patiently(engine: sa.Engine, update: sa.Update) -> int:
    return store.transact(engine, lambda connection: connection.execute(update).rowcount)
