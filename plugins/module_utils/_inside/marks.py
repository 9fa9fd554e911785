"""The rollout's own table: progress that nothing else shows, and the lease."""

from __future__ import annotations

import json

from .._names import MARKS_TABLE as TABLE
from .._records import Marks
from .database import Database, Statement, table_may_be_missing

CREATE = f"""CREATE TABLE IF NOT EXISTS {TABLE} (
    name VARCHAR(190) NOT NULL PRIMARY KEY,
    value MEDIUMTEXT NOT NULL,
    holder VARCHAR(36),
    expires_at DATETIME
) ENGINE=InnoDB"""


def read(database: Database) -> Marks:
    """Every mark by name. A lease that has run out goes by the name `lapsed_lock`."""
    rows = []
    with table_may_be_missing():
        rows = database.rows(f"SELECT *, TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), expires_at) AS remaining FROM {TABLE}")
    marks = {row["name"]: json.loads(row["value"]) for row in rows if row["name"] != "lock"}
    for row in rows:
        if row["name"] == "lock":
            name = "lock" if row["remaining"] >= 0 else "lapsed_lock"
            marks[name] = {**json.loads(row["value"]), "remaining": row["remaining"]}
    return marks


def changes(marks: Marks) -> list[Statement]:
    """The statements that set these marks. None removes one."""
    return [
        (f"DELETE FROM {TABLE} WHERE name = :name", {"name": name})
        if value is None
        else (f"REPLACE INTO {TABLE} (name, value) VALUES (:name, :value)", {"name": name, "value": json.dumps(value)})
        for name, value in marks.items()
    ]


def write(database: Database, marks: Marks) -> None:
    database.transact(changes(marks))
