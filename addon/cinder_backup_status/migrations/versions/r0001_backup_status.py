"""Add volumes.backup_status with its job state, the gate, and the services' marks.

MySQL commits each DDL statement by itself, so both directions look at what is there and can be cut short and repeated.
"""

from __future__ import annotations

import sqlalchemy as sa

from cinder_backup_status.migrations import ddl

revision = "0001"
down_revision = None

COLUMNS = {
    "backup_status": "VARCHAR(32)",
    "backup_status_hold": "VARCHAR(16)",
    "backup_status_owner": "VARCHAR(36)",
    "backup_status_since": "DATETIME",
    "backup_status_touched": "BOOLEAN",
}
TABLES = {
    "backup_status_gate": "id INTEGER NOT NULL PRIMARY KEY, is_open BOOLEAN NOT NULL",
    "backup_status_services": "service_id INTEGER NOT NULL PRIMARY KEY, seen_at DATETIME NOT NULL,"
    " before_copy VARCHAR(16)",
}


def statements(connection: sa.Connection) -> list[str]:
    tables, columns = ddl.existing(connection)
    todo = ddl.alter_volumes(connection, [f"ADD COLUMN {n} {kind}" for n, kind in COLUMNS.items() if n not in columns])
    todo += [f"CREATE TABLE {name} ({body})" for name, body in TABLES.items() if name not in tables]
    if "backup_status_gate" not in tables or not connection.scalar(sa.text("SELECT COUNT(*) FROM backup_status_gate")):
        todo.append("INSERT INTO backup_status_gate (id, is_open) VALUES (1, FALSE)")
    return todo


def reverse_statements(connection: sa.Connection) -> list[str]:
    tables, columns = ddl.existing(connection)
    todo = ddl.alter_volumes(connection, [f"DROP COLUMN {name}" for name in COLUMNS if name in columns])
    return todo + [f"DROP TABLE {name}" for name in TABLES if name in tables]


def upgrade() -> None:
    from alembic import op  # not above: `status` reads this file, and must start quickly

    ddl.run(op.get_bind(), statements(op.get_bind()))
