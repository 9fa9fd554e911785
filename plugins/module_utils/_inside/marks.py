"""The rollout's own table: the lease that keeps controllers apart, and progress that nothing else shows."""

from __future__ import annotations

import json
import threading
from contextlib import suppress

import sqlalchemy as sa

from .._common import MARKS_TABLE as TABLE
from .._common import Json, RolloutError
from .database import Database, Statement, table_may_be_missing

LEASE_SECONDS = 60
CREATE = f"""CREATE TABLE IF NOT EXISTS {TABLE} (
    name VARCHAR(190) NOT NULL PRIMARY KEY,
    value MEDIUMTEXT NOT NULL,
    holder VARCHAR(36),
    expires_at DATETIME
) ENGINE=InnoDB"""
EXPIRY = f"UTC_TIMESTAMP() + INTERVAL {LEASE_SECONDS} SECOND"


def read(database: Database) -> Json:
    """Every mark by name. A lease that has run out goes by the name `lapsed_lock`."""
    rows: list[Json] = []
    with table_may_be_missing():
        rows = database.rows(f"SELECT *, TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), expires_at) AS remaining FROM {TABLE}")
    marks = {row["name"]: json.loads(row["value"]) for row in rows if row["name"] != "lock"}
    for row in rows:
        if row["name"] == "lock":
            name = "lock" if row["remaining"] >= 0 else "lapsed_lock"
            marks[name] = {**json.loads(row["value"]), "remaining": row["remaining"]}
    return marks


def changes(marks: Json) -> list[Statement]:
    """The statements that set these marks. None removes one."""
    return [
        (f"DELETE FROM {TABLE} WHERE name = :name", {"name": name})
        if value is None
        else (f"REPLACE INTO {TABLE} (name, value) VALUES (:name, :value)", {"name": name, "value": json.dumps(value)})
        for name, value in marks.items()
    ]


def write(database: Database, marks: Json) -> None:
    database.transact(changes(marks))


def take_lease(database: Database, run: Json, dead_run: str | None) -> Json:
    """Try for the lease, and answer with whoever holds it afterwards."""
    values = {"holder": run["id"], "value": json.dumps(run), "dead": dead_run}
    insert = f"INSERT IGNORE INTO {TABLE} VALUES ('lock', :value, :holder, {EXPIRY})"
    update = f"""UPDATE {TABLE} SET value = :value, holder = :holder, expires_at = {EXPIRY}
        WHERE name = 'lock' AND (holder IN (:holder, :dead) OR expires_at < UTC_TIMESTAMP())"""
    # A run that is just ending may drop the table between the two statements.
    for _attempt in range(5):
        database.write(CREATE)
        with table_may_be_missing():
            database.transact([(insert, values), (update, values)])
        if holder := read(database).get("lock"):
            return dict(holder)
    raise RolloutError(f"The table {TABLE} keeps vanishing. Find what drops it, then run again.")


def keep_lease(database: Database, run_id: str, until: threading.Event) -> None:
    """Refuse to work for a run that lost the lease, and renew it for as long as the work lasts."""
    renewed = 0
    with table_may_be_missing():
        renewed = _renew(database, run_id)
    if not renewed:
        raise RolloutError("This run lost the lock to another controller. Let that one finish, then run again.")
    threading.Thread(target=_keep_renewing, args=(database, run_id, until), daemon=True).start()


def release_lease(database: Database, run_id: str) -> None:
    marks = read(database)
    if list(marks) == ["lock"] and marks["lock"]["id"] == run_id:
        database.write(f"DROP TABLE {TABLE}")
    elif marks:
        database.write(f"DELETE FROM {TABLE} WHERE name = 'lock' AND holder = :holder", holder=run_id)


def _renew(database: Database, run_id: str) -> int:
    return database.write(f"UPDATE {TABLE} SET expires_at = {EXPIRY} WHERE name = 'lock' AND holder = :id", id=run_id)


def _keep_renewing(database: Database, run_id: str, until: threading.Event) -> None:
    while not until.wait(LEASE_SECONDS / 6):
        with suppress(sa.exc.DBAPIError):
            _renew(database, run_id)
