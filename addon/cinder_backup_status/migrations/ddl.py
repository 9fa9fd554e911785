"""Changes to `volumes` that do not stall a busy cloud."""

from __future__ import annotations

import logging
import time

import sqlalchemy as sa

from cinder_backup_status import Error, store

LOG = logging.getLogger(__name__)

PATIENCE_SECONDS = 60
LULL_PATIENCE_SECONDS = 10
LULL_PROBES = 5
LOCK_TIMEOUTS = (store.LOCK_TIMEOUT, 1969)
NOT_INSTANT = (1800, 1845, 1846, 4092)


def existing(connection: sa.Connection) -> tuple[set[str], set[str]]:
    """The database's tables, and the columns of `volumes`."""
    tables = set(sa.inspect(connection).get_table_names())
    if "volumes" not in tables:
        raise Error("This database has no volumes table. Check [database] connection, or run `cinder-manage db sync`.")
    return tables, set(connection.exec_driver_sql("SELECT * FROM volumes LIMIT 0").keys())


def alter_volumes(connection: sa.Connection, clauses: list[str]) -> list[str]:
    if connection.dialect.name == "sqlite":
        return [f"ALTER TABLE volumes {clause}" for clause in clauses]
    return [f"ALTER TABLE volumes {', '.join(clauses)}, ALGORITHM=INSTANT"] if clauses else []


def run(connection: sa.Connection, statements: list[str]) -> None:
    for statement in statements:
        LOG.info("%s", statement)
        if statement.endswith("ALGORITHM=INSTANT"):
            _alter(connection, statement)
        else:
            connection.exec_driver_sql(statement)


def _alter(connection: sa.Connection, statement: str) -> None:
    """While an ALTER waits for a transaction, every other query waits for the ALTER. So give up soon, and try again."""
    connection.exec_driver_sql("SET SESSION lock_wait_timeout = 1")
    is_mariadb = store.is_mariadb(connection)
    if is_mariadb and _is_galera(connection):
        _wait_for_a_lull(connection)
    elif is_mariadb:
        statement = f"SET STATEMENT max_statement_time = 0.5 FOR {statement}"
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            connection.exec_driver_sql(statement)
            return
        except sa.exc.DBAPIError as error:
            if store.error_code(error) in NOT_INSTANT:
                raise Error(
                    f"The server cannot change the volumes table instantly ({error.orig}). That needs MariaDB 10.4 or "
                    "MySQL 8.0.29, and a table that is not compressed."
                ) from error
            if store.error_code(error) not in LOCK_TIMEOUTS:
                raise
        LOG.info("A transaction holds the volumes table; trying again")
        time.sleep(1)
    raise Error(
        f"A transaction has held the volumes table for {PATIENCE_SECONDS} s. Let it end (information_schema.innodb_trx "
        "lists it), then run this again."
    )


def _wait_for_a_lull(connection: sa.Connection) -> None:
    """On Galera an ALTER does not wait: it aborts the transactions that are open on the table. So pick a quiet moment.

    Never hold LOCK TABLES across the ALTER: if another node then writes to the table, the cluster hangs for good.
    """
    deadline, quiet = time.monotonic() + LULL_PATIENCE_SECONDS, 0
    while quiet < LULL_PROBES and time.monotonic() < deadline:
        time.sleep(0.01)
        try:
            connection.exec_driver_sql("LOCK TABLES volumes WRITE NOWAIT")
            connection.exec_driver_sql("UNLOCK TABLES")
            quiet += 1
        except sa.exc.DBAPIError as error:
            if store.error_code(error) not in (*LOCK_TIMEOUTS, *store.CONFLICTS):
                raise
            quiet = 0


def _is_galera(connection: sa.Connection) -> bool:
    return any(value == "ON" for _name, value in connection.exec_driver_sql("SHOW GLOBAL VARIABLES LIKE 'wsrep_on'"))
