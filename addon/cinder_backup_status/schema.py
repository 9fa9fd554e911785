"""The state of the add-on's schema, and the way in and out."""

from __future__ import annotations

from pathlib import Path

import sqlalchemy as sa

from cinder_backup_status.migrations import ddl
from cinder_backup_status.migrations.versions import r0001_backup_status

VERSION_TABLE = "backup_status_alembic_version"
REVISIONS = (r0001_backup_status,)


def pending(connection: sa.Connection) -> list[str]:
    """What `sync` would run, apart from Alembic's upkeep of its version table."""
    return [statement for revision in REVISIONS for statement in revision.statements(connection)]


def state(connection: sa.Connection) -> str:
    if not _removal(connection):
        return "absent"
    return "behind" if pending(connection) or _version(connection) < REVISIONS[-1].revision else "current"


def sync(engine: sa.Engine) -> bool:
    with engine.begin() as connection:
        if state(connection) == "current":
            return False
        from alembic import command
        from alembic.config import Config

        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(ddl.__file__).parent).replace("%", "%%"))
        # Revisions can be repeated, so starting from nothing also mends a schema that was changed by hand.
        command.stamp(config, "base", purge=True)
        command.upgrade(config, "head")
    return True


def drop(engine: sa.Engine) -> bool:
    with engine.begin() as connection:
        statements = _removal(connection)
        ddl.run(connection, statements)
    return bool(statements)


def _removal(connection: sa.Connection) -> list[str]:
    statements = [each for revision in reversed(REVISIONS) for each in revision.reverse_statements(connection)]
    return [*statements, f"DROP TABLE {VERSION_TABLE}"] if _has_version_table(connection) else statements


def _has_version_table(connection: sa.Connection) -> bool:
    return sa.inspect(connection).has_table(VERSION_TABLE)


def _version(connection: sa.Connection) -> str:
    if not _has_version_table(connection):
        return ""
    return connection.scalar(sa.text(f"SELECT version_num FROM {VERSION_TABLE}")) or ""
