"""Applies the rules to the database: every change to a row is one compare-and-set."""

from __future__ import annotations

import itertools
import random
import time
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa

from cinder_backup_status import rules, views
from cinder_backup_status.tables import ADDED, backups, gate, marks, services, volumes

T = TypeVar("T")
Record = Any  # a row as SQLAlchemy returns it

ATTEMPTS = 20
# A deadlock, which is also how Galera reports a conflict at commit; a row changed under snapshot isolation.
CONFLICTS = (1213, 1020)
LOCK_TIMEOUT = 1205
# The status of a backup whose job is running, and the backup status that the job gives its volume.
JOB_KINDS = {"creating": rules.BACKING_UP, "restoring": rules.RESTORING}
# Written on a backup in the transaction that takes its volume away. Its job looks for it before it ends.
EVICTED = "An administrator reset the volume during this backup, so the data cannot be trusted. Back it up again."

COLUMNS = {
    **{name: volumes.c[name] for name in ("status", "previous_status", "migration_status", "size")},
    **{field: volumes.c[name] for field, (name, _type) in ADDED.items()},
}
SELECT_ROWS = sa.select(
    *(views.settled_status(volumes) if field == "settled" else COLUMNS[field] for field in rules.Row._fields),
    volumes.c.id,
    volumes.c.host,
    volumes.c.cluster_name,
).where(~volumes.c.deleted)
GATE_IS_OPEN = sa.exists().where(gate.c.is_open)
JOB_IS_RUNNING = backups.c.status.in_(JOB_KINDS) & ~backups.c.deleted


class Overtaken(Exception):
    """Another writer changed the row between our read and our write."""


class Service(NamedTuple):
    binary: str
    host: str
    cluster: str | None
    live: bool
    extended: bool
    before_copy: str | None


def now() -> datetime:
    """In whole seconds, as the columns store it."""
    return datetime.now(timezone.utc).replace(tzinfo=None, microsecond=0)


def error_code(error: BaseException) -> Any:
    """The server's error number, from SQLAlchemy's exception or from oslo.db's around it."""
    original = getattr(getattr(error, "inner_exception", error), "orig", None)
    return original.args[0] if original is not None and original.args else None


def is_mariadb(connection: sa.Connection) -> bool:
    return getattr(connection.dialect, "is_mariadb", False)


def transact(engine: sa.Engine, work: Callable[[sa.Connection], T]) -> T:
    """Runs `work` in a transaction, and again in a new one if it loses a race."""
    for attempt in itertools.count(1):
        try:
            with engine.begin() as connection:
                return work(connection)
        except Exception as error:
            if attempt == ATTEMPTS or not (isinstance(error, Overtaken) or error_code(error) in CONFLICTS):
                raise
        time.sleep(random.uniform(0, 0.01 * attempt))
    raise AssertionError


def as_row(record: Record) -> rules.Row:
    return rules.Row(*record[: len(rules.Row._fields)])


def read(engine: sa.Engine, volume_id: str) -> rules.Row | None:
    with engine.connect() as connection:
        record = connection.execute(SELECT_ROWS.where(volumes.c.id == volume_id)).first()
    return as_row(record) if record else None


def compare_and_set(old: rules.Row, new: rules.Row, compared: Iterable[str] = COLUMNS) -> sa.Update:
    unchanged = (COLUMNS[field] == getattr(old, field) for field in compared)
    changes = {column: getattr(new, f) for f, column in COLUMNS.items() if getattr(new, f) != getattr(old, f)}
    return sa.update(volumes).where(~volumes.c.deleted, *unchanged).values(changes)


def change(engine: sa.Engine, volume_id: str, event: Callable[[rules.Row], rules.Row]) -> rules.Row | None:
    """Applies an event that follows the row's form. Returns the row as it was, or None if the volume is gone."""
    return _change(engine, volume_id, lambda _connection, record: (event(as_row(record)), sa.true()))


def mark(
    engine: sa.Engine, volume_id: str, event: Callable[[rules.Row, rules.Form], rules.Row], down_time: int
) -> rules.Row | None:
    """Like `change`, for an event that chooses the form: split only behind an open gate, with no stock service."""

    def decide(connection: sa.Connection, record: Record) -> tuple[rules.Row, Any]:
        fleet = read_services(connection, down_time) if gate_is_open(connection) else None
        form = rules.Form(split=False)
        if fleet is not None and not stock_services(fleet):
            form = rules.Form(True, hold_before_copy(copying_backends(fleet), record))
        old = as_row(record)
        new = event(old, form)
        if rules.evicts(old, new):
            _evict(connection, record.id, old.owner if old.claim == rules.BACKING_UP else None)
        return new, GATE_IS_OPEN if form.split else sa.true()

    return _change(engine, volume_id, decide)


def _evict(connection: sa.Connection, volume_id: str, owner: str | None) -> None:
    # Found first, and changed by id: `backups` has no index on the volume, so one UPDATE would lock every row.
    jobs = running_jobs(connection, backups.c.id == owner if owner else backups.c.volume_id == volume_id)
    if job := jobs.get((volume_id, rules.BACKING_UP)):
        connection.execute(sa.update(backups).where(backups.c.id == job.id).values(fail_reason=EVICTED))


def was_evicted(engine: sa.Engine, backup_id: str) -> bool:
    with engine.connect() as connection:
        return connection.scalar(sa.select(backups.c.fail_reason).where(backups.c.id == backup_id)) == EVICTED


def _change(
    engine: sa.Engine, volume_id: str, decide: Callable[[sa.Connection, Record], tuple[rules.Row, Any]]
) -> rules.Row | None:
    def attempt(connection: sa.Connection) -> rules.Row | None:
        record = connection.execute(SELECT_ROWS.where(volumes.c.id == volume_id)).first()
        if record is None:
            return None
        old = as_row(record)
        new, condition = decide(connection, record)
        if new != old:
            update = compare_and_set(old, new).where(volumes.c.id == volume_id, condition).values(updated_at=now())
            if not connection.execute(update).rowcount:
                raise Overtaken(f"Volume {volume_id} keeps changing.")
        return old

    return transact(engine, attempt)


def gate_is_open(connection: sa.Connection) -> bool:
    return bool(connection.scalar(sa.select(gate.c.is_open)))


def running_jobs(connection: sa.Connection, *conditions: Any) -> dict[tuple[str, str], Record]:
    """The backups whose jobs claim a volume, by that volume's id and the backup status that they give it."""
    found = connection.execute(sa.select(backups).where(JOB_IS_RUNNING, *conditions))
    claiming = (job for job in found if not (job.status == "creating" and job.snapshot_id))
    return {(_claimed_volume(job), JOB_KINDS[job.status]): job for job in claiming}


def _claimed_volume(job: Record) -> str:
    # Stock Cinder stores the id as the user typed it.
    return (job.volume_id if job.status == "creating" else job.restore_volume_id or "").lower()


def has_finished(engine: sa.Engine, backup_id: str) -> bool:
    """False also for a backup whose row is yet to be inserted."""
    with engine.connect() as connection:
        return bool(connection.scalar(sa.select(~JOB_IS_RUNNING).where(backups.c.id == backup_id)))


def read_services(connection: sa.Connection, down_time: int, with_marks: bool = True) -> list[Service]:
    """A service has the add-on if its last heartbeat left a mark. A stock process moves only `updated_at`."""
    marked = {row.service_id: row for row in connection.execute(sa.select(marks))} if with_marks else {}
    oldest = now() - timedelta(seconds=down_time)
    fleet = []
    for row in connection.execute(sa.select(services).where(~services.c.deleted).order_by(services.c.id)):
        beat, own = row.updated_at or datetime.min, marked.get(row.id)
        extended = own is not None and own.seen_at >= beat
        before_copy = own.before_copy if own else None
        fleet.append(Service(row.binary, row.host, row.cluster_name, beat >= oldest, extended, before_copy))
    return fleet


def stock_services(fleet: list[Service]) -> list[Service]:
    daemons = ("cinder-scheduler", "cinder-volume", "cinder-backup")
    return [each for each in fleet if each.binary in daemons and each.live and not each.extended]


def copying_backends(fleet: list[Service]) -> set[str]:
    """The hosts and clusters whose drivers are known to make a copy that attachments cannot disturb."""

    def names(hold: str) -> set[str]:
        return {name for each in fleet if each.before_copy == hold for name in (each.host, each.cluster) if name}

    return names(rules.SIZE) - names(rules.VOLUME)


def hold_before_copy(copying: set[str], volume: Record) -> str:
    backend = (volume.cluster_name or volume.host or "").partition("#")[0]
    return rules.SIZE if backend in copying else rules.VOLUME


def leave_mark(engine: sa.Engine, service_id: int, seen_at: datetime, before_copy: str | None) -> None:
    # The workers of one backup service share a row, and the slower must not turn its clock back.
    latest = sa.case((marks.c.seen_at > seen_at, marks.c.seen_at), else_=seen_at)
    update = sa.update(marks).where(marks.c.service_id == service_id).values(seen_at=latest, before_copy=before_copy)

    def upsert(connection: sa.Connection) -> None:
        if not connection.execute(update).rowcount:
            connection.execute(sa.insert(marks).values(service_id=service_id, seen_at=seen_at, before_copy=before_copy))

    transact(engine, upsert)
