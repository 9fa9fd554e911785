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


class Held(Refused):
    """The row's status is in the way. Who is asking decides whether the message may name the backup."""

    def __init__(self, row: Row) -> None:
        super().__init__(obstacle(row._replace(owner=None)))
        self.row = row


class Row(NamedTuple):
    status: str | None
    previous_status: str | None = None  # under a backup's stored lock, the real status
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
    if row.status not in BACKUP_STATUSES:
        return row.status
    # Attachments can be left over, so they decide only where no backup has kept the status.
    kept = row.locked and row.status == BACKING_UP and row.owner and row.previous_status not in (None, *BACKUP_STATUSES)
    return row.previous_status if kept else row.settled


def stock_status(row: Row, purpose: str | None = None) -> str | None:
    """What Cinder's own code sees: the single status, unless the hold allows what that code is doing."""
    hidden = row.loose and row.backup_status == BACKING_UP and row.hold not in ALLOWED_BY[purpose]
    return BACKING_UP if hidden else row.status


def driver_status(row: Row) -> str | None:
    """What a volume driver sees. A backup must not hide a status that the driver would refuse, such as attaching."""
    if row.claim != BACKING_UP or not row.locked:
        return row.status
    real = real_status(row)
    return BACKING_UP if real in AT_REST else real


def may_connect(row: Row) -> bool:
    """Under a stored lock, only a volume that was in use may go on with an attachment that has begun."""
    return not row.locked or (row.claim == BACKING_UP and real_status(row) != "available")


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
        raise Held(row)
    if form.split and row.migration_status not in NOT_MIGRATING:
        raise Refused("it is being migrated; wait for that to end, or have a stale migration_status reset")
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


def holds(row: Row, kind: str, owner: str) -> bool:
    """Whether the job still has the volume, in either form."""
    return backup_status(row) == kind and rival(row, kind, owner) is None


def evicts(before: Row, after: Row) -> bool:
    """Whether an administrator's change takes the volume away from a backup."""
    return backup_status(before) == BACKING_UP != backup_status(after)


def adopted(row: Row, kind: str, owner: str, finished: str | None) -> Row:
    """A job that is starting takes over a claim that has no owner, or whose owner has finished."""
    if row.claim != kind or row.owner not in (None, finished) or (row.loose and row.status == kind):
        return row
    return row._replace(owner=owner)


def with_hold(row: Row, owner: str, hold: str) -> Row:
    """The backup knows what it will read, and so how much of the volume it needs."""
    if row.claim != BACKING_UP or not owns(row, BACKING_UP, owner) or hold == row.hold:
        return row
    if hold == VOLUME:
        return row._replace(status=BACKING_UP, previous_status=real_status(row), hold=hold, touched=None)
    return row._replace(status=real_status(row) if row.locked else row.status, hold=hold)


def overwritten(before: Row, after: Row) -> Row:
    """Cinder has written the status outside the job, as a detach or a failover does. The claim outlasts that."""
    # A backup status here is one that the writer had been shown.
    real = after.settled if after.status in BACKUP_STATUSES else after.status
    if before.locked:
        kept = real if before.claim == BACKING_UP else after.previous_status
        return after._replace(status=before.status, previous_status=kept)
    return after._replace(status=real) if before.claim == BACKING_UP != before.status else after


def touched(row: Row) -> Row:
    return row._replace(touched=True) if row.loose and row.backup_status == BACKING_UP else row


def withdrawn(row: Row, kind: str, owner: str, before: Row) -> Row:
    """The request failed after its claim, so no job will run."""
    if owns(row, kind, owner):
        return before._replace(status=before.status if row.locked else row.status)
    return cleared(before) if row.status == kind and not row.locked else row


def backup_ended(row: Row, owner: str, failed: bool, now: datetime) -> Row:
    if owns(row, BACKING_UP, owner):
        row = cleared(row)._replace(status=real_status(row) if row.locked else row.status)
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
    if row.status not in (RESTORING, "creating") or rival(row, RESTORING, owner):
        # The volume was taken away, so something else may have written to it too. Leave a successor's claim alone.
        if backup_status(row) in (*RUNNING, ERROR_RESTORING):
            return row
        return cleared(row)._replace(status="error" if status == "available" else status)
    if not owns(row, RESTORING, owner):
        return row._replace(status=status)  # the old form, or a volume that is being created from the backup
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


def reset_single_status(row: Row, form: Form, *, status: str, shown: str | None, now: datetime) -> Row:
    """os-reset_status from a client that knows one status. It resets the field that it was shown."""
    # Backwards compatibility: clients of the API of Cinder 25 to 29 (3.0 to 3.71); goes with those versions.
    if row.claim == status != ERROR_BACKING_UP:
        return row
    if row.claim == BACKING_UP and BACKING_UP not in (shown, row.status) and status not in BACKUP_STATUSES:
        return row._replace(status=status)
    if status not in BACKUP_STATUSES or not form.split:
        return cleared(row)._replace(status=status)
    real = real_status(row)
    return marked(row._replace(status=real if real in AT_REST else row.settled), status, form, None, now)


def reset_real_status(row: Row, status: str) -> Row:
    """os-reset_status from a client that knows both fields: the backup status stays."""
    if status in BACKUP_STATUSES:
        raise Refused(f"{status} is a backup_status; use the action os-set_backup_status")
    if row.status not in BACKUP_STATUSES:
        return row._replace(status=status)
    if status != real_status(row):
        raise Mismatch(f"its backup_status, {row.status}, locks its status; use os-unset_backup_status first")
    return row


def split(row: Row, before_copy: str, owner: str | None = None) -> Row:
    """The online migration of one old-form row. `owner` is its running job, if it has one."""
    assert row.status is not None
    began = row.previous_status if owner and row.status == BACKING_UP else row.settled
    if began not in AT_REST:
        began, before_copy = row.settled, VOLUME
    new = marked(row._replace(status=began), row.status, Form(True, before_copy), owner, None)
    return new._replace(previous_status=row.previous_status)


def folded(row: Row) -> Row:
    """Back to the old form. Stock Cinder leaves a volume usable after a failed backup, so that mark just goes."""
    if row.loose and row.backup_status == BACKING_UP and row.status in AT_REST:
        return marked(row, BACKING_UP, Form(split=False), None, None)
    return cleared(row)
