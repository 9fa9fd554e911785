"""The connection to Cinder's database. Its password never leaves the host."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from .._errors import RolloutError
from .._records import DatabaseServer

NO_SUCH_TABLE, DEADLOCK = 1146, 1213
# oslo.db and its plugins take these out of the URL before the driver sees it.
NOT_FOR_THE_DRIVER = ("plugin", "collectd_program_name", "collectd_host", "collectd_port")
IS_GALERA = "SHOW GLOBAL STATUS WHERE variable_name = 'wsrep_connected' AND value = 'ON'"
Statement = tuple[str, Mapping[str, object]]


class Database:
    def __init__(self, url: str | None, parameters: str | None = None) -> None:
        if not url or not url.startswith(("mysql", "mariadb")):
            raise RolloutError(
                "Cinder's configuration has no MariaDB or MySQL [database] connection. "
                "If its services name their files in a way that cannot be seen, set rollout_config_args."
            )
        whole = sa.engine.make_url(url).update_query_string(parameters or "", append=True)
        self.url = whole.difference_update_query(NOT_FOR_THE_DRIVER)
        self.engine = sa.create_engine(self.url, pool_pre_ping=True, connect_args={"connect_timeout": 10})
        sa.event.listen(self.engine, "connect", _read_every_nodes_writes)

    def rows(self, sql: str, **values: object) -> list[Any]:
        """A dict for each. The caller knows which columns it asked for."""
        with self.engine.connect() as connection:
            return [dict(row) for row in connection.execute(sa.text(sql), values).mappings()]

    def write(self, sql: str, **values: object) -> int:
        return self.transact([(sql, values)])

    def transact(self, statements: list[Statement], attempts: int = 5) -> int:
        """Apply all or nothing, and count the rows matched. Galera reports a conflict as a deadlock at commit."""
        try:
            with self.engine.begin() as connection:
                return sum(connection.execute(sa.text(sql), values).rowcount for sql, values in statements)
        except sa.exc.DBAPIError as error:
            if code(error) != DEADLOCK or attempts == 1:
                raise
        time.sleep(0.1)
        return self.transact(statements, attempts - 1)

    def describe(self) -> DatabaseServer:
        size = "SELECT SUM(data_length) FROM information_schema.tables WHERE table_schema = DATABASE()"
        [server] = self.rows(f"SELECT VERSION() AS version, CAST(({size}) AS SIGNED) AS size")
        revisions = [row["version_num"] for row in self.rows("SELECT version_num FROM alembic_version")]
        is_galera = bool(self.rows(IS_GALERA))
        return {"version": server["version"], "size": server["size"], "revisions": revisions, "is_galera": is_galera}


def _read_every_nodes_writes(connection: Any, _record: object) -> None:
    """A Galera node may be behind the one to which another host has just written a job, a mark or the lease."""
    with connection.cursor() as cursor:
        if cursor.execute(IS_GALERA):
            cursor.execute("SET SESSION wsrep_sync_wait = 1")


def code(error: sa.exc.DBAPIError) -> int | None:
    return error.orig.args[0] if error.orig and error.orig.args else None


@contextmanager
def table_may_be_missing() -> Iterator[None]:
    try:
        yield
    except sa.exc.DBAPIError as error:
        if code(error) != NO_SUCH_TABLE:
            raise
