"""The state machine: what a volume's row means, and how each event changes it. Pure; no I/O, no Cinder.

A row has one of two forms. In the old form, `status` holds everything, as on stock Cinder. A split row also has
`backup_status`, and a hold that says how much of the volume the job keeps to itself.
"""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

BACKING_UP = "backing-up"
ERROR_BACKING_UP = "error_backing-up"
RESTORING = "restoring-backup"
ERROR_RESTORING = "error_restoring"
BACKUP_STATUSES = (BACKING_UP, ERROR_BACKING_UP, RESTORING, ERROR_RESTORING)
RUNNING = (BACKING_UP, RESTORING)

AT_REST = ("available", "in-use")
NOT_MIGRATING = (None, "deleting", "deleted", "error", "success")

# Holds. VOLUME is the stored lock: it stays in `status` too, where a stock process sees it.
VOLUME = "volume"
SIZE = "size"
NOTHING = "nothing"

# Purposes, and the holds that allow each. Whatever has no purpose here is refused while a job runs.
ATTACH = "attach"
EXTEND = "extend"
ALLOWED_BY: dict[str | None, tuple[str, ...]] = {ATTACH: (SIZE, NOTHING), EXTEND: (NOTHING,), None: ()}


class Refused(Exception):
    """The row's state does not allow the event."""


class Mismatch(Refused):
    """The row is not in the state that the caller counted on."""


class Row(NamedTuple):
    status: str | None
    previous_status: str | None = None
    backup_status: str | None = None
    hold: str | None = None
    owner: str | None = None
    since: datetime | None = None
    touched: bool | None = None  # an attach, detach or extend has changed the volume during this backup
    # Read, never written:
    settled: str = "available"  # the status that the attachments imply
    migration_status: str | None = None
    size: int | None = None

    @property
    def locked(self) -> bool:
        """Split, with the stored lock. Stock code that moves `status` thereby ends the lock."""
        return self.hold == VOLUME and self.status == self.backup_status

    @property
    def loose(self) -> bool:
        """Split, with the real status in `status`."""
        return self.backup_status is not None and self.hold != VOLUME

    @property
    def claim(self) -> str | None:
        """The backup status that the add-on's own columns hold, unless stock code has outdated them."""
        return self.backup_status if self.locked or self.loose else None


class Form(NamedTuple):
    """How a new backup status is to be written on one volume."""

    split: bool
    before_copy: str = SIZE


# Views. views.py says the same in SQL.


def settled_status(attach_statuses: Iterable[str | None]) -> str:
    """The status that attachments imply. Like Cinder, take the first in alphabetical order."""
    first = min((each for each in attach_statuses if each and not each.startswith("error_")), default="detached")
    return {"attached": "in-use", "detached": "available"}.get(first, first)


def backup_status(row: Row) -> str | None:
    # Backwards compatibility: the old form, as stock Cinder 25 to 29 writes it; goes with the gate.
    return row.status if row.status in BACKUP_STATUSES else row.claim


def real_status(row: Row) -> str | None:
    return row.settled if row.status in BACKUP_STATUSES else row.status


def stock_status(row: Row, purpose: str | None = None) -> str | None:
    """What Cinder's own code sees: the single status, unless the hold allows what that code is doing."""
    hidden = row.loose and row.backup_status == BACKING_UP and row.hold not in ALLOWED_BY[purpose]
    return BACKING_UP if hidden else row.status


def old_client_status(row: Row, always_real: bool = False) -> str | None:
    # Backwards compatibility: clients of the API of Cinder 25 to 29 (3.0 to 3.71); goes with those versions.
    return row.status if always_real or row.touched else stock_status(row)


def obstacle(row: Row) -> str:
    """Says what is in the way, for a refusal."""
    value = backup_status(row)
    if value not in (*RUNNING, ERROR_RESTORING):
        return f"its status is {row.status}"
    cause = f" because of backup {row.owner}" if row.owner and row.claim == value else ""
    remedy = "wait for that job to end" if value in RUNNING else "delete it, or have an administrator reset it"
    return f"it is {value}{cause}; {remedy}"


# Events. Each returns the row as it should be.


def cleared(row: Row) -> Row:
    return row._replace(backup_status=None, hold=None, owner=None, since=None, touched=None)


def marked(row: Row, value: str, form: Form, owner: str | None, now: datetime | None) -> Row:
    """Gives a backup status to a row whose `status` is the real one."""
    before = row.status
    row = cleared(row)._replace(previous_status=before) if value == BACKING_UP else cleared(row)
    if not form.split:
        # Backwards compatibility: stock Cinder 25 to 29 may be running beside us; goes with the gate.
        return row._replace(status=value)
    if value == ERROR_BACKING_UP:
        hold = NOTHING
    else:
        hold = form.before_copy if (value, before) == (BACKING_UP, "in-use") else VOLUME
    return row._replace(
        status=value if hold == VOLUME else before, backup_status=value, hold=hold, owner=owner, since=now
    )


def claimed(row: Row, form: Form, *, kind: str, owner: str, status: str, size: int | None, now: datetime) -> Row:
    """A job takes the volume, provided that it still has the status and size that the request was checked against."""
    if stock_status(row) != status:
        raise Refused(obstacle(row))
    if row.migration_status not in NOT_MIGRATING:
        raise Refused("it is being migrated; wait for the migration to end")
    if size not in (None, row.size):
        raise Refused("it has just been extended; try again")
    return marked(row, kind, form, owner, now)


def owns(row: Row, kind: str, owner: str) -> bool:
    """A claim with no owner was split from the old form, or set by hand. As on stock, any job may end it."""
    return row.backup_status == kind and row.owner in (owner, None)


def rival(row: Row, kind: str, owner: str) -> str | None:
    """The other backup whose claim a job would be running under, if there is one."""
    under_claim = row.claim == kind and (row.locked or row.status != kind)
    return row.owner if under_claim and row.owner != owner else None


def adopted(row: Row, kind: str, owner: str, finished: str | None) -> Row:
    """A job that is starting takes over a claim that has no owner, or whose owner has finished."""
    if row.claim != kind or row.owner not in (None, finished) or (row.loose and row.status == kind):
        return row
    return row._replace(owner=owner)


def loosened(row: Row, owner: str, hold: str) -> Row:
    """The backup has its point-in-time copy, and needs less of the volume."""
    if row.claim != BACKING_UP or not owns(row, BACKING_UP, owner):
        return row
    return row._replace(status=row.settled if row.locked else row.status, hold=hold)


def touched(row: Row) -> Row:
    return row._replace(touched=True) if row.loose and row.backup_status == BACKING_UP else row


def withdrawn(row: Row, kind: str, owner: str, before: Row) -> Row:
    """The request failed after its claim, so no job will run."""
    if owns(row, kind, owner):
        return before._replace(status=before.status if row.locked else row.status)
    return cleared(before) if row.status == kind and not row.locked else row


def backup_ended(row: Row, owner: str, failed: bool, now: datetime) -> Row:
    if owns(row, BACKING_UP, owner):
        row = cleared(row)._replace(status=row.settled if row.locked else row.status)
        return marked(row, ERROR_BACKING_UP, Form(split=True), owner, now) if failed else row
    if row.status != BACKING_UP or row.locked:
        return row  # reset meanwhile, and perhaps claimed again
    # Backwards compatibility: a job in the old form ends as on stock Cinder 25 to 29; goes with the gate.
    return (cleared(row) if row.backup_status == ERROR_BACKING_UP else row)._replace(
        status=row.previous_status if row.previous_status in AT_REST else row.settled,
        previous_status=ERROR_BACKING_UP if failed else BACKING_UP,
    )


def restore_ended(row: Row, owner: str, status: str, now: datetime) -> Row:
    """`status` is Cinder's verdict: available, error or error_restoring."""
    if not owns(row, RESTORING, owner):
        # The old form, or a volume that is being created from the backup. Leave a successor's claim alone.
        return row if row.claim in RUNNING else row._replace(status=status)
    if status == ERROR_RESTORING:
        return marked(row, status, Form(split=True), owner, now)
    return cleared(row)._replace(status=status)


def assigned(row: Row, form: Form, *, value: str | None, expected: Iterable[str | None], now: datetime) -> Row:
    """An administrator sets the backup status, or unsets it with None."""
    current = backup_status(row)
    if current not in expected:
        raise Mismatch(f"its backup_status is {current or 'not set'}")
    if value == current:
        return row
    real = real_status(row)
    if value is None:
        return cleared(row)._replace(status=real)
    if real not in AT_REST and not (value == ERROR_BACKING_UP and form.split):
        raise Refused(f"its status is {real}, which {value} would overwrite; wait, or reset the status first")
    return marked(row._replace(status=real), value, form, None, now)


def reset_single_status(row: Row, form: Form, *, status: str, now: datetime) -> Row:
    """os-reset_status from a client that knows one status: it stands for both fields."""
    # Backwards compatibility: clients of the API of Cinder 25 to 29 (3.0 to 3.71); goes with those versions.
    if status not in BACKUP_STATUSES or not form.split:
        return cleared(row)._replace(status=status)
    if row.claim == status and status != ERROR_BACKING_UP:
        return row
    return marked(row._replace(status=row.settled), status, form, None, now)


def reset_real_status(row: Row, status: str) -> Row:
    """os-reset_status from a client that knows both fields: the backup status stays."""
    if status in BACKUP_STATUSES:
        raise Refused(f"{status} is a backup_status; use the action os-set_backup_status")
    if row.status not in BACKUP_STATUSES:
        return row._replace(status=status)
    if status != row.settled:
        raise Mismatch(f"its backup_status, {row.status}, locks its status; use os-unset_backup_status first")
    return row


def split(row: Row, before_copy: str, owner: str | None = None, copy_hold: str | None = None) -> Row:
    """The online migration of one old-form row. `owner` is its running job, if it has one."""
    assert row.status is not None
    if owner and row.previous_status != "in-use":
        before_copy = VOLUME  # the job has chosen to read the volume itself
    new = marked(row._replace(status=row.settled), row.status, Form(True, before_copy), owner, None)
    new = new._replace(previous_status=row.previous_status)
    return loosened(new, owner, copy_hold) if owner and copy_hold else new


def folded(row: Row) -> Row:
    """Back to the old form. Stock Cinder leaves a volume usable after a failed backup, so that mark just goes."""
    if row.loose and row.backup_status == BACKING_UP and row.status in AT_REST:
        return marked(row, BACKING_UP, Form(split=False), None, None)
    return cleared(row)
