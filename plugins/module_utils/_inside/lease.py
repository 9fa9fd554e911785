"""The lease that keeps two controllers apart. It is the mark `lock`."""

from __future__ import annotations

import json
import threading
from contextlib import suppress
from typing import cast

import sqlalchemy as sa

from .._errors import RolloutError
from .._names import MARKS_TABLE as TABLE
from .._records import Holder, Run
from . import marks
from .database import Database, table_may_be_missing

LEASE_SECONDS, RENEW_SECONDS = 60, 10
EXPIRY = f"UTC_TIMESTAMP() + INTERVAL {LEASE_SECONDS} SECOND"


def take(database: Database, run: Run, dead_run: str | None) -> Holder:
    """Try for the lease, and answer with whoever holds it afterwards."""
    values = {"holder": run["id"], "value": json.dumps(run), "dead": dead_run}
    insert = f"INSERT IGNORE INTO {TABLE} VALUES ('lock', :value, :holder, {EXPIRY})"
    update = f"""UPDATE {TABLE} SET value = :value, holder = :holder, expires_at = {EXPIRY}
        WHERE name = 'lock' AND (holder IN (:holder, :dead) OR expires_at < UTC_TIMESTAMP())"""
    # A run that is just ending may drop the table between the two statements.
    for _attempt in range(5):
        database.write(marks.CREATE)
        with table_may_be_missing():
            database.transact([(insert, values), (update, values)])
        if holder := marks.read(database).get("lock"):
            return cast(Holder, holder)
    raise RolloutError(f"The table {TABLE} keeps vanishing. Find what drops it, then run again.")


def keep(database: Database, run_id: str, until: threading.Event) -> None:
    """Refuse to work for a run that lost the lease, and renew it for as long as the work lasts."""
    renewed = 0
    with table_may_be_missing():
        renewed = _renew(database, run_id)
    if not renewed:
        raise RolloutError("This run lost the lock to another controller. Let that one finish, then run again.")
    threading.Thread(target=_keep_renewing, args=(database, run_id, until), daemon=True).start()


def release(database: Database, run_id: str) -> None:
    found = marks.read(database)
    if list(found) == ["lock"] and cast(Holder, found["lock"])["id"] == run_id:
        database.write(f"DROP TABLE {TABLE}")
    elif found:
        database.write(f"DELETE FROM {TABLE} WHERE name = 'lock' AND holder = :holder", holder=run_id)


def _renew(database: Database, run_id: str) -> int:
    return database.write(f"UPDATE {TABLE} SET expires_at = {EXPIRY} WHERE name = 'lock' AND holder = :id", id=run_id)


def _keep_renewing(database: Database, run_id: str, until: threading.Event) -> None:
    while not until.wait(RENEW_SECONDS):
        with suppress(sa.exc.DBAPIError):
            _renew(database, run_id)
